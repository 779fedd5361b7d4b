#include "cli/view.h"

#include <fmt/format.h>

namespace uopscope {

std::string figure_cell(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

}  // namespace uopscope

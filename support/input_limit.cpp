#include "support/input_limit.h"

#include <fmt/format.h>

#include "support/error.h"

namespace uopscope {

void InputLimit::refuse(std::size_t line) const {
  throw Error(ExitStatus::bad_input,
              fmt::format("{}there are more than {} {}, which is the limit",
                          line == 0 ? "" : fmt::format("line {}: ", line), most, what));
}

}  // namespace uopscope

#include "cli/command.h"

#include "cli/output.h"
#include "support/text.h"

namespace uopscope {

std::optional<std::string> Arguments::text(std::string_view name) const {
  return has(name) ? std::optional(all(name).back()) : std::nullopt;
}

std::optional<double> Arguments::number(std::string_view name) const {
  return has(name) ? parse_number(all(name).back()) : std::nullopt;
}

std::optional<std::int64_t> Arguments::integer(std::string_view name) const {
  return has(name) ? parse_integer(all(name).back()) : std::nullopt;
}

std::vector<Parameter> Command::all_parameters() const {
  std::vector<Parameter> all = parameters;
  if (has_formats) {
    const auto shared = Output::parameters();
    all.insert(all.end(), shared.begin(), shared.end());
  }
  return all;
}

}  // namespace uopscope

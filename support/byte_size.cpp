#include "support/byte_size.h"

#include <fmt/format.h>

#include <cmath>

#include "support/error.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::string_view binary_prefixes = "KMGTPE";

}  // namespace

std::string byte_size_text(std::uint64_t bytes) {
  if (bytes < 1024) {
    return fmt::format("{} B", bytes);
  }
  double value = static_cast<double>(bytes) / 1024;
  std::size_t prefix = 0;
  for (; std::round(value) >= 1024; ++prefix) {
    value /= 1024;
  }
  return fmt::format("{:.{}g} {}iB", value, value < 999.5 ? 3 : 4, binary_prefixes[prefix]);
}

std::uint64_t parse_byte_size(std::string_view text, std::string_view option) {
  const std::string upper = to_upper(trim(text));
  std::string_view number = upper;
  const bool needs_prefix = take_suffix(number, "IB");
  if (!needs_prefix) {
    take_suffix(number, "B");
  }
  const std::size_t prefix =
      number.empty() ? std::string_view::npos : binary_prefixes.find(number.back());
  const bool has_prefix = prefix != std::string_view::npos;
  if (has_prefix) {
    number.remove_suffix(1);
  }
  const double bytes = std::ldexp(parse_number(number).value_or(0),
                                  has_prefix ? 10 * static_cast<int>(prefix + 1) : 0);
  if (bytes < 1 || bytes > 0x1p62 || (needs_prefix && !has_prefix)) {
    throw Error(
        ExitStatus::bad_input,
        fmt::format("{} takes a size such as 64K, 256M or 1G, not {}", option, in_quotes(text)));
  }
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace uopscope

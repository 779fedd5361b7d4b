#include "cli/report/report_page.h"

#include "support/text.h"

namespace uopscope {

std::string report_page(std::string_view data) {
  static constexpr std::string_view page =
#include "report_page.inc"
      ;
  constexpr std::string_view placeholder = "<!--data-->";
  const std::size_t place = page.find(placeholder);
  // Only a "<" can end a script element early, and in JSON it can only be within a string.
  return std::string(page.substr(0, place))
      .append(join(split(data, '<'), "\\u003c"))
      .append(page.substr(place + placeholder.size()));
}

}  // namespace uopscope

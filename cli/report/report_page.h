#pragma once

#include <string>
#include <string_view>

namespace uopscope {

// One HTML file: the sources in page/, with this JSON in them.
[[nodiscard]] std::string report_page(std::string_view data);

}  // namespace uopscope

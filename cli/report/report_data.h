#pragma once

#include <string>

#include "cli/report/report_contents.h"

namespace uopscope {

// The JSON that page/data.js reads. It is private to the page, and may change in any release.
[[nodiscard]] std::string report_data(const ReportContents& contents);

}  // namespace uopscope

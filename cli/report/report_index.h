#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "cli/report/report_contents.h"

namespace uopscope {

// The numbers by which the page knows forms and tables. It points into the contents.
struct ReportIndex {
  explicit ReportIndex(const ReportContents& contents);

  // The catalogue's in its order, then any others.
  std::vector<std::string_view> forms;
  std::vector<const Table*> tables;
  std::unordered_map<std::string_view, int> number_of_form;
  std::unordered_map<const Table*, int> number_of_table;
};

}  // namespace uopscope

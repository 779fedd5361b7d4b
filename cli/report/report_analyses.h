#pragma once

#include "cli/report/json_pool.h"
#include "cli/report/report_index.h"

// What `compare` and `validate` would say of a report's tables. The page only draws it.
namespace uopscope {

// Adds "columns_compared", "comparisons" and their pools, "pairs" and "ranges".
void add_report_comparisons(PageJson& data, const ReportContents& contents,
                            const ReportIndex& index);

// Each table against itself, and against the best of the same microarchitecture.
[[nodiscard]] PageJson report_checks(const ReportContents& contents, const ReportIndex& index,
                                     JsonPool& texts);

}  // namespace uopscope

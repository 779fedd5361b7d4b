#pragma once

#include <string_view>
#include <vector>

#include "analysis/counts/kernel_counts.h"

namespace uopscope {

// One kernel for each run in saved `perf stat` output, and on a hybrid CPU for each kind of core.
// Intervals and CPUs are added up. A run that does not name its command is called `name`. Empty if
// the text is not such output. Throws Error, naming the line, for a bad count.
[[nodiscard]] std::vector<KernelCounts> read_perf_stat(std::string_view text,
                                                       std::string_view name);

}  // namespace uopscope

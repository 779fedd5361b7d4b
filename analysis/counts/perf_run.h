#pragma once

#include <string>
#include <vector>

#include "analysis/counts/kernel_counts.h"
#include "analysis/counts/perf_line.h"

namespace uopscope {

// What one `perf stat` command printed.
struct PerfRun {
  // From "Performance counter stats for '...'"; -x, -j and -I print no such line.
  std::string title;
  // Those with a count or a metric. Each has its place and its PMU.
  std::vector<PerfLine> lines;
};

// At least one: a kernel for each PMU that counted, and for each mode in which cycles were counted.
[[nodiscard]] std::vector<KernelCounts> kernels_of_run(const PerfRun& run, const std::string& name);

}  // namespace uopscope

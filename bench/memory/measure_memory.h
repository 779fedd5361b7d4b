#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/memory/memory_results.h"
#include "bench/sampler.h"

namespace uopscope {

struct MemoryOptions {
  std::uint64_t max_bytes = 0;
  // Only to name the levels and to stand beside them.
  std::vector<ReportedCache> caches;
  double tsc_hertz = 0;
};

// Well past the last cache, and under 1 GiB.
[[nodiscard]] std::uint64_t default_max_working_set(std::span<const ReportedCache> caches);

// Everything but the results' microarchitecture, source and CPU.
[[nodiscard]] MemoryResults measure_memory(Sampler& sampler, const MemoryOptions& options);

}  // namespace uopscope

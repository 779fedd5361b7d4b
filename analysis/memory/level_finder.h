#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/memory/memory_results.h"

// From a latency curve, in order of size, to the levels of the hierarchy.
namespace uopscope {

// A stretch of sizes over which a load costs about the same.
struct Plateau {
  std::uint64_t first_bytes = 0;
  std::uint64_t last_bytes = 0;
  // Near the middle of the stretch.
  CurvePoint typical;
  // Where loads start going to the next level; unknown if the curve does not get there.
  std::optional<std::uint64_t> capacity;
};

// Lowers each TLB part that would leave the rest of a load faster than in a smaller set. On a
// busy machine, the control chases can grow faster than the curve that they should explain.
void limit_tlb_cycles(std::span<CurvePoint> curve);

// From the curve alone, fastest first.
[[nodiscard]] std::vector<Plateau> find_plateaus(std::span<const CurvePoint> curve);

// The plateaus with names, each beside the cache that the system reports for it. The reports
// change no measured figure, but a size is left out if a cache that shows no plateau may be in it.
[[nodiscard]] std::vector<MemoryLevel> find_levels(std::span<const CurvePoint> curve,
                                                   std::span<const ReportedCache> caches);

// The fewest chains that come within 10% of the best rate.
[[nodiscard]] std::optional<int> useful_chains(std::span<const ParallelismPoint> points);

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "analysis/memory/memory_results.h"
#include "bench/sampler.h"

namespace uopscope {

inline constexpr std::uint64_t smallest_working_set = 4096;

// The latency curve as it is built up.
class ChaseCurve {
 public:
  // Measures from 4 KiB to `max_bytes`, which is whole pages, and then more finely around each
  // knee. It stops waiting for figures to settle after `patience`.
  ChaseCurve(Sampler& sampler, std::uint64_t max_bytes, Duration patience);

  [[nodiscard]] const std::vector<CurvePoint>& points() const { return points_; }
  // Time stamp ticks, while the curve was measured.
  [[nodiscard]] double ticks_per_cycle() const { return middle_of(ticks_per_cycle_).mean; }

 private:
  // Adds points at `sizes`, and the cost of translation at `controls`. Of two points at one size,
  // the faster stays.
  void measure(std::span<const std::uint64_t> sizes, std::span<const std::uint64_t> controls,
               Duration deadline);
  [[nodiscard]] double translation_cycles_at(std::uint64_t bytes) const;

  Sampler* sampler_;
  std::vector<CurvePoint> points_;
  std::map<std::uint64_t, double> translation_cycles_;
  std::vector<double> ticks_per_cycle_;
};

// Throws if a kernel faults, which none of those that measure memory should.
void measure_memory_trials(Sampler& sampler, std::span<Trial> trials, Duration deadline);

// Caches that others share never repeat as closely as private ones.
[[nodiscard]] Tolerance tolerance_for_working_set(std::uint64_t bytes);

}  // namespace uopscope

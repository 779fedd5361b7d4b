#pragma once

#include <optional>
#include <vector>

namespace uopscope {

// Two reference kernels, run between samples.
struct Checkpoint {
  // From a chain of one-cycle instructions. Successive checkpoints use different instructions.
  double ticks_per_cycle = 0;
  // From a stream of NOPs, which slows down when another thread shares the core.
  double ticks_per_nop = 0;

  [[nodiscard]] double cycles_per_nop() const { return ticks_per_nop / ticks_per_cycle; }
};

struct Sample {
  Checkpoint before;
  Checkpoint after;
  // For one instance: the long run less the short one.
  double ticks = 0;
  // The same from a cycle counter, where one is used.
  std::optional<double> counted_cycles;
  // The short run alone, divided by the same instances.
  double short_ticks = 0;

  [[nodiscard]] double ticks_per_cycle() const {
    return (before.ticks_per_cycle + after.ticks_per_cycle) / 2;
  }
  [[nodiscard]] double cycles() const { return counted_cycles.value_or(ticks / ticks_per_cycle()); }
  [[nodiscard]] double short_cycles() const {
    return counted_cycles ? 0 : short_ticks / ticks_per_cycle();
  }
};

// Samples taken back to back. A figure needs visits at different times.
using Visit = std::vector<Sample>;

}  // namespace uopscope

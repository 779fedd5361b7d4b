#pragma once

#include <string>
#include <vector>

#include "analysis/counts/classification.h"

namespace uopscope {

struct Bounds {
  double least = 0;
  double most = 0;
};

// What the counters say that each cause cost, before one share caps another. The figures are
// whole numbers wherever the counts and the model are, so that a verdict's boundary is exact.
struct CycleEvidence {
  double cycles = 1;  // 1 if unknown: the rest are then fractions.
  Bounds memory;      // Cycles.
  Bounds branch;      // Cycles.
  Bounds issued;      // Issue slots that did useful work.
  std::vector<std::string> notes;
};

// Misses times their penalty where they were counted. Otherwise top-down, stall and port events
// stand in for them or bound them.
[[nodiscard]] CycleEvidence weigh_evidence(const KernelCounts& counts, const CostModel& model);

}  // namespace uopscope

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "instr_db/port_usage.h"

// Which ports the one-uop blockers share, from the times of their mixes.
//
// Alone, a blocker shows how many ports it has. Together, two show how many they have between
// them: two multiplies and two adds take one cycle on separate ports, 4/3 if they share one, and 2
// if they share both. A real scheduler is often slower than that, but never faster. So a layout
// that a mix outruns is ruled out, and of the rest the best is the one that leaves the least
// slowness unexplained, with the fewest ports.
namespace uopscope {

struct BlockerCount {
  std::size_t blocker = 0;
  int count = 0;

  friend bool operator==(const BlockerCount&, const BlockerCount&) = default;
};

using BlockerMix = std::vector<BlockerCount>;

struct TimedMix {
  BlockerMix mix;
  double cycles = 0;
};

struct StructureEvidence {
  std::vector<int> sizes;  // How many ports each blocker has.
  std::vector<TimedMix> mixes;
  double width = 0;  // Uops that the front end delivers in a cycle.
};

// Each blocker's ports.
using PortLayout = std::vector<PortMask>;

// The best layout, then those that explain the mixes about as well. None is a relabelling of
// another.
[[nodiscard]] std::vector<PortLayout> layouts_fitting(const StructureEvidence& evidence);

// Mixes of three or four blockers, not yet timed, on which the layouts' predictions differ.
[[nodiscard]] std::vector<BlockerMix> mixes_separating(std::span<const PortLayout> layouts,
                                                       const StructureEvidence& evidence);

}  // namespace uopscope

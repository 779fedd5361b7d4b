#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analysis/snippet/path.h"

namespace uopscope {

// A dependency that runs from each iteration into the next, or several that are equally slow.
struct CriticalChain {
  double cycles = 0;  // For an iteration.
  std::vector<std::size_t> rows;
  bool has_load = false;   // A load whose address is on the chain.
  bool has_store = false;  // A value that goes through memory.
  // A row that leaves the chain's value in a general-purpose or vector register, and that register.
  std::optional<std::pair<std::size_t, Register>> link;
};

// The slowest and the next, from running the path on a core with no limit but latencies. With
// `renames_memory`, a stored value reaches a load at once, as it may on Zen and Golden Cove.
[[nodiscard]] std::array<CriticalChain, 2> critical_chains_of(const Path& path,
                                                              const FormCosts& costs,
                                                              bool renames_memory = false);

}  // namespace uopscope

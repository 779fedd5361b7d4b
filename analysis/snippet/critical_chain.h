#pragma once

#include <optional>
#include <vector>

#include "analysis/snippet/path.h"

namespace uopscope {

// The slowest dependency that runs from each iteration into the next.
struct CriticalChain {
  double cycles = 0;  // For an iteration.
  std::vector<std::size_t> rows;
  bool has_load = false;   // A load whose address is on the chain.
  bool has_store = false;  // A value that goes through memory.
  // A row that leaves the chain's value in a general-purpose or vector register, and that register.
  std::optional<std::pair<std::size_t, Register>> link;
};

// Runs the path on a core with no limit but latencies. With `renames_memory`, a stored value
// reaches a load at once, as it may on Zen and Golden Cove.
[[nodiscard]] CriticalChain critical_chain_of(const Path& path, const FormCosts& costs,
                                              bool renames_memory = false);

}  // namespace uopscope

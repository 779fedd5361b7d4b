#pragma once

#include <vector>

#include "jit/snippet/scenario.h"

namespace uopscope {

// Memory that an access may touch: `count` pieces of `bytes` each.
struct Touched {
  std::int64_t address = 0;
  std::int64_t step = 0;
  std::int64_t count = 1;
  std::int64_t bytes = 0;
  Element element = Element::integer;
  int element_bytes = 8;
  // The values become part of addresses, so they are kept small, or at 0 if they add up.
  std::optional<std::uint64_t> greatest;
};

// Few fills that give all the pieces their contents. Pieces outside the snippet's memory are left
// out, so that the access itself is what faults.
[[nodiscard]] std::vector<Fill> fills_for(const std::vector<Touched>& pieces,
                                          const Contents& contents);

[[nodiscard]] bool is_snippet_memory(const Fill& fill, std::int64_t working_set_bytes);

}  // namespace uopscope

#pragma once

#include <cstdint>

#include "jit/memory_layout.h"
#include "jit/plan.h"

namespace uopscope {

// The order in which a pointer chase visits `count` places: a fixed shuffle with no stride for a
// prefetcher to learn. It is computed, so a chase of any size needs no memory but its own.
class ChaseOrder {
 public:
  explicit ChaseOrder(std::uint64_t count);

  [[nodiscard]] std::uint64_t place_at(std::uint64_t step) const;
  [[nodiscard]] std::uint64_t step_of(std::uint64_t place) const;

 private:
  [[nodiscard]] std::uint64_t shuffle(std::uint64_t value, std::uint64_t factor) const;

  std::uint64_t count_;
  std::uint64_t mask_;
  unsigned shift_;
};

// Where the nodes of a working set's chase lie.
class ChaseLayout {
 public:
  explicit ChaseLayout(const WorkingSet& set) : bytes_(set.bytes), nodes_(set.nodes) {}

  [[nodiscard]] std::uint64_t count() const { return node_at(layout::working_set + bytes_); }
  [[nodiscard]] std::uint64_t address_of(std::uint64_t node) const;
  [[nodiscard]] std::uint64_t node_at(std::uint64_t address) const;

 private:
  std::uint64_t bytes_;
  ChaseNodes nodes_;
};

}  // namespace uopscope

#pragma once

#include <cstdint>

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

}  // namespace uopscope

#include "jit/memory/chase_order.h"

#include <bit>

namespace uopscope {
namespace {

constexpr std::uint64_t shuffle_factor = 0x9e37'79b9'7f4a'7c15;
constexpr std::uint64_t unshuffle_factor = 0xf1de'83e1'9937'733d;
static_assert(shuffle_factor * unshuffle_factor == 1);

}  // namespace

ChaseOrder::ChaseOrder(std::uint64_t count)
    : count_(count), mask_(std::bit_ceil(count) - 1), shift_(std::popcount(mask_) / 2 + 1) {}

// Folding the high half onto the low half undoes itself, and the steps read the same backwards,
// so the inverse factor gives the inverse shuffle. A result past the count is shuffled again.
std::uint64_t ChaseOrder::shuffle(std::uint64_t value, std::uint64_t factor) const {
  do {
    value = ((value ^ (value >> shift_)) * factor) & mask_;
    value = ((value ^ (value >> shift_)) * factor) & mask_;
    value ^= value >> shift_;
  } while (value >= count_);
  return value;
}

std::uint64_t ChaseOrder::place_at(std::uint64_t step) const {
  return shuffle(step, shuffle_factor);
}

std::uint64_t ChaseOrder::step_of(std::uint64_t place) const {
  return shuffle(place, unshuffle_factor);
}

}  // namespace uopscope

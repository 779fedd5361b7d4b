#include "jit/memory/chase_order.h"

#include <bit>

namespace uopscope {
namespace {

constexpr std::uint64_t shuffle_factor = 0x9e37'79b9'7f4a'7c15;
constexpr std::uint64_t unshuffle_factor = 0xf1de'83e1'9937'733d;
static_assert(shuffle_factor * unshuffle_factor == 1);

constexpr std::uint64_t chase_word_bytes = 8;
constexpr std::uint64_t chase_words_in_line = layout::line_bytes / chase_word_bytes;
constexpr std::uint64_t chase_lines_in_page = layout::page_bytes / layout::line_bytes;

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

std::uint64_t ChaseLayout::address_of(std::uint64_t node) const {
  if (nodes_ == ChaseNodes::lines) {
    return layout::working_set + node * layout::line_bytes;
  }
  if (nodes_ == ChaseNodes::words) {
    return layout::working_set + node * chase_word_bytes;
  }
  const std::uint64_t page = node / chase_words_in_line;
  // A different line of each page, so that they spread over all the sets of a cache.
  const std::uint64_t line = (page + page / chase_lines_in_page) % chase_lines_in_page;
  return layout::working_set + page * layout::page_bytes + line * layout::line_bytes +
         node % chase_words_in_line * chase_word_bytes;
}

std::uint64_t ChaseLayout::node_at(std::uint64_t address) const {
  const std::uint64_t offset = address - layout::working_set;
  if (nodes_ == ChaseNodes::lines) {
    return offset / layout::line_bytes;
  }
  if (nodes_ == ChaseNodes::words) {
    return offset / chase_word_bytes;
  }
  return offset / layout::page_bytes * chase_words_in_line +
         offset % layout::line_bytes / chase_word_bytes;
}

}  // namespace uopscope

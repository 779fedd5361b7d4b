#include "bench/memory/working_set_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "bench/memory/memory_limit.h"
#include "jit/memory/chase_order.h"
#include "jit/memory_layout.h"

namespace uopscope {
namespace {

void fill_line(std::uint64_t address, std::uint64_t even_words, std::uint64_t odd_words) {
  auto* words = std::bit_cast<std::uint64_t*>(address);
  for (std::uint64_t word = 0; word < layout::line_bytes / sizeof *words; word += 2) {
    words[word] = even_words;
    words[word + 1] = odd_words;
  }
}

// In the order of the chase, which leaves the caches much as a lap of it would.
void link_chase(const WorkingSet& set) {
  const ChaseLayout nodes(set);
  const std::uint64_t count = nodes.count();
  const ChaseOrder order(count);
  std::uint64_t node = nodes.address_of(order.place_at(count - 1));
  for (std::uint64_t step = 0; step < count; ++step) {
    const std::uint64_t next = nodes.address_of(order.place_at(step));
    if (set.nodes == ChaseNodes::lines) {
      fill_line(node, next, next);
    } else {
      *std::bit_cast<std::uint64_t*>(node) = next;
    }
    node = next;
  }
}

// The first cursor stays where it is, since the lines behind it are the ones still in a cache.
void spread_cursors(const WorkingSet& set, bool is_new_chase, std::span<std::uint8_t> cursors) {
  const ChaseLayout nodes(set);
  const std::uint64_t count = nodes.count();
  const ChaseOrder order(count);
  std::uint64_t address = 0;
  std::memcpy(&address, cursors.data(), sizeof address);
  const std::uint64_t first = is_new_chase ? 0 : order.step_of(nodes.node_at(address) % count);
  for (std::uint64_t chain = 0; chain < std::min(set.chains, layout::max_cursors); ++chain) {
    address = nodes.address_of(order.place_at((first + chain * count / set.chains) % count));
    std::memcpy(&cursors[chain * sizeof address], &address, sizeof address);
  }
}

std::uint64_t own_huge_page_bytes() {
  return bytes_in_field("/proc/self/smaps_rollup", "AnonHugePages:").value_or(0);
}

}  // namespace

bool WorkingSetBuffer::grow_to(std::uint64_t bytes) {
  constexpr std::uint64_t huge_page = 0x20'0000;
  if (bytes <= mapped_bytes_) {
    return true;
  }
  const std::uint64_t more = (bytes - mapped_bytes_ + huge_page - 1) / huge_page * huge_page;
  void* start =
      mmap(std::bit_cast<void*>(layout::working_set + mapped_bytes_), more, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (start == MAP_FAILED) {
    return false;
  }
  // Only advice: the count below tells whether it was taken.
  madvise(start, more, MADV_HUGEPAGE);
  const std::uint64_t huge_before = own_huge_page_bytes();
  for (std::uint64_t at = 0; at < more; at += layout::page_bytes) {
    static_cast<volatile char*>(start)[at] = 0;
  }
  huge_bytes_ += std::clamp(own_huge_page_bytes(), huge_before, huge_before + more) - huge_before;
  mapped_bytes_ += more;
  return true;
}

bool WorkingSetBuffer::prepare(const WorkingSet& wanted, std::span<std::uint8_t> cursors) {
  if (wanted == held_) {
    return true;
  }
  if (!grow_to(wanted.bytes)) {
    return false;
  }
  if (wanted.chains == 0) {
    for (std::uint64_t at = 0; at < wanted.bytes; at += layout::line_bytes) {
      fill_line(layout::working_set + at, wanted.pattern[0], wanted.pattern[1]);
    }
  } else {
    const bool is_new_chase =
        held_.chains == 0 || held_.bytes != wanted.bytes || held_.nodes != wanted.nodes;
    if (is_new_chase) {
      link_chase(wanted);
    }
    spread_cursors(wanted, is_new_chase, cursors);
  }
  held_ = wanted;
  return true;
}

double WorkingSetBuffer::huge_page_share() const {
  return static_cast<double>(huge_bytes_) /
         static_cast<double>(std::max<std::uint64_t>(mapped_bytes_, 1));
}

}  // namespace uopscope

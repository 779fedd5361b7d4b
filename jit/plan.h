#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "instr_db/instruction.h"

namespace uopscope {

// Sixteen bytes that repeat to fill a register or a stretch of memory. A general-purpose register
// takes the first eight.
using Pattern = std::array<std::uint64_t, 2>;

struct MemoryFill {
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  Pattern pattern{};
};

// What a pointer chase steps between.
enum class ChaseNodes : std::uint8_t {
  lines,
  words,
  // The words of one line in each 4 KiB page, which fills the TLBs but not the caches.
  words_of_a_line_a_page,
};

// Memory at layout::working_set, on huge pages where they can be had. It is filled only when a job
// asks for a different one than the job before, so whatever a kernel stores there stays.
struct WorkingSet {
  std::uint64_t bytes = 0;  // Whole cache lines; 0 for none.
  // Fills it, unless there are chains.
  Pattern pattern{};
  // If not 0, the lines form one cycle in a random order, each word pointing at the next line, and
  // so many words at layout::cursors point at places evenly spread around it. A kernel that loads
  // its cursors in set-up and stores them in clean-up carries on where the last run stopped;
  // by then the timing frame has overwritten rax and rdx.
  std::uint32_t chains = 0;
  ChaseNodes nodes = ChaseNodes::lines;

  friend bool operator==(const WorkingSet&, const WorkingSet&) = default;
};

// Which operand values to use where the time depends on them.
enum class Values : std::uint8_t { fast, slow };

// What a kernel will run, before any byte is emitted. Plans leave the loop counter alone.
struct Plan {
  std::vector<MemoryFill> memory;
  WorkingSet working_set;
  std::vector<Instruction> setup;  // Untimed.
  // The kernel repeats this as often as it likes within one trip of its loop.
  std::vector<Instruction> body;
  std::vector<Instruction> trip_end;  // Once a trip.
  std::vector<Instruction> cleanup;   // Untimed.
  // How many of what is being measured one copy of the body holds.
  int instances = 1;
  // The body has helpers that do real work, so its time is an upper bound.
  bool includes_helpers = false;
};

inline constexpr Register loop_counter{RegisterClass::r64, 15};

}  // namespace uopscope

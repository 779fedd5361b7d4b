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

// Which operand values to use where the time depends on them.
enum class Values : std::uint8_t { fast, slow };

// What a kernel will run, before any byte is emitted. Plans leave the loop counter alone.
struct Plan {
  std::vector<MemoryFill> memory;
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

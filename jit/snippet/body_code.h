#pragma once

#include <map>
#include <optional>
#include <vector>

#include "jit/snippet/region.h"

// A region's own bytes, laid out anew. Only distances change, unless a jump no longer reaches.
namespace uopscope {

struct BodyLayout {
  int copies = 1;
  // Of the first instruction from a 64-byte boundary.
  int code_offset = 0;
  // Code to put before and after statements, in every copy.
  std::map<std::size_t, Bytes> before;
  std::map<std::size_t, Bytes> after;
  // Counts down the trips around straight-line code, leaving ZF clear to go on; may be empty.
  Bytes count_down;
  // If this is set, leaving by another statement traps.
  std::optional<std::size_t> only_exit;
  // Whether straight-line code's exits trap.
  bool traps_exits = false;
};

// From `offset` on, a kernel's code belongs to a statement, or to none.
struct CodeMark {
  std::size_t offset = 0;
  std::optional<std::size_t> statement;
  bool is_exit_trap = false;
};

struct BodyCode {
  Bytes bytes;
  std::vector<CodeMark> marks;
};

// Code that is entered at `address`, runs the region, and goes on after its last byte.
[[nodiscard]] BodyCode lay_out_body(const Program& program, const Region& region,
                                    const BodyLayout& layout, std::uint32_t address);

}  // namespace uopscope

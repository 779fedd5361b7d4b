#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jit/snippet/object_file.h"

namespace uopscope {

enum class Flow : std::uint8_t { next, branch, jump, call, ret };

// One of the user's instructions.
struct Statement {
  Bytes bytes;
  std::uint32_t address = 0;
  // As the user wrote it, or disassembled. `line` is 0 for bytes.
  std::string text;
  int line = 0;
  bool is_init = false;
  std::vector<std::string> labels;

  Flow flow = Flow::next;
  // Where it jumps to; nothing if that is not in the program.
  std::optional<std::size_t> target;
  std::string undefined_target;
  // Where in `bytes` a jump's distance or a RIP-relative displacement lies, and what it reaches.
  std::uint8_t relative_at = 0;
  std::uint32_t relative_target = 0;
  // Why it may not run; empty if it may.
  std::string refusal;

  // "`imul rax, rbx` (line 3)"
  [[nodiscard]] std::string cited() const;
};

// Statements from `begin` up to `end`.
struct StatementRange {
  std::string name;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool holds(std::size_t index) const { return index >= begin && index < end; }
};

struct Program {
  std::vector<Statement> statements;
  StatementRange code;
  StatementRange init;
  // What llvm-mca's markers enclose.
  std::vector<StatementRange> marked;
  LinkedObject object;
  std::vector<std::string> notes;

  // The first statement at or after `address`.
  [[nodiscard]] std::size_t index_at(std::uint32_t address) const;
};

inline constexpr std::size_t max_program_instructions = 100'000;
inline constexpr std::string_view init_section = ".uopscope_init";

// Decodes the object's code. Statements' text and lines are left for whoever has the source.
[[nodiscard]] Program decode_program(LinkedObject object);

[[nodiscard]] Program program_from_bytes(std::span<const std::uint8_t> code);

}  // namespace uopscope

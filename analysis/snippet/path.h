#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "instr_db/instruction.h"
#include "instr_db/table.h"

namespace uopscope {

struct PathStep {
  std::size_t row = 0;
  int iteration = 0;
  std::uint64_t address = 0;  // 0 if it touches no memory, or the place is unknown.
  bool is_taken = false;
};

// Some iterations of a snippet, instruction by instruction.
struct Path {
  std::vector<Instruction> instructions;  // By row; the form may be null.
  std::vector<PathStep> steps;
  int iterations = 0;
};

// What is known of each form on one core, by the form's name.
using FormCosts = std::map<std::string, const Entry*, std::less<>>;

// Null if nothing is known.
[[nodiscard]] const Entry* entry_for(const Instruction& instruction, const FormCosts& costs);
[[nodiscard]] const Figures* variant_of(const Entry& entry, std::string_view name);

// Whether it gives a constant without waiting for its inputs, as `xor eax, eax` does.
[[nodiscard]] bool is_idiom(const Instruction& instruction, const FormCosts& costs);

}  // namespace uopscope

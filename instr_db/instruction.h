#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "instr_db/form.h"

namespace uopscope {

using Bytes = std::vector<std::uint8_t>;

// The value of one operand.
struct Argument {
  // The register, or an address's base. An address without one is absolute or RIP-relative.
  Register reg;
  Register index;
  // An immediate, a displacement, or a jump's distance from the end of the instruction.
  std::int64_t value = 0;

  friend bool operator==(const Argument&, const Argument&) = default;
};

// A form with concrete registers and values.
struct Instruction {
  static constexpr std::size_t max_operands = 10;

  const Form* form = nullptr;
  // Parallel to form->operands.
  std::array<Argument, max_operands> arguments{};

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

// An instance with distinct registers, and immediates that select this very form.
[[nodiscard]] Instruction example_of(const Form& form);

// Appends the machine code. Throws if the arguments do not fit the form.
void encode(const Instruction& instruction, Bytes& code);

struct DecodedInstruction {
  std::size_t length = 0;
  // Its form is null for a valid instruction that the catalogue lacks.
  Instruction instruction;
};

// The first instruction of `code`, or nothing if the bytes are not an instruction.
[[nodiscard]] std::optional<DecodedInstruction> decode(std::span<const std::uint8_t> code);

// The first instruction of `code` in Intel syntax, with the size of any memory operand.
[[nodiscard]] std::string disassemble(std::span<const std::uint8_t> code);
[[nodiscard]] std::string to_assembly(const Instruction& instruction);

}  // namespace uopscope

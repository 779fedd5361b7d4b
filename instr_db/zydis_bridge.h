#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <optional>
#include <span>

#include "instr_db/instruction.h"

// Conversions between our types and Zydis's. For .cpp files only: no other header includes it.
namespace uopscope {

[[nodiscard]] ZydisRegister to_zydis(Register reg);
// Gives no register for the flags, the instruction pointer and system registers.
[[nodiscard]] Register from_zydis(ZydisRegister reg);
[[nodiscard]] Element element_of(const ZydisDecodedOperand& decoded);

struct ZydisDecoding {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> storage;

  [[nodiscard]] std::span<const ZydisDecodedOperand> operands() const {
    return std::span(storage).first(instruction.operand_count);
  }
};

[[nodiscard]] bool zydis_decode(std::span<const std::uint8_t> code, ZydisDecoding& decoding);

// Appends the machine code, or returns false if no such instruction exists.
[[nodiscard]] bool zydis_encode(const Instruction& instruction, Bytes& code);

// For each explicit operand of a form, the decoded operand that stands for it.
using OperandMatch = std::array<const ZydisDecodedOperand*, Instruction::max_operands>;

// Nothing if `decoding` is not an instance of `form`.
[[nodiscard]] std::optional<OperandMatch> match_operands(const Form& form,
                                                         const ZydisDecoding& decoding);

}  // namespace uopscope

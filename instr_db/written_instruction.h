#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/form.h"

// The syntax of a form's name, before the catalogue is consulted. instr_db/form_names.h matches it.
namespace uopscope {

struct WrittenOperand {
  // In lower case and without spaces or masks, to compare with Operand::spelling.
  std::string text;
  // A word that is nothing else is taken for a jump's label.
  OperandKind kind = OperandKind::relative;
  RegisterClass register_class = RegisterClass::none;
  // Set for "rax", not for "r64".
  std::optional<std::uint8_t> register_number;
  // Of memory, an immediate or a jump; 0 if the text does not say.
  int bits = 0;
  bool broadcast = false;
  // "{1to16}", or empty if the text does not say.
  std::string broadcast_ratio;
  std::optional<std::int64_t> value;
  std::optional<AddressShape> address;

  // Whether it names one register, value or address rather than a kind of them.
  [[nodiscard]] bool is_concrete() const { return register_number || value || address; }
};

struct WrittenInstruction {
  Prefix prefix = Prefix::none;
  std::optional<Encoding> encoding;
  std::string mnemonic;
  std::vector<WrittenOperand> operands;
  bool masked = false;
  bool zeroing = false;
  // What the name says beyond the form, such as "embedded rounding".
  std::vector<std::string> peculiarities;
};

// uops.info differs from assemblers on a few bare mnemonics: its PUSHF is the 16-bit one.
enum class Dialect : std::uint8_t { assembly, uops_info };

// `text` is in lower case, without mask decorations.
[[nodiscard]] WrittenOperand parse_written_operand(std::string_view text);

// Nothing for text that cannot be an instruction.
[[nodiscard]] std::optional<WrittenInstruction> parse_written_instruction(std::string_view text,
                                                                          Dialect dialect);

}  // namespace uopscope

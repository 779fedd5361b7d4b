#include "instr_db/instruction.h"

#include <algorithm>
#include <ranges>

#include "instr_db/catalogue.h"
#include "instr_db/form_sources.h"
#include "instr_db/zydis_bridge.h"
#include "support/error.h"

namespace uopscope {
namespace {

// The smallest sort of value that still needs `bits` bits, so that no shorter encoding is chosen.
std::int64_t value_of_width(int bits) {
  switch (bits) {
    case 0:
      return 1;  // As in `shl r64, 1`.
    case 8:
      return 2;
    case 16:
      return 0x102;
    case 32:
      return 0x10002;
    default:
      return 0x100000002;
  }
}

// Hands out registers that differ from each other and from the form's fixed ones.
class ExampleRegisters {
 public:
  explicit ExampleRegisters(const Form& form) {
    for (const Operand& operand : form.operands) taken_.push_back(operand.fixed);
  }

  Register next(RegisterClass kind) {
    // Register 0 comes last, since it can select a shorter encoding or mean "no mask"; 4 and 5
    // are left out for being rsp and rbp. Below 8, no prefix rules out a high-byte operand.
    constexpr auto preferred = std::to_array<std::uint8_t>({3, 2, 1, 6, 7, 0});
    if (kind == RegisterClass::bnd || kind == RegisterClass::sreg) return {kind, preferred[0]};
    const auto* index = std::ranges::find_if(preferred, [&](std::uint8_t candidate) {
      return std::ranges::none_of(taken_,
                                  [&](Register reg) { return overlap(reg, {kind, candidate}); });
    });
    return taken_.emplace_back(Register{kind, *index});
  }

 private:
  std::vector<Register> taken_;
};

Argument argument_of(const ZydisDecodedOperand& decoded) {
  if (decoded.type == ZYDIS_OPERAND_TYPE_REGISTER) return {.reg = from_zydis(decoded.reg.value)};
  if (decoded.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return {.value = decoded.imm.value.s};
  return {from_zydis(decoded.mem.base), from_zydis(decoded.mem.index), decoded.mem.disp.value};
}

Instruction instance_among(std::span<const Form> forms, const ZydisDecoding& decoding) {
  for (const Form& form : forms) {
    const std::optional<OperandMatch> match = match_operands(form, decoding);
    if (!match) continue;
    Instruction instruction{&form};
    for (std::size_t i = 0; i < form.operands.size(); ++i) {
      instruction.arguments.at(i) = form.operands[i].implicit
                                        ? Argument{.reg = form.operands[i].fixed}
                                        : argument_of(*match->at(i));
    }
    return instruction;
  }
  return {};
}

}  // namespace

Instruction example_of(const Form& form) {
  Instruction instruction{&form};
  ExampleRegisters registers(form);
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    const Operand& operand = form.operands[i];
    Argument& argument = instruction.arguments.at(i);
    if (operand.fixed.exists()) {
      argument.reg = operand.fixed;
    } else if (operand.is_register()) {
      argument.reg = registers.next(operand.register_class);
    } else if (operand.kind == OperandKind::immediate) {
      argument.value = value_of_width(operand.bits);
    } else if (operand.kind != OperandKind::relative) {
      const AddressShape& shape = operand.address;
      if (shape.base) argument.reg = registers.next(RegisterClass::r64);
      if (shape.index != RegisterClass::none) argument.index = registers.next(shape.index);
      if (shape.displacement_bits != 0) argument.value = value_of_width(shape.displacement_bits);
    }
  }
  return instruction;
}

void encode(const Instruction& instruction, Bytes& code) {
  if (!zydis_encode(instruction, code)) {
    throw Error(ExitStatus::failed, "cannot encode " + instruction.form->name + " as planned");
  }
}

std::optional<DecodedInstruction> decode(std::span<const std::uint8_t> code) {
  ZydisDecoding decoding;
  if (!zydis_decode(code, decoding)) return std::nullopt;
  const std::string_view mnemonic = ZydisMnemonicGetString(decoding.instruction.mnemonic);
  Instruction instruction;
  for (const SizedMnemonic& sized : sized_mnemonics()) {
    if (sized.base != mnemonic || instruction.form != nullptr) continue;
    instruction = instance_among(forms_of(sized.name), decoding);
  }
  if (instruction.form == nullptr) instruction = instance_among(forms_of(mnemonic), decoding);
  return DecodedInstruction{decoding.instruction.length, instruction};
}

std::string disassemble(std::span<const std::uint8_t> code) {
  ZydisDecoding decoding;
  if (!zydis_decode(code, decoding)) return "(bad)";
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  for (const auto padding :
       {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_FORMATTER_PROP_DISP_PADDING,
        ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE}) {
    ZydisFormatterSetProperty(&formatter, padding, ZYDIS_PADDING_DISABLED);
  }
  std::array<char, 128> text{};
  ZydisFormatterFormatInstruction(&formatter, &decoding.instruction, decoding.storage.data(),
                                  decoding.instruction.operand_count_visible, text.data(),
                                  text.size(), ZYDIS_RUNTIME_ADDRESS_NONE, nullptr);
  return text.data();
}

std::string to_assembly(const Instruction& instruction) {
  Bytes code;
  encode(instruction, code);
  return disassemble(code);
}

}  // namespace uopscope

#include "jit/snippet/perturbation.h"

#include <fmt/format.h>

#include <algorithm>

#include "instr_db/catalogue.h"
#include "jit/memory_layout.h"

namespace uopscope {
namespace {

Bytes repeated_code(const Instruction& instruction, int count) {
  Bytes one;
  encode(instruction, one);
  Bytes code;
  for (int i = 0; i < count; ++i) code.insert(code.end(), one.begin(), one.end());
  return code;
}

// In the producer's own domain, since crossing to another may cost a cycle each way.
const Form& vector_link_form(Register reg, const Form& producer) {
  const bool is_integer = producer.operands.front().element == Element::integer;
  const std::string_view kind = name_of(reg.kind);
  if (producer.encoding == Encoding::legacy) {
    return form_named(is_integer ? "por xmm, xmm" : "orps xmm, xmm");
  }
  const bool needs_evex = reg.kind == RegisterClass::zmm || reg.index >= 16;
  std::string_view mnemonic = is_integer ? "vpor" : "vorps";
  if (needs_evex) mnemonic = "vpord";
  return form_named(fmt::format("{0} {1}, {1}, {1}", mnemonic, kind));
}

}  // namespace

Bytes chain_links_through(Register reg, const Form& producer, int links) {
  if (file_of(reg.kind) == RegisterFile::gpr) {
    // It leaves the flags alone, and no core folds it away.
    return repeated_code({&form_named("not r64"), {{{reg.as(RegisterClass::r64)}}}}, links);
  }
  return repeated_code({&vector_link_form(reg, producer), {{{reg}, {reg}, {reg}}}}, links);
}

Bytes padding_nops(int count) {
  return repeated_code({&form_named("nop m32"), {{{.reg = rax}}}}, count);
}

std::optional<Bytes> blocker_copies(const Subject& subject, const Form& form, int count) {
  constexpr std::size_t fewest_free = 5;
  const DataFlow& flow = subject.flow;
  if (form.flags_written != 0 && flow.read_registers.contains(flags_symbol)) return std::nullopt;
  Bytes code;
  for (int copy = 0; copy < count; ++copy) {
    Instruction instruction = example_of(form);
    for (std::size_t i = 0; i < form.operands.size(); ++i) {
      const Operand& operand = form.operands[i];
      if (operand.fixed.exists() || operand.kind == OperandKind::relative) return std::nullopt;
      Argument& argument = instruction.arguments.at(i);
      if (operand.is_memory()) {
        argument = {.value = layout::spare + copy * operand.bits / 8 % (2 * layout::line_bytes)};
      }
      if (!operand.is_register()) continue;
      // Intel's cores stall where SSE code meets the upper halves that AVX code left.
      const bool mixes_with_sse = operand.register_class == RegisterClass::ymm &&
                                  flow.widest_vector == RegisterClass::xmm && !flow.uses_vex;
      const bool is_usual =
          operand.file() == RegisterFile::gpr || operand.file() == RegisterFile::vector;
      const std::vector<Register> free = subject.free_registers(operand.register_class);
      if (!is_usual || mixes_with_sse || free.size() < fewest_free) return std::nullopt;
      // Two are sources, and the last may be counting trips.
      argument.reg = operand.written ? free[2 + copy % (free.size() - 3)] : free[i % 2];
    }
    encode(instruction, code);
  }
  return code;
}

}  // namespace uopscope

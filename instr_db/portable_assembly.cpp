#include "instr_db/portable_assembly.h"

#include <algorithm>
#include <array>
#include <map>

#include "support/text.h"

namespace uopscope {
namespace {

// Zydis and the assemblers give these mnemonics' memory operands different sizes.
constexpr auto unsized_in_assembly = std::to_array<std::string_view>(
    {"clflush", "clflushopt", "clrssbsy", "clwb", "enqcmd", "enqcmds", "ldtilecfg", "lfs", "lgs",
     "lss", "movdir64b", "rstorssp", "sttilecfg"});

const std::map<std::string_view, std::string_view> assemblers_mnemonics{
    {"iret", "iretw"}, {"xlat", "xlatb"}, {"sysexit", "sysexitd"}, {"sysret", "sysretd"}};

std::string assemblers_operand(std::string_view operand, const Form& form) {
  if (operand.size() == 3 && operand.starts_with("st")) {
    return "st(" + std::string(operand.substr(2)) + ")";
  }
  // A gather's memory has the size of one element to GNU as, and of the whole vector to LLVM 19.
  const bool has_vector_index = std::ranges::any_of(form.operands, [](const Operand& each) {
    return file_of(each.address.index) == RegisterFile::vector;
  });
  const bool is_unsized =
      has_vector_index || std::ranges::count(unsized_in_assembly, form.mnemonic) != 0;
  if (is_unsized && contains(operand, "[")) {
    operand.remove_prefix(operand.find('['));
  }
  return std::string(operand);
}

}  // namespace

std::string portable_assembly(const Instruction& instruction) {
  const Form& form = *instruction.form;
  const auto renamed = assemblers_mnemonics.find(form.mnemonic);
  std::string text = form.name.substr(0, form.name.find(form.mnemonic));
  if (form.encoding == Encoding::evex && text.empty() && form.isa_set.starts_with("AVX512_VNNI")) {
    text = "{evex} ";
  }
  text += renamed == assemblers_mnemonics.end() ? form.mnemonic : renamed->second;
  const auto count = std::ranges::count_if(form.operands, [](const Operand& operand) {
    return !operand.implicit && !operand.is_write_mask();
  });
  if (count == 0) {
    return text;
  }
  if (form.operands[0].kind == OperandKind::relative) {
    return (form.operands[0].bits == 32 && form.mnemonic[0] == 'j' ? "{disp32} " : "") + text +
           " 1f; 1:";
  }
  const std::string disassembly = to_assembly(instruction);
  const std::size_t operands_start = disassembly.find(' ', form.prefix == Prefix::lock ? 5 : 0);
  const auto written = split(std::string_view(disassembly).substr(operands_start), ',');
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    text += (i == 0 ? " " : ", ") + assemblers_operand(trim(written.at(i)), form);
  }
  return text;
}

}  // namespace uopscope

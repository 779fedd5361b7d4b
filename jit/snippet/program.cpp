#include "jit/snippet/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "instr_db/zydis_bridge.h"
#include "jit/snippet/snippet_layout.h"
#include "support/error.h"

namespace uopscope {
namespace {

bool writes_segment(const ZydisDecodedOperand& operand) {
  if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) return false;
  if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    return operand.mem.segment == ZYDIS_REGISTER_FS || operand.mem.segment == ZYDIS_REGISTER_GS;
  }
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
         ZydisRegisterGetClass(operand.reg.value) == ZYDIS_REGCLASS_SEGMENT;
}

std::string_view refusal_of(const ZydisDecoding& decoding) {
  const ZydisDecodedInstruction& whole = decoding.instruction;
  switch (whole.mnemonic) {
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_INT:
      return "is a system call";
    case ZYDIS_MNEMONIC_VMCALL:
    case ZYDIS_MNEMONIC_VMMCALL:
    case ZYDIS_MNEMONIC_VMFUNC:
      return "calls the hypervisor";
    case ZYDIS_MNEMONIC_CLI:
    case ZYDIS_MNEMONIC_STI:
      return "is privileged";
    case ZYDIS_MNEMONIC_WRFSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_WRPKRU:
      return "changes state that the measuring process needs";
    default:
      break;
  }
  if ((whole.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) != 0 ||
      whole.meta.category == ZYDIS_CATEGORY_IO ||
      whole.meta.category == ZYDIS_CATEGORY_IOSTRINGOP) {
    return "is privileged";
  }
  if (whole.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
      std::ranges::any_of(decoding.operands(), writes_segment)) {
    return "changes a segment or thread-local storage, which the measuring process needs";
  }
  return {};
}

Flow flow_of(const ZydisDecodedInstruction& whole) {
  if (whole.meta.category == ZYDIS_CATEGORY_COND_BR && whole.raw.imm[0].is_relative != 0) {
    return Flow::branch;
  }
  switch (whole.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return Flow::jump;
    case ZYDIS_MNEMONIC_CALL:
      return Flow::call;
    case ZYDIS_MNEMONIC_RET:
      return Flow::ret;
    default:
      return Flow::next;
  }
}

Statement decode_statement(std::span<const std::uint8_t> code, std::uint32_t address) {
  ZydisDecoding decoding;
  if (!zydis_decode(code, decoding)) {
    return {.bytes = {code.front()},
            .address = address,
            .text = fmt::format(".byte {:#04x}", code.front()),
            .refusal = "does not start a whole instruction"};
  }
  const ZydisDecodedInstruction& whole = decoding.instruction;
  Statement statement{.bytes = {code.begin(), code.begin() + whole.length},
                      .address = address,
                      .flow = flow_of(whole),
                      .refusal = std::string(refusal_of(decoding))};
  const auto& immediate = whole.raw.imm[0];
  const bool is_direct = immediate.is_relative != 0;
  if ((whole.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
    statement.relative_at = is_direct ? immediate.offset : whole.raw.disp.offset;
    statement.relative_target = static_cast<std::uint32_t>(
        address + whole.length + (is_direct ? immediate.value.s : whole.raw.disp.value));
  }
  if ((statement.flow == Flow::jump || statement.flow == Flow::call) && !is_direct) {
    statement.refusal = "is indirect and could go anywhere";
    statement.relative_target = 0;
  }
  return statement;
}

// Starts afresh at each label, so that data among the code cannot swallow an instruction.
void decode_section(const LinkedSection& section,
                    const std::multimap<std::uint32_t, std::string_view>& labels,
                    std::vector<Statement>& statements) {
  for (std::size_t at = 0; at < section.bytes.size(); at += statements.back().bytes.size()) {
    if (statements.size() == max_program_instructions) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("the code has over {} instructions, which is the limit",
                              max_program_instructions));
    }
    const auto address = static_cast<std::uint32_t>(section.address + at);
    const auto [first, next] = labels.equal_range(address);
    const std::size_t room = std::min<std::size_t>(
        section.bytes.size() - at, next == labels.end() ? SIZE_MAX : next->first - address);
    Statement& statement = statements.emplace_back(
        decode_statement(std::span(section.bytes).subspan(at, room), address));
    statement.is_init = section.name == init_section;
    for (auto label = first; label != next; ++label) statement.labels.emplace_back(label->second);
  }
}

void resolve_targets(Program& program) {
  std::map<std::uint32_t, std::string_view> undefined;
  for (const LinkedSymbol& symbol : program.object.symbols) {
    if (!symbol.is_defined) undefined[symbol.address] = symbol.name;
  }
  for (Statement& statement : program.statements) {
    if (statement.flow == Flow::next || statement.relative_target == 0) continue;
    const std::uint32_t address = statement.relative_target;
    const std::size_t index = program.index_at(address);
    const auto end_of = [&](std::size_t i) {
      return program.statements[i].address + program.statements[i].bytes.size();
    };
    if ((index < program.statements.size() && program.statements[index].address == address) ||
        (index > 0 && end_of(index - 1) == address)) {
      statement.target = index;
    } else if (index > 0 && end_of(index - 1) > address) {
      statement.refusal = "jumps into the middle of an instruction";
    } else {
      statement.undefined_target =
          undefined.contains(address) ? undefined.at(address) : "an address outside the code";
    }
  }
}

}  // namespace

std::string Statement::cited() const {
  const std::string shown = text.empty() ? disassemble(bytes) : text;
  if (is_init) return fmt::format("`{}` (in --init)", shown);
  return line == 0 ? fmt::format("`{}`", shown) : fmt::format("`{}` (line {})", shown, line);
}

std::size_t Program::index_at(std::uint32_t address) const {
  return static_cast<std::size_t>(
      std::ranges::lower_bound(statements, address, {}, &Statement::address) - statements.begin());
}

Program decode_program(LinkedObject object) {
  Program program{.object = std::move(object)};
  std::multimap<std::uint32_t, std::string_view> labels;
  for (const LinkedSymbol& symbol : program.object.symbols) {
    if (symbol.is_defined && !symbol.name.empty()) labels.emplace(symbol.address, symbol.name);
  }
  for (const LinkedSection& section : program.object.sections) {
    if (section.is_code) decode_section(section, labels, program.statements);
  }
  program.init.end = program.statements.size();
  program.init.begin = program.code.end =
      static_cast<std::size_t>(std::ranges::count(program.statements, false, &Statement::is_init));
  if (program.code.end == 0) throw Error(ExitStatus::bad_input, "there is no instruction to run");
  resolve_targets(program);
  return program;
}

Program program_from_bytes(std::span<const std::uint8_t> code) {
  // In the middle, since displacements meant for some other place may go either way.
  constexpr std::uint32_t address = layout::image + (layout::image_end - layout::image) / 2;
  return decode_program({.sections = {{".text", address, {code.begin(), code.end()}, true}}});
}

}  // namespace uopscope

#include "jit/plan_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "instr_db/catalogue.h"
#include "jit/memory_layout.h"
#include "jit/operand_values.h"
#include "jit/quirks.h"
#include "support/error.h"

namespace uopscope {
namespace {

// rbp and r13 come late because as a base they force a displacement, which changes LEA's shape.
// rax is left out because it selects the short encodings of `add eax, imm` and `xchg`.
constexpr auto general_registers =
    std::to_array<std::uint8_t>({8, 9, 10, 11, 14, 12, 6, 7, 3, 2, 1, 13, 5});
constexpr auto registers_without_rex = std::to_array<std::uint8_t>({6, 7, 5, 3, 2, 1});
constexpr auto byte_pair_registers = std::to_array<std::uint8_t>({3, 2, 1, 0});
constexpr auto vector_registers =
    std::to_array<std::uint8_t>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0});
constexpr auto mmx_registers = std::to_array<std::uint8_t>({0, 1, 2, 3, 4, 5, 6, 7});
// k0 cannot be a write mask.
constexpr auto mask_registers = std::to_array<std::uint8_t>({1, 2, 3, 4, 5, 6, 7});
constexpr auto data_segment = std::to_array<std::uint8_t>({3});

int bits_of_vector(RegisterClass kind) {
  return 128 << (static_cast<int>(kind) - static_cast<int>(RegisterClass::xmm));
}

bool writes_mask(const Form* form) {
  return std::ranges::any_of(form->operands, [](const Operand& operand) {
    return operand.written && operand.file() == RegisterFile::mask;
  });
}

Instruction instance_of(const Form& form, std::initializer_list<Argument> arguments) {
  Instruction instruction{&form};
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    instruction.arguments.at(i).reg = form.operands[i].fixed;
  }
  std::ranges::copy(arguments, instruction.arguments.begin());
  return instruction;
}

}  // namespace

bool has_high_byte_operand(const Form& form) {
  return std::ranges::any_of(form.operands, [](const Operand& operand) {
    return operand.register_class == RegisterClass::r8h && !operand.implicit;
  });
}

PlanBuilder::PlanBuilder(const FeatureSet& target, std::span<const Form* const> forms)
    : target_(&target) {
  reserve(rsp);
  reserve(loop_counter);
  for (const Form* form : forms) note_needs_of(*form);
  for (const Form* form : forms) {
    const Quirk& quirk = quirk_of(*form);
    if (quirk.save.empty()) continue;
    const Register saved = take(RegisterClass::r64);
    plan_.setup.push_back(make(quirk.save, {{saved}}));
    plan_.cleanup.push_back(make(quirk.restore, {{saved}}));
  }
  if (std::ranges::any_of(forms, writes_mask)) {
    // Unless zeroed, those that an earlier kernel left would hold on to physical registers.
    for (const std::uint8_t index : mask_registers) {
      const Argument mask{{RegisterClass::k, index}};
      plan_.setup.push_back(make_mask("kxor", {mask, mask, mask}));
    }
  }
  // Dirty upper halves would slow the legacy SSE code of the next kernel.
  if (target.supports("AVX")) plan_.cleanup.push_back(make("vzeroupper"));
}

void PlanBuilder::note_needs_of(const Form& form) {
  uses_vex_ = uses_vex_ || (form.encoding >= Encoding::xop && form.mnemonic.starts_with('v'));
  bool dirties_x87 = form.extension == "X87" || form.mnemonic.find("rstor") != std::string::npos;
  for (const Operand& operand : form.operands) {
    if (operand.fixed.exists()) reserve(operand.fixed);
    for (const RegisterClass kind : {operand.register_class, operand.address.index}) {
      if (file_of(kind) == RegisterFile::vector) vector_class_ = std::max(vector_class_, kind);
    }
    // As in `vcvtpd2ps xmm, m256`, whose memory a helper may have to store.
    if (operand.is_memory() && form.mnemonic.starts_with('v')) {
      vector_class_ = std::max(vector_class_, vector_class_holding(operand.bits));
    }
    dirties_x87 =
        dirties_x87 || operand.file() == RegisterFile::mmx || operand.file() == RegisterFile::x87;
  }
  if (dirties_x87) plan_.cleanup.push_back(make("fninit"));
}

std::span<const std::uint8_t> PlanBuilder::candidates(RegisterClass kind, bool beside_high_byte) {
  switch (file_of(kind)) {
    case RegisterFile::gpr:
      if (kind == RegisterClass::r8h || (beside_high_byte && kind == RegisterClass::r8)) {
        return byte_pair_registers;
      }
      if (beside_high_byte) return registers_without_rex;
      return general_registers;
    case RegisterFile::vector:
      return vector_registers;
    case RegisterFile::mask:
      return mask_registers;
    case RegisterFile::other:
      return data_segment;
    default:
      return mmx_registers;
  }
}

bool PlanBuilder::is_free(Register reg) const {
  return (taken_.at(static_cast<std::size_t>(file_of(reg.kind))) & (1U << reg.index)) == 0;
}

void PlanBuilder::reserve(Register reg) {
  taken_.at(static_cast<std::size_t>(file_of(reg.kind))) |= 1U << reg.index;
}

Register PlanBuilder::take(RegisterClass kind, bool beside_high_byte) {
  for (const std::uint8_t index : candidates(kind, beside_high_byte)) {
    if (!is_free({kind, index})) continue;
    reserve({kind, index});
    return {kind, index};
  }
  throw Error(ExitStatus::unsupported, fmt::format("too few {} registers", name_of(kind)));
}

int PlanBuilder::free_count(RegisterClass kind, bool beside_high_byte) const {
  return static_cast<int>(
      std::ranges::count_if(candidates(kind, beside_high_byte),
                            [&](std::uint8_t index) { return is_free({kind, index}); }));
}

std::uint32_t PlanBuilder::constant_line(const Pattern& value) {
  const auto line = std::ranges::find(constant_lines_, value) - constant_lines_.begin();
  const std::uint32_t address =
      layout::constants + static_cast<std::uint32_t>(line) * layout::line_bytes;
  if (line == std::ssize(constant_lines_)) {
    constant_lines_.push_back(value);
    plan_.memory.push_back({address, layout::line_bytes, value});
  }
  return address;
}

Instruction PlanBuilder::load_integer(Register reg, std::uint64_t value) const {
  // Never `mov r64, i32`: Golden Cove keeps its value in the renamer, which slows a later shlx.
  if (value >> 32U == 0) {
    return make("mov r32, i32",
                {{reg.as(RegisterClass::r32)}, {.value = static_cast<std::int32_t>(value)}});
  }
  return make("mov r64, i64",
              {{reg.as(RegisterClass::r64)}, {.value = static_cast<std::int64_t>(value)}});
}

void PlanBuilder::initialise(Register reg, const Pattern& value) {
  switch (file_of(reg.kind)) {
    case RegisterFile::gpr:
      plan_.setup.push_back(
          load_integer(reg, reg.kind == RegisterClass::r8h ? value[0] << 8U : value[0]));
      break;
    case RegisterFile::vector:
      plan_.setup.push_back(make_vector(
          "movaps", fmt::format("{}, m{}", name_of(vector_class_), bits_of_vector(vector_class_)),
          {{reg.as(vector_class_)}, {.value = constant_line(value)}}));
      break;
    case RegisterFile::mmx:
      plan_.setup.push_back(make("movq mm, m64", {{reg}, {.value = constant_line(value)}}));
      break;
    case RegisterFile::mask:
      plan_.setup.push_back(make_mask("kxnor", {{reg}, {{reg.kind, 0}}, {{reg.kind, 0}}}));
      break;
    default:
      break;
  }
}

Register PlanBuilder::constant(RegisterClass kind, const Pattern& value, int copy,
                               bool beside_high_byte) {
  const std::span<const std::uint8_t> allowed = candidates(kind, beside_high_byte);
  for (const Constant& known : constants_) {
    const bool same_bits = file_of(known.reg.kind) == file_of(kind) &&
                           (known.reg.kind == RegisterClass::r8h) == (kind == RegisterClass::r8h);
    if (same_bits && known.value == value && known.copy == copy &&
        std::ranges::count(allowed, known.reg.index) != 0) {
      return known.reg.as(kind);
    }
  }
  const Register reg = take(kind, beside_high_byte);
  initialise(reg, value);
  constants_.push_back({reg, value, copy});
  return reg;
}

void PlanBuilder::reset(Register reg, const Pattern& value) {
  switch (file_of(reg.kind)) {
    case RegisterFile::gpr:
      add(load_integer(reg, reg.kind == RegisterClass::r8h ? value[0] << 8U : value[0]));
      break;
    case RegisterFile::vector:
      add(make_vector("movaps", fmt::format("{0}, {0}", name_of(vector_class_)),
                      {{reg.as(vector_class_)}, {constant(vector_class_, value)}}));
      break;
    case RegisterFile::mmx:
      add(make("movq mm, mm", {{reg}, {constant(reg.kind, value)}}));
      break;
    case RegisterFile::mask:
      add(make_mask("kxnor", {{reg}, {{reg.kind, 0}}, {{reg.kind, 0}}}));
      break;
    default:
      break;
  }
}

void PlanBuilder::zero(Register reg) {
  const Register low = reg.as(RegisterClass::r32);
  add(make("xor r32, r32", {{low}, {low}}));
}

void PlanBuilder::reset_flags() {
  if (!flag_scratch_.exists()) {
    flag_scratch_ = is_free(rax) ? rax : take(RegisterClass::r64);
    reserve(flag_scratch_);
  }
  zero(flag_scratch_);
}

std::uint32_t PlanBuilder::place(const Operand& operand, const Pattern& value, bool joins_stores) {
  if (operand.fixed == rsp) {
    if (operand.read) plan_.memory.push_back({layout::stack, layout::stack_reach, value});
    return layout::stack;
  }
  if (joins_stores && store_region_ != 0) return store_region_;
  const std::uint32_t address = layout::regions + regions_used_++ * layout::region_bytes +
                                (operand.written ? layout::window_bytes : 0);
  if (joins_stores) store_region_ = address;
  // A saved processor state needs a clean header.
  const bool is_state_image = operand.bits > 512;
  plan_.memory.push_back({address, layout::window_bytes, is_state_image ? Pattern{} : value});
  return address;
}

void PlanBuilder::prepare(const Instruction& instance) {
  const std::string_view preparation = quirk_of(*instance.form).prepare;
  if (!preparation.empty()) plan_.setup.push_back(make(preparation, {instance.arguments[0]}));
}

Instruction PlanBuilder::make(std::string_view form_name,
                              std::initializer_list<Argument> arguments) const {
  const Form& form = form_named(form_name);
  if (const auto missing = target_->missing_for(form.isa_set)) {
    throw Error(ExitStatus::unsupported,
                fmt::format("its helper {} needs {}", form.name, *missing));
  }
  return instance_of(form, arguments);
}

Instruction PlanBuilder::make_vector(std::string_view mnemonics, std::string_view operands,
                                     std::initializer_list<Argument> arguments) const {
  for (const auto piece : std::views::split(mnemonics, '|')) {
    const std::string_view mnemonic(piece.begin(), piece.end());
    const Form* form = find_form(fmt::format("{}{} {}", uses_vex_ ? "v" : "", mnemonic, operands));
    if (form != nullptr && target_->supports(form->isa_set)) return instance_of(*form, arguments);
  }
  throw Error(ExitStatus::unsupported, fmt::format("no helper {} {}", mnemonics, operands));
}

Instruction PlanBuilder::make_vector_binary(std::string_view mnemonics, Register destination,
                                            Register source) const {
  const Argument into{destination.as(vector_class_)};
  const Argument from{source.as(vector_class_)};
  if (!uses_vex_) return make_vector(mnemonics, "xmm, xmm", {into, from});
  return make_vector(mnemonics, fmt::format("{0}, {0}, {0}", name_of(vector_class_)),
                     {into, into, from});
}

Instruction PlanBuilder::make_mask(std::string_view stem,
                                   std::initializer_list<Argument> arguments) const {
  const char lanes = target_->supports("AVX512BW_KOP") ? 'q' : 'w';
  return make(fmt::format("{}{} {}", stem, lanes, arguments.size() == 2 ? "k, k" : "k, k, k"),
              arguments);
}

}  // namespace uopscope

#include "instr_db/form_description.h"

#include <algorithm>

namespace uopscope {
namespace {

// In the order of Prefix and of Masking.
constexpr auto prefix_words =
    std::to_array<std::string_view>({"", "lock ", "rep ", "repe ", "repne "});
constexpr auto mask_decorations = std::to_array<std::string_view>({"", "{k}", "{k}{z}"});

void describe_access(Operand& operand, const ZydisDecodedOperand& decoded) {
  const bool keeps_old_value =
      operand.is_register() && (decoded.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0;
  operand.read = (decoded.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 || keeps_old_value;
  operand.written = (decoded.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  operand.element = element_of(decoded);
  if (operand.is_register() || operand.is_memory()) operand.bits = decoded.size;
}

void add_implicit_operand(Form& form, const ZydisDecodedOperand& decoded) {
  Operand operand{.implicit = true};
  if (decoded.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    operand.fixed = from_zydis(decoded.reg.value);
    operand.register_class = operand.fixed.kind;
    if (operand.file() == RegisterFile::other) return;
    operand.name = name_of(operand.fixed);
  } else if (decoded.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    operand.kind = OperandKind::memory;
    operand.fixed = from_zydis(decoded.mem.base);
    operand.name = "[" + std::string(name_of(operand.fixed)) + "]";
  } else {
    return;
  }
  operand.spelling = operand.name;
  describe_access(operand, decoded);
  // Zydis lists some registers twice, once as read and once as written.
  const auto twin = std::ranges::find(form.operands, operand.name, &Operand::name);
  if (twin == form.operands.end()) {
    form.operands.push_back(std::move(operand));
  } else {
    twin->read = twin->read || operand.read;
    twin->written = twin->written || operand.written;
  }
}

void describe_flags(Form& form, const ZydisDecoding& decoding) {
  const ZydisAccessedFlags* flags = decoding.instruction.cpu_flags;
  if (flags == nullptr) return;
  const auto arithmetic = [](ZydisAccessedFlagsMask mask) {
    return static_cast<FlagSet>(mask & arithmetic_flags);
  };
  form.flags_read = arithmetic(flags->tested);
  form.flags_computed = arithmetic(flags->modified);
  form.flags_written = arithmetic(flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
  // A shift by cl leaves the flags alone when cl is 0, so their old value is an input.
  const bool conditional = std::ranges::any_of(decoding.operands(), [](const auto& decoded) {
    return decoded.type == ZYDIS_OPERAND_TYPE_REGISTER &&
           decoded.reg.value == ZYDIS_REGISTER_RFLAGS &&
           (decoded.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0;
  });
  if (conditional) form.flags_read |= form.flags_computed;
}

// Where Zydis 4.0 disagrees with the vendors' manuals.
constexpr auto destination_is_also_read =
    std::to_array<std::string_view>({"bsf", "bsr", "extrq", "insertq", "xlat"});
constexpr auto also_privileged = std::to_array<std::string_view>(
    {"clgi", "cli", "getsec", "lgdt", "rsm", "sti", "stgi", "vmmcall", "vmcall"});

void add_implicit_register(Form& form, Register reg, bool written) {
  const std::string name(name_of(reg));
  if (std::ranges::find(form.operands, name, &Operand::name) != form.operands.end()) return;
  form.operands.push_back({.name = name,
                           .spelling = name,
                           .register_class = reg.kind,
                           .fixed = reg,
                           .bits = 64,
                           .read = true,
                           .written = written,
                           .implicit = true});
}

void correct_description(Form& form) {
  const auto listed = [&](const auto& list) {
    return std::ranges::count(list, form.mnemonic) != 0;
  };
  form.privileged = form.privileged || listed(also_privileged);
  if (listed(destination_is_also_read)) {
    std::ranges::find(form.operands, true, &Operand::written)->read = true;
  }
  if (form.mnemonic == "blsi") form.flags_computed |= carry_flag;
  if (form.mnemonic == "clzero") add_implicit_register(form, rax, false);
  // Zydis leaves out that cmps, scas, ins and outs advance their pointers.
  for (std::size_t i = 0; form.category.ends_with("STRINGOP") && i < form.operands.size(); ++i) {
    if (form.operands[i].is_memory()) add_implicit_register(form, form.operands[i].fixed, true);
  }
}

std::string_view encoding_word(const Form& form, const std::vector<Form>& siblings) {
  const auto has_sibling = [&](auto predicate) { return std::ranges::any_of(siblings, predicate); };
  // Assemblers choose the older encoding, which for VNNI is EVEX.
  if (form.extension == "AVX_VNNI") return "{vex} ";
  const bool evex_is_evident =
      form.masking != Masking::none || std::ranges::any_of(form.operands, [](const Operand& o) {
        return o.register_class == RegisterClass::zmm;
      });
  // AVX-IFMA and AVX-NE-CONVERT, which Zydis 4.0 lacks, gave these two kinds a VEX encoding.
  const bool has_vex_twin = form.mnemonic.starts_with("vpmadd52") ||
                            form.mnemonic == "vcvtneps2bf16" ||
                            has_sibling([](const Form& f) { return f.encoding == Encoding::vex; });
  return form.encoding == Encoding::evex && !evex_is_evident && has_vex_twin ? "{evex} " : "";
}

}  // namespace

void describe_form(Form& form, const ZydisDecoding& decoding, const OperandMatch& match) {
  const ZydisDecodedInstruction& decoded = decoding.instruction;
  form.extension = ZydisISAExtGetString(decoded.meta.isa_ext);
  form.isa_set = ZydisISASetGetString(decoded.meta.isa_set);
  form.category = ZydisCategoryGetString(decoded.meta.category);
  form.privileged = (decoded.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) != 0;
  int position = 0;
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    Operand& operand = form.operands[i];
    if (!operand.is_write_mask()) operand.name = "op" + std::to_string(++position);
    describe_access(operand, *match.at(i));
    // Zydis gives a prefetch one byte; published tables name the whole line.
    if (form.mnemonic.starts_with("prefetch")) operand.spelling = "m512";
  }
  for (const auto& hidden : decoding.operands().subspan(decoded.operand_count_visible)) {
    add_implicit_operand(form, hidden);
  }
  describe_flags(form, decoding);
  correct_description(form);
}

void name_forms(std::vector<Form>& forms) {
  for (Form& form : forms) {
    form.name = encoding_word(form, forms);
    form.name += prefix_words.at(static_cast<std::size_t>(form.prefix));
    form.name += form.mnemonic;
    for (const Operand& operand : form.operands) {
      if (operand.implicit || operand.is_write_mask()) continue;
      const bool first = &operand == form.operands.data();
      form.name += first ? " " : ", ";
      form.name += operand.spelling;
      if (first) form.name += mask_decorations.at(static_cast<std::size_t>(form.masking));
    }
  }
}

}  // namespace uopscope

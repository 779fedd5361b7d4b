#include "instr_db/form_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "instr_db/form_description.h"
#include "instr_db/form_sources.h"
#include "instr_db/zydis_bridge.h"

namespace uopscope {
namespace {

constexpr auto fixed_operand_registers = std::to_array<Register>(
    {rcx.as(RegisterClass::r8), rax.as(RegisterClass::r8), rax.as(RegisterClass::r16),
     rax.as(RegisterClass::r32), rdx.as(RegisterClass::r16), Register{RegisterClass::st, 0}});

struct BroadcastShape {
  int copies;
  ZydisBroadcastMode mode;
};

constexpr auto broadcast_shapes =
    std::to_array<BroadcastShape>({{2, ZYDIS_BROADCAST_MODE_1_TO_2},
                                   {4, ZYDIS_BROADCAST_MODE_1_TO_4},
                                   {8, ZYDIS_BROADCAST_MODE_1_TO_8},
                                   {16, ZYDIS_BROADCAST_MODE_1_TO_16},
                                   {32, ZYDIS_BROADCAST_MODE_1_TO_32}});

std::uint16_t first_number_in(std::string_view spelling) {
  spelling.remove_prefix(std::min(spelling.find_first_of("0123456789"), spelling.size()));
  std::uint16_t number = 0;
  std::from_chars(spelling.begin(), spelling.end(), number);
  return number;
}

AddressShape address_shape_spelt(std::string_view spelling) {
  const auto has = [&](std::string_view part) { return spelling.find(part) != std::string::npos; };
  return {.base = has("b"),
          .rip_relative = has("rip"),
          .index = has("i") && !has("rip") ? RegisterClass::r64 : RegisterClass::none,
          .scaled = has("*s"),
          .displacement_bits = static_cast<std::uint8_t>(first_number_in(spelling))};
}

Operand operand_spelt(std::string_view spelling) {
  Operand operand{.spelling = std::string(spelling),
                  .register_class = register_class_named(spelling),
                  .bits = first_number_in(spelling)};
  if (operand.register_class != RegisterClass::none) return operand;
  if (spelling == "1") {
    operand.kind = OperandKind::immediate;
    operand.bits = 0;
  } else if (spelling.starts_with('i')) {
    operand.kind = OperandKind::immediate;
  } else if (spelling.starts_with("rel")) {
    operand.kind = OperandKind::relative;
  } else if (spelling.starts_with('[')) {
    operand.kind = OperandKind::address;
    operand.address = address_shape_spelt(spelling);
  } else if (spelling.starts_with("vm")) {
    operand.kind = OperandKind::memory;
    operand.address.index = register_class_named(std::string{spelling.back(), 'm', 'm'});
  } else if (spelling.starts_with('m')) {
    operand.kind = OperandKind::memory;
  } else {
    operand.fixed = *std::ranges::find(fixed_operand_registers, spelling,
                                       [](Register reg) { return name_of(reg); });
    operand.register_class = operand.fixed.kind;
  }
  return operand;
}

class FormSearch {
 public:
  explicit FormSearch(std::string_view mnemonic) : mnemonic_(mnemonic) {}

  void try_operands(Form draft) {
    const auto vector_index = std::ranges::find_if(draft.operands, [](const Operand& operand) {
      return file_of(operand.address.index) == RegisterFile::vector;
    });
    if (vector_index == draft.operands.end()) {
      try_encodings(draft);
      return;
    }
    // The spelling gives the width of a gather's indices, and the encoder wants that of its data.
    for (const std::uint16_t bits : std::to_array<std::uint16_t>({32, 64})) {
      vector_index->bits = bits;
      try_encodings(draft);
    }
  }

  [[nodiscard]] std::vector<Form> finish() && { return std::move(forms_); }

 private:
  void try_encodings(Form& draft) {
    if (mnemonic_ == "clzero") draft.recipe.unshown = rax;
    if (mnemonic_ == "nop" && draft.operands.size() == 1) {
      draft.recipe.unshown =
          rax.as(register_class_named(fmt::format("r{}", draft.operands[0].bits)));
    }
    draft.encoding = Encoding::legacy;
    if (const auto attributes = try_form(draft)) {
      try_prefixes(draft, *attributes);
      return;
    }
    for (const Encoding encoding : {Encoding::vex, Encoding::xop, Encoding::amd3dnow}) {
      draft.encoding = encoding;
      if (try_form(draft) || try_register_in_immediate(draft)) break;
    }
    if (mnemonic_.starts_with('v') && !draft.operands.empty()) try_evex(draft);
  }

  void try_prefixes(Form draft, ZydisInstructionAttributes attributes) {
    constexpr auto accepted = std::to_array<std::pair<ZydisInstructionAttributes, Prefix>>(
        {{ZYDIS_ATTRIB_ACCEPTS_LOCK, Prefix::lock},
         {ZYDIS_ATTRIB_ACCEPTS_REP, Prefix::rep},
         {ZYDIS_ATTRIB_ACCEPTS_REPE, Prefix::repe},
         {ZYDIS_ATTRIB_ACCEPTS_REPNE, Prefix::repne}});
    for (const auto& [attribute, prefix] : accepted) {
      draft.prefix = prefix;
      // Before an instruction that compares nothing, repne is reserved.
      const bool reserved = prefix == Prefix::repne && (attributes & ZYDIS_ATTRIB_ACCEPTS_REP) != 0;
      if ((attributes & attribute) != 0 && !reserved) try_form(draft);
    }
  }

  bool try_register_in_immediate(Form& draft) {
    bool found = false;
    for (const std::int8_t position : std::to_array<std::int8_t>({3, 2})) {
      draft.recipe.register_in_immediate = position;
      found = found || (draft.operands.size() >= 4 && try_form(draft));
    }
    draft.recipe.register_in_immediate = -1;
    return found;
  }

  void try_evex(Form draft) {
    draft.encoding = Encoding::evex;
    const auto memory = std::ranges::find_if(draft.operands, &Operand::is_memory);
    if (!try_masks(draft) || memory == draft.operands.end()) return;
    const int vector_bits = memory->bits;
    for (const auto& [copies, mode] : broadcast_shapes) {
      const int bits = vector_bits / copies;
      if (bits < 16 || bits > 64) continue;
      memory->bits = static_cast<std::uint16_t>(bits);
      memory->spelling = fmt::format("m{}{{1to{}}}", bits, copies);
      draft.recipe.broadcast = mode;
      try_masks(draft);
    }
  }

  bool try_masks(Form draft) {
    bool found = try_form(draft).has_value();
    draft.recipe.needs_k0 = true;
    found = found || try_form(draft);
    draft.recipe.needs_k0 = false;
    draft.operands.insert(draft.operands.begin() + 1,
                          {.name = "mask", .spelling = "k", .register_class = RegisterClass::k});
    draft.masking = Masking::merge;
    if (!try_form(draft)) return found;
    draft.masking = Masking::zero;
    try_form(draft);
    return true;
  }

  // Keeps the draft if an example of it survives encoding and decoding.
  std::optional<ZydisInstructionAttributes> try_form(const Form& draft) {
    code_.clear();
    if (!zydis_encode(example_of(draft), code_) || !zydis_decode(code_, decoding_)) return {};
    const std::optional<OperandMatch> match = match_operands(draft, decoding_);
    if (!match) return {};
    describe_form(forms_.emplace_back(draft), decoding_, *match);
    return decoding_.instruction.attributes;
  }

  std::string_view mnemonic_;
  std::vector<Form> forms_;
  Bytes code_;
  ZydisDecoding decoding_{};
};

}  // namespace

std::vector<Form> build_forms(std::string_view mnemonic, std::uint16_t zydis_mnemonic) {
  Form blank{.mnemonic = std::string(mnemonic), .recipe = {.mnemonic = zydis_mnemonic}};
  for (const SizedMnemonic& sized : sized_mnemonics()) {
    if (sized.name != mnemonic) continue;
    // ZydisOperandSizeHint numbers 8, 16, 32 and 64 bits from 1.
    const auto bytes = static_cast<unsigned>(sized.operand_bits / 8);
    blank.recipe.operand_size_hint = static_cast<std::uint8_t>(std::bit_width(bytes));
  }
  FormSearch search(mnemonic);
  const char* base_name = ZydisMnemonicGetString(static_cast<ZydisMnemonic>(zydis_mnemonic));
  for (const OperandList& spellings : candidate_operands(base_name)) {
    Form draft = blank;
    for (const std::string_view spelling : spellings) {
      draft.operands.push_back(operand_spelt(spelling));
    }
    search.try_operands(std::move(draft));
  }
  std::vector<Form> forms = std::move(search).finish();
  name_forms(forms);
  return forms;
}

}  // namespace uopscope

#include "instr_db/form_sources.h"

#include <asmjit/x86.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "support/text.h"

namespace uopscope {
namespace {

namespace asmjit_db = asmjit::x86::InstDB;
using asmjit_db::OpFlags;

struct SignatureSpelling {
  OpFlags flag;
  std::string_view spellings;
};

// asmjit describes the values that an immediate takes, not its width, so every width is tried.
constexpr auto signature_spellings = std::to_array<SignatureSpelling>({
    {OpFlags::kRegGpbLo, "r8"},        {OpFlags::kRegGpbHi, "r8h"},
    {OpFlags::kRegGpw, "r16"},         {OpFlags::kRegGpd, "r32"},
    {OpFlags::kRegGpq, "r64"},         {OpFlags::kRegXmm, "xmm"},
    {OpFlags::kRegYmm, "ymm"},         {OpFlags::kRegZmm, "zmm"},
    {OpFlags::kRegMm, "mm"},           {OpFlags::kRegKReg, "k"},
    {OpFlags::kRegSReg, "sreg"},       {OpFlags::kRegCReg, "creg"},
    {OpFlags::kRegDReg, "dreg"},       {OpFlags::kRegBnd, "bnd"},
    {OpFlags::kRegTmm, "tmm"},         {OpFlags::kMem8, "m8"},
    {OpFlags::kMem16, "m16"},          {OpFlags::kMem32, "m32"},
    {OpFlags::kMem64, "m64"},          {OpFlags::kMem80, "m80"},
    {OpFlags::kMem128, "m128"},        {OpFlags::kMem256, "m256"},
    {OpFlags::kMem512, "m512"},        {OpFlags::kVm32x, "vm32x"},
    {OpFlags::kVm32y, "vm32y"},        {OpFlags::kVm32z, "vm32z"},
    {OpFlags::kVm64x, "vm64x"},        {OpFlags::kVm64y, "vm64y"},
    {OpFlags::kVm64z, "vm64z"},        {OpFlags::kImmMask, "1|i8|i16|i32|i64"},
    {OpFlags::kRelMask, "rel8|rel32"},
});

constexpr std::string_view any_memory = "m8|m16|m32|m64|m80|m128|m224|m512|m864|m4096|m4608";
constexpr std::string_view any_fixed_register = "cl|al|ax|eax|dx";

// asmjit leaves st0 out of some x87 signatures where Zydis shows it, so every shape is tried.
constexpr auto x87_shapes = std::to_array<std::string_view>({"st", "st0,st", "st,st0"});

struct WrittenForms {
  std::string_view mnemonics;
  std::string_view operands;
};

// Commas separate operands, and bars separate alternatives.
constexpr auto added_forms = std::to_array<WrittenForms>({
    {"lea",
     "r16|r32|r64,[b]|[b+d8]|[b+d32]|[b+i]|[b+i+d8]|[b+i+d32]|[b+i*s]|[b+i*s+d8]|[b+i*s+d32]|"
     "[d32]|[i+d32]|[i*s+d32]|[rip+d32]"},
    {"vpermq|vpermpd", "ymm|zmm,m256|m512,i8"},
    {"rdpid|umonitor|senduipi", "r64"},
    {"jrcxz", "rel8"},
    {"xbegin", "rel32"},
    {"movdir64b|enqcmd|enqcmds", "r64,m512"},
    {"vp2intersectd|vp2intersectq", "k,xmm|ymm|zmm,xmm|ymm|zmm|m128|m256|m512"},
    {"v4fmaddps|v4fmaddss|v4fnmaddps|v4fnmaddss|vp4dpwssd|vp4dpwssds", "xmm|zmm,xmm|zmm,m128"},
    {"lar|lsl", "r16|r32|r64,r16|r32|r64|m16"},
    {"mov", "creg|dreg,r64"},
});

// Encodings that decode but whose effect is undefined, or that repeat a form under another name.
constexpr auto unwanted_forms = std::to_array<WrittenForms>({
    {"bswap", "r16"},
    {"lea", "r16|r32|r64,m64"},
    {"movsxd", "r16|r32,r16|r32|m16|m32"},
    {"nop", "r16|r32|r64|m16|m32|m64,r16|r32|r64"},
});

constexpr auto sized_mnemonic_table = std::to_array<SizedMnemonic>({
    {"pcmpestriq", "pcmpestri", 64},
    {"pcmpestrmq", "pcmpestrm", 64},
    {"popfw", "popf", 16},
    {"pushfw", "pushf", 16},
    {"vpcmpestriq", "vpcmpestri", 64},
    {"vpcmpestrmq", "vpcmpestrm", 64},
});

void add_combinations(const std::vector<OperandList>& choices, std::vector<OperandList>& lists,
                      OperandList chosen = {}) {
  if (chosen.size() == choices.size()) {
    if (std::ranges::find(lists, chosen) == lists.end()) lists.push_back(std::move(chosen));
    return;
  }
  for (const std::string_view choice : choices[chosen.size()]) {
    chosen.push_back(choice);
    add_combinations(choices, lists, chosen);
    chosen.pop_back();
  }
}

void add_written_row(std::string_view row, std::vector<OperandList>& lists) {
  std::vector<OperandList> choices;
  for (const std::string_view operand : split(row, ',')) choices.push_back(split(operand, '|'));
  add_combinations(choices, lists);
}

void add_rows_for(std::string_view mnemonic, std::span<const WrittenForms> rows,
                  std::vector<OperandList>& lists) {
  for (const auto& [mnemonics, operands] : rows) {
    const OperandList names = split(mnemonics, '|');
    if (std::ranges::find(names, mnemonic) != names.end()) add_written_row(operands, lists);
  }
}

OperandList spellings_of(const asmjit_db::OpSignature& operand) {
  OperandList spellings;
  const auto add = [&](std::string_view alternatives) {
    std::ranges::copy(split(alternatives, '|'), std::back_inserter(spellings));
  };
  if (operand.regMask() != 0) add(any_fixed_register);
  if ((operand.flags() & OpFlags::kMemMask) == OpFlags::kMemUnspecified && !operand.hasVm()) {
    add(any_memory);
  }
  for (const auto& [flag, text] : signature_spellings) {
    const bool is_fixed = operand.regMask() != 0 && asmjit::Support::test(flag, OpFlags::kRegMask);
    if (operand.hasFlag(flag) && !is_fixed) add(text);
  }
  return spellings;
}

void add_asmjit_signatures(std::string_view mnemonic, std::vector<OperandList>& lists) {
  const asmjit::InstId id =
      asmjit::InstAPI::stringToInstId(asmjit::Arch::kX64, mnemonic.data(), mnemonic.size());
  if (id == asmjit::x86::Inst::kIdNone) return;
  const asmjit_db::CommonInfo& info = asmjit_db::infoById(id).commonInfo();
  for (const asmjit_db::InstSignature& signature :
       std::span(info.signatureData(), info.signatureEnd())) {
    if (!signature.supportsMode(asmjit_db::Mode::kX64)) continue;
    std::vector<OperandList> choices;
    for (std::size_t i = 0; i < signature.opCount(); ++i) {
      const asmjit_db::OpSignature& operand = signature.opSignature(i);
      if (!operand.isImplicit()) choices.push_back(spellings_of(operand));
    }
    add_combinations(choices, lists);
  }
}

}  // namespace

std::vector<OperandList> candidate_operands(std::string_view mnemonic) {
  // The empty list finds the string instructions, which asmjit files under other names.
  std::vector<OperandList> lists(1);
  add_asmjit_signatures(mnemonic, lists);
  if (mnemonic.starts_with('f')) {
    for (const std::string_view shape : x87_shapes) add_written_row(shape, lists);
  }
  add_rows_for(mnemonic, added_forms, lists);
  std::vector<OperandList> unwanted;
  add_rows_for(mnemonic, unwanted_forms, unwanted);
  for (const OperandList& list : unwanted) std::erase(lists, list);
  return lists;
}

std::span<const SizedMnemonic> sized_mnemonics() {
  return sized_mnemonic_table;
}

}  // namespace uopscope

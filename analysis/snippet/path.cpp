#include "analysis/snippet/path.h"

#include <algorithm>
#include <array>

namespace uopscope {
namespace {

// For tables that do not say. Every core since Sandy Bridge and Zen knows these.
constexpr auto usual_idioms = std::to_array<std::string_view>(
    {"xor", "sub", "pxor", "xorps", "xorpd", "psubb", "psubw", "psubd", "psubq", "pcmpgtb",
     "pcmpgtw", "pcmpgtd", "pcmpeqb", "pcmpeqw", "pcmpeqd", "pxord", "pxorq"});

bool reads_one_register_twice(const Instruction& instruction) {
  std::vector<Register> inputs;
  for (std::size_t i = 0; i < instruction.form->operands.size(); ++i) {
    const Operand& operand = instruction.form->operands[i];
    if (operand.implicit || !operand.read) continue;
    if (!operand.is_register() || operand.bits < 32) return false;
    inputs.push_back(instruction.arguments.at(i).reg);
  }
  return inputs.size() == 2 && inputs[0] == inputs[1];
}

}  // namespace

const Entry* entry_for(const Instruction& instruction, const FormCosts& costs) {
  if (instruction.form == nullptr) return nullptr;
  const auto entry = costs.find(instruction.form->name);
  return entry == costs.end() ? nullptr : entry->second;
}

const Figures* variant_of(const Entry& entry, std::string_view name) {
  const auto variant = std::ranges::find(entry.variants, name, &Variant::name);
  return variant == entry.variants.end() ? nullptr : &variant->figures;
}

bool is_idiom(const Instruction& instruction, const FormCosts& costs) {
  if (instruction.form == nullptr || !reads_one_register_twice(instruction)) return false;
  const Entry* entry = entry_for(instruction, costs);
  if (const Figures* same = entry != nullptr ? variant_of(*entry, "same register") : nullptr) {
    return std::ranges::any_of(same->latency, &Latency::independent);
  }
  std::string_view mnemonic = instruction.form->mnemonic;
  if (mnemonic.starts_with('v')) mnemonic.remove_prefix(1);
  return std::ranges::count(usual_idioms, mnemonic) > 0;
}

}  // namespace uopscope

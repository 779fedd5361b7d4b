#include "jit/latency_pairs.h"

#include <algorithm>
#include <bit>

#include "jit/bound_form.h"
#include "jit/branch_plan.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

using Part = End::Part;

// Whether helpers can load and store the operand's contents as one value.
bool carries_data(const Form& form, const Operand& operand) {
  if (operand.is_register()) {
    // rsp belongs to the stack engine, and segment and control registers have no helpers.
    return operand.fixed != rsp && operand.file() != RegisterFile::other &&
           (operand.file() != RegisterFile::x87 || uses_x87_stack(form));
  }
  if (!operand.is_memory() || operand.address.index != RegisterClass::none) return false;
  // A repeated string instruction and xlat touch more than one element.
  if (form.prefix >= Prefix::rep || form.mnemonic == "xlat") return false;
  if (operand.written && quirk_of(form).streams_to_memory) return false;
  return operand.element == Element::f80 ||
         (std::has_single_bit(operand.bits) && operand.bits <= 512);
}

std::vector<End> inputs_of(const Form& form) {
  std::vector<End> inputs;
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    const Operand& operand = form.operands[i];
    // As with `cbw`, whose ax adds nothing to its input al.
    const bool repeats_an_input =
        !operand.read && std::ranges::any_of(form.operands, [&](const Operand& other) {
          return other.read && other.is_register() && overlap(other.fixed, operand.fixed);
        });
    if (carries_data(form, operand) && is_true_input(form, {Part::value, i}) && !repeats_an_input) {
      inputs.push_back({Part::value, i});
    }
    if (operand.implicit || (!operand.is_memory() && operand.kind != OperandKind::address))
      continue;
    if (operand.address.base) inputs.push_back({Part::base, i});
    if (operand.is_memory() || operand.address.index != RegisterClass::none) {
      inputs.push_back({Part::index, i});
    }
  }
  if (form.flags_read != 0) inputs.push_back({Part::flags});
  return inputs;
}

std::vector<End> outputs_of(const Form& form) {
  std::vector<End> outputs;
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    const Operand& operand = form.operands[i];
    if (operand.written && carries_data(form, operand)) outputs.push_back({Part::value, i});
  }
  if ((form.flags_computed & ~adjust_flag) != 0) outputs.push_back({Part::flags});
  return outputs;
}

}  // namespace

std::string name_of(const Form& form, const End& end) {
  if (end.part == Part::flags) return "flags";
  const std::string& operand = form.operands[end.operand].name;
  if (end.part == Part::value) return operand;
  return operand + (end.part == Part::base ? ".base" : ".index");
}

bool is_data_in_memory(const Form& form, const End& end) {
  return end.part == Part::value && form.operands[end.operand].is_memory();
}

bool is_true_input(const Form& form, const End& from) {
  if (from.part != Part::value) return true;
  const Operand& operand = form.operands[from.operand];
  return operand.read || depends_on_old_value(form, operand);
}

std::vector<LatencyPair> latency_pairs(const Form& form) {
  // A long NOP's operand is never read.
  if (is_branch(form) || form.mnemonic == "nop") return {};
  const std::vector<End> inputs = inputs_of(form);
  std::vector<LatencyPair> pairs;
  for (const End& to : outputs_of(form)) {
    if (to.part == Part::value && is_chosen_register(form.operands[to.operand]) &&
        !is_true_input(form, to)) {
      pairs.push_back({to, to});
    }
    for (const End& from : inputs) pairs.push_back({from, to});
  }
  return pairs;
}

std::optional<LatencyPair> same_register_pair(const Form& form) {
  if (form.operands.empty() || quirk_of(form).distinct_registers) return std::nullopt;
  const Operand& destination = form.operands[0];
  if (!is_chosen_register(destination) || !destination.written) return std::nullopt;
  std::optional<LatencyPair> pair;
  for (std::size_t i = 1; i < form.operands.size(); ++i) {
    const Operand& operand = form.operands[i];
    if (!is_chosen_register(operand) || operand.file() != destination.file()) continue;
    // ah and al are different registers, and a required value would not survive.
    const bool other_byte = (operand.register_class == RegisterClass::r8h) !=
                            (destination.register_class == RegisterClass::r8h);
    if (other_byte || value_of(form, operand, Values::fast).required) return std::nullopt;
    if (!pair && operand.read && !operand.is_write_mask())
      pair = {{Part::value, i}, {Part::value, 0}};
  }
  return pair;
}

}  // namespace uopscope

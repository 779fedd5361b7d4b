#pragma once

#include <optional>
#include <vector>

#include "jit/operand_values.h"
#include "jit/plan_builder.h"

namespace uopscope {

// One form with its inputs in place: memory filled, fixed registers loaded, and each read-only
// register a constant. A planner then chooses the registers that the form writes.
struct BoundForm {
  Instruction instruction;
  // Parallel to the operands. A register that implicit memory goes through holds its address.
  std::vector<OperandValue> values;
  // Parallel to the operands; 0 for those that are not memory.
  std::vector<std::uint32_t> addresses;

  [[nodiscard]] const Form& form() const { return *instruction.form; }
};

// `unbound` names an operand whose register, base or index the caller will choose itself.
struct UnboundRegister {
  std::size_t operand = 0;
  bool is_index = false;
};

[[nodiscard]] BoundForm bind_inputs(PlanBuilder& builder, const Form& form, Values values,
                                    std::optional<UnboundRegister> unbound = {});

// Whether a planner chooses this operand's register, as opposed to the form or the x87 stack.
[[nodiscard]] bool is_chosen_register(const Operand& operand);

// Whether the old flags may be an input: they are read, or only some of them are replaced.
[[nodiscard]] bool may_depend_on_flags(const Form& form);

// The distance between the addresses of successive instances; 0 if they share one.
[[nodiscard]] std::uint32_t stride_of(const Form& form, const Operand& operand);

}  // namespace uopscope

#pragma once

#include "instr_db/form.h"
#include "jit/plan.h"

namespace uopscope {

struct OperandValue {
  Pattern pattern{};
  // Any other value could fault or change the time, so a kernel must keep this one.
  bool required = false;
};

// What a register, memory or immediate operand holds when the form runs.
[[nodiscard]] OperandValue value_of(const Form& form, const Operand& operand, Values values);

// The offsets in a gather's or scatter's vector index.
[[nodiscard]] Pattern vector_index_value(const Operand& operand);

[[nodiscard]] bool has_slow_values(const Form& form);

// Whether the register's old value may survive the instruction, in whole or in part.
[[nodiscard]] bool depends_on_old_value(const Form& form, const Operand& operand);

// Whether the form works on the x87 stack, and so needs values pushed for it.
[[nodiscard]] bool uses_x87_stack(const Form& form);

}  // namespace uopscope

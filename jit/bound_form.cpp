#include "jit/bound_form.h"

#include <algorithm>
#include <bit>

#include "jit/memory_layout.h"
#include "jit/quirks.h"
#include "jit/x87_stack.h"

namespace uopscope {
namespace {

void place_memory(PlanBuilder& builder, BoundForm& bound) {
  const std::vector<Operand>& operands = bound.form().operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is_memory()) continue;
    bound.addresses[i] =
        builder.place(operands[i], bound.values[i].pattern,
                      operands[i].written && stride_of(bound.form(), operands[i]) != 0);
    if (!operands[i].implicit || operands[i].fixed == rsp) continue;
    builder.initialise(operands[i].fixed, {bound.addresses[i]});
    for (std::size_t j = 0; j < operands.size(); ++j) {
      if (operands[j].is_register() && overlap(operands[j].fixed, operands[i].fixed)) {
        bound.values[j] = {{bound.addresses[i]}, true};
      }
    }
  }
}

}  // namespace

bool is_chosen_register(const Operand& operand) {
  return operand.is_register() && !operand.fixed.exists() && operand.file() != RegisterFile::x87;
}

bool may_depend_on_flags(const Form& form) {
  return form.flags_read != 0 ||
         (form.flags_written != 0 && form.flags_written != arithmetic_flags);
}

std::uint32_t stride_of(const Form& form, const Operand& operand) {
  if (quirk_of(form).flushes_line) return layout::line_bytes;
  // Loads from one address cannot wait for each other, and give the prefetchers nothing to chase.
  // Stores that bypass the cache combine in one line, which keeps the memory system out of it.
  if (!operand.written || quirk_of(form).streams_to_memory) return 0;
  if (!operand.is_memory() || operand.implicit || operand.bits == 224 || operand.bits > 512)
    return 0;
  // A gather's or scatter's elements span several of its own width.
  const bool has_vector_index = operand.address.index != RegisterClass::none;
  return has_vector_index ? layout::line_bytes / 2 : std::bit_ceil(operand.bits / 8U);
}

BoundForm bind_inputs(PlanBuilder& builder, const Form& form, Values values,
                      std::optional<UnboundRegister> unbound) {
  const std::size_t count = form.operands.size();
  BoundForm bound{example_of(form), {}, std::vector<std::uint32_t>(count)};
  for (const Operand& operand : form.operands)
    bound.values.push_back(value_of(form, operand, values));
  place_memory(builder, bound);

  const bool high_byte = has_high_byte_operand(form);
  // Two sources in one register could be an idiom, so each gets its own copy.
  std::array<int, static_cast<std::size_t>(RegisterFile::other) + 1> copies{};
  const auto source = [&](RegisterClass kind, const Pattern& value) {
    return builder.constant(kind, value, copies.at(static_cast<std::size_t>(file_of(kind)))++,
                            high_byte);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const Operand& operand = form.operands[i];
    const OperandValue& value = bound.values[i];
    Argument& argument = bound.instruction.arguments.at(i);
    const bool bind_register = !unbound || unbound->operand != i || unbound->is_index;
    const bool bind_index = !unbound || unbound->operand != i || !unbound->is_index;
    if (operand.kind == OperandKind::immediate) {
      if (value.required && operand.bits != 0)
        argument.value = static_cast<std::int64_t>(value.pattern[0]);
    } else if (operand.register_class == RegisterClass::st) {
      if (!operand.fixed.exists()) argument.reg = st1;
    } else if (operand.is_register() && operand.fixed.exists()) {
      if (operand.fixed != rsp) builder.initialise(operand.fixed, value.pattern);
    } else if (operand.is_register()) {
      if (!operand.written && bind_register)
        argument.reg = source(operand.register_class, value.pattern);
    } else if (operand.kind != OperandKind::relative && !operand.implicit) {
      if (operand.address.base && bind_register) {
        const std::uint32_t base = operand.is_memory() ? bound.addresses[i] : 1;
        argument.reg = source(RegisterClass::r64, {base});
      }
      if (operand.address.index != RegisterClass::none && bind_index) {
        argument.index = source(operand.address.index,
                                operand.is_memory() ? vector_index_value(operand) : Pattern{1});
      }
    }
  }
  builder.prepare({&form, {Argument{.value = count == 0 ? 0 : bound.addresses[0]}}});
  return bound;
}

}  // namespace uopscope

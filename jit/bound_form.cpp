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

class InputBinder {
 public:
  InputBinder(PlanBuilder& builder, BoundForm& bound) : builder_(&builder), bound_(&bound) {}

  void bind_immediate(std::size_t i) {
    const OperandValue& value = bound_->values[i];
    if (value.required) argument(i).value = static_cast<std::int64_t>(value.pattern[0]);
  }

  void bind_register(std::size_t i) {
    const Pattern& value = bound_->values[i].pattern;
    if (operand(i).register_class == RegisterClass::st) {
      if (!operand(i).fixed.exists()) argument(i).reg = st1;
    } else if (operand(i).fixed.exists()) {
      if (operand(i).fixed != rsp) builder_->initialise(operand(i).fixed, value);
    } else if (!operand(i).written) {
      argument(i).reg = source(operand(i).register_class, value);
    }
  }

  void bind_base(std::size_t i) {
    if (!operand(i).address.base) return;
    argument(i).reg =
        source(RegisterClass::r64, {operand(i).is_memory() ? bound_->addresses[i] : 1});
  }

  void bind_index(std::size_t i) {
    const RegisterClass kind = operand(i).address.index;
    if (kind == RegisterClass::none) return;
    argument(i).index =
        source(kind, operand(i).is_memory() ? vector_index_value(operand(i)) : Pattern{1});
  }

 private:
  [[nodiscard]] const Operand& operand(std::size_t i) const { return bound_->form().operands[i]; }
  Argument& argument(std::size_t i) { return bound_->instruction.arguments.at(i); }

  // Two sources in one register could be an idiom, so each gets its own copy.
  Register source(RegisterClass kind, const Pattern& value) {
    const int copy = copies_.at(static_cast<std::size_t>(file_of(kind)))++;
    return builder_->constant(kind, value, copy, has_high_byte_operand(bound_->form()));
  }

  PlanBuilder* builder_;
  BoundForm* bound_;
  std::array<int, static_cast<std::size_t>(RegisterFile::other) + 1> copies_{};
};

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

  InputBinder binder(builder, bound);
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_unbound = unbound && unbound->operand == i;
    const Operand& operand = form.operands[i];
    if (operand.kind == OperandKind::immediate) binder.bind_immediate(i);
    if (operand.is_register() && (!is_unbound || !is_chosen_register(operand)))
      binder.bind_register(i);
    if (operand.implicit || (!operand.is_memory() && operand.kind != OperandKind::address))
      continue;
    if (!is_unbound || unbound->is_index) binder.bind_base(i);
    if (!is_unbound || !unbound->is_index) binder.bind_index(i);
  }
  builder.prepare({&form, {Argument{.value = count == 0 ? 0 : bound.addresses[0]}}});
  return bound;
}

}  // namespace uopscope

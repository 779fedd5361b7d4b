#include "jit/x87_stack.h"

#include <algorithm>

#include "jit/operand_values.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

constexpr Register st0{RegisterClass::st, 0};

int stack_position_of(const Operand& operand) {
  return operand.fixed.exists() ? operand.fixed.index : st1.index;
}

}  // namespace

X87Stack::X87Stack(PlanBuilder& builder, const Form& form, Values values)
    : builder_(&builder), form_(&form), values_(values), resident_{Pattern{}} {
  const bool pushes = x87_stack_effect(form) > 0;
  for (const Operand& operand : form.operands) {
    if (operand.register_class != RegisterClass::st) continue;
    if (operand.read || !pushes) window_ = std::max(window_, stack_position_of(operand) + 1);
    const Pattern value = value_of(form, operand, values).pattern;
    if (std::ranges::count(resident_, value) == 0) resident_.push_back(value);
  }
  for (const Pattern& value : resident_) {
    builder.plan().setup.push_back(
        builder.make("fld m80", {{.value = builder.constant_line(value)}}));
  }
}

Register X87Stack::register_holding(const Pattern& value, int values_above) const {
  const auto from_top =
      std::ranges::find(resident_.rbegin(), resident_.rend(), value) - resident_.rbegin();
  return {RegisterClass::st, static_cast<std::uint8_t>(from_top + values_above)};
}

Instruction X87Stack::load(const Operand& operand) {
  return builder_->make("fld st",
                        {{register_holding(value_of(*form_, operand, values_).pattern, 0)}});
}

void X87Stack::exchange() {
  builder_->add(builder_->make("fxch st", {{st1}}));
  exchanged_ = true;
}

void X87Stack::push_inputs(const Operand* chained) {
  int depth = chained == nullptr ? 0 : 1;
  for (int position = window_ - 1; position >= 0; --position) {
    if (chained != nullptr && position == stack_position_of(*chained)) continue;
    const auto operand = std::ranges::find_if(form_->operands, [&](const Operand& candidate) {
      return candidate.register_class == RegisterClass::st &&
             stack_position_of(candidate) == position;
    });
    // `fld st` reads st1 and has no input in st0, so any value will do there.
    const Pattern value = operand == form_->operands.end()
                              ? resident_.back()
                              : value_of(*form_, *operand, values_).pattern;
    builder_->add(builder_->make("fld st", {{register_holding(value, depth++)}}));
  }
  if (chained != nullptr && window_ == 2 && stack_position_of(*chained) == 0) exchange();
}

void X87Stack::pop_outputs(const Operand* kept) {
  const int effect = x87_stack_effect(*form_);
  const int depth = window_ + effect;
  const int position = kept == nullptr ? depth : stack_position_of(*kept) + std::min(effect, 0);
  for (int i = 0; i < depth; ++i) {
    if (i == position) continue;
    if (i > position) exchange();
    builder_->add(builder_->make("fstp st", {{st0}}));
  }
}

std::array<Instruction, 2> X87Stack::pin(const Operand& operand) {
  const Pattern value = value_of(*form_, operand, values_).pattern;
  return {builder_->make("fmul st0, st", {{st0}, {register_holding(Pattern{}, 1)}}),
          builder_->make("fadd st0, st", {{st0}, {register_holding(value, 1)}})};
}

}  // namespace uopscope

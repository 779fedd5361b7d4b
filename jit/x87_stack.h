#pragma once

#include <optional>

#include "jit/plan_builder.h"

namespace uopscope {

// Runs x87 forms on a stack that ends each instance as it began. Constants lie at the bottom;
// each instance gets fresh copies, and its leftovers are popped. For op2 to op1 of
// `fmul st0, st`, with the chain's value x on top:
//
//   fld st1          1 x      a constant for op1, which puts x where op2 is
//   fmul st0, st1    y x
//   fxch st1         x y
//   fstp st0         y
class X87Stack {
 public:
  X87Stack(PlanBuilder& builder, const Form& form, Values values);

  // Pushes the form's inputs. The operand `chained`, if any, gets the value now on top.
  void push_inputs(const Operand* chained);
  // After the form: pops everything but its result `kept`, if any.
  void pop_outputs(const Operand* kept);

  // Gives the value on top the operand's required value without cutting its chain.
  [[nodiscard]] std::array<Instruction, 2> pin(const Operand& operand);
  // Pushes the operand's value, in set-up or in the body.
  [[nodiscard]] Instruction load(const Operand& operand);

  // Whether the chain's value passed through an fxch, whose cost is unknown.
  [[nodiscard]] bool exchanged() const { return exchanged_; }

 private:
  [[nodiscard]] Register register_holding(const Pattern& value, int values_above) const;
  void exchange();

  PlanBuilder* builder_;
  const Form* form_;
  Values values_;
  std::vector<Pattern> resident_;  // From the bottom up.
  int window_ = 0;                 // How many values the form works on.
  bool exchanged_ = false;
};

// Explicit `st` operands are always this one.
inline constexpr Register st1{RegisterClass::st, 1};

}  // namespace uopscope

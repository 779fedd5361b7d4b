#pragma once

#include <map>
#include <utility>

#include "jit/plan_builder.h"

namespace uopscope {

// Which sort of vector helper to use. Crossing between the two can cost a cycle each way.
enum class Domain : std::uint8_t { integer, floating };

// What the helpers on a chain add to each instance.
struct ChainCost {
  // Helpers whose own latency can be measured and subtracted.
  std::map<const Form*, int> helpers;
  // Moves between register files: each takes at least a cycle, but no chain can time one alone.
  int crossings = 0;
  // Some helper's cost is unknown, so the result is an upper bound.
  bool is_bound = false;
};

// Emits the helpers that carry a value from an instruction's output back to its input. None of
// them reads its own last result, so they form no chain of their own.
class ChainLinks {
 public:
  ChainLinks(PlanBuilder& builder, Domain domain, Element element)
      : builder_(&builder), domain_(domain), element_(element) {}

  // Makes `to` depend on `from`. For the x87 stack, it pops `from` or pushes `to`.
  void move(Register from, Register to);
  // `count` dependent helpers that leave the flags alone.
  void pad(Register reg, int count);
  // Gives the register `value` without cutting its chain.
  void pin(Register reg, const Pattern& value);

  // Makes `to` depend on one of `flags`, and hold `value`.
  void from_flags(FlagSet flags, Register to, const Pattern& value);
  void to_flags(Register from);

  void store(Register from, const Operand& memory, const Argument& address);
  void load(const Operand& memory, const Argument& address, Register to);

  void add_measurable(const Instruction& helper);
  void mark_as_bound() { cost_.is_bound = true; }
  // The cost since the last call.
  [[nodiscard]] ChainCost take_cost() { return std::exchange(cost_, {}); }

 private:
  void move_within_file(Register from, Register to);
  [[nodiscard]] Instruction crossing(Register from, Register to) const;
  [[nodiscard]] Instruction memory_move(Register reg, const Operand& memory,
                                        const Argument& address, bool is_store) const;
  [[nodiscard]] std::string_view vector_helper(std::string_view integer, std::string_view f32,
                                               std::string_view f64) const;

  PlanBuilder* builder_;
  Domain domain_;
  Element element_;
  ChainCost cost_;
};

}  // namespace uopscope

#include "jit/memory/message_plans.h"

#include "jit/memory_layout.h"
#include "jit/plan_builder.h"

namespace uopscope {
namespace {

Register take_shared_lines(PlanBuilder& builder) {
  const Register lines = builder.take(RegisterClass::r64);
  builder.plan().setup.push_back(
      builder.make("mov r64, m64", {{lines}, {.value = layout::cursors}}));
  return lines;
}

Argument message_line(Register lines, int line) {
  return {.reg = lines, .value = std::int64_t{line} * message_line_spacing};
}

}  // namespace

Plan plan_ping_pong(int side, const FeatureSet& target) {
  PlanBuilder builder(target, {});
  const Argument turn = message_line(take_shared_lines(builder), 0);
  const Register other = builder.constant(RegisterClass::r64, {side == 0 ? 1U : 0U});
  // Waiting with a plain load would share the line, and the store would have to fetch it again.
  builder.add(builder.make("mov r32, i32", {{rax.as(RegisterClass::r32)}, {.value = side}}));
  builder.add(builder.make("lock cmpxchg m64, r64", {turn, {other}}));
  builder.add(builder.make("jnz rel8", {{.value = 0}}));
  Bytes body;
  for (const Instruction& instruction : builder.plan().body) {
    encode(instruction, body);
  }
  builder.plan().body.back().arguments[0].value = -std::ssize(body);
  return std::move(builder.plan());
}

Plan plan_sender(int line, const FeatureSet& target) {
  PlanBuilder builder(target, {});
  const Argument mailbox = message_line(take_shared_lines(builder), line);
  builder.add(builder.make("mov r64, r64", {{rax}, {loop_counter}}));
  builder.add(builder.make("xchg m64, r64", {mailbox, {rax}}));
  return std::move(builder.plan());
}

Plan plan_receiver(int lines, const FeatureSet& target) {
  PlanBuilder builder(target, {});
  const Register shared = take_shared_lines(builder);
  for (int line = 0; line < lines; ++line) {
    builder.add(builder.make("mov r64, m64", {{rax}, message_line(shared, line)}));
  }
  return std::move(builder.plan());
}

}  // namespace uopscope

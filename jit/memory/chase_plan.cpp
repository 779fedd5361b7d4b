#include "jit/memory/chase_plan.h"

#include "instr_db/catalogue.h"
#include "jit/memory_layout.h"
#include "jit/plan_builder.h"

namespace uopscope {

Plan plan_chase(const WorkingSet& working_set, const FeatureSet& target) {
  // Reading the clock overwrites rax and rdx before clean-up could save a cursor from them.
  PlanBuilder builder(target, std::array{&form_named("rdtsc")});
  Plan& plan = builder.plan();
  plan.working_set = working_set;
  plan.instances = static_cast<int>(working_set.chains);
  for (std::uint32_t chain = 0; chain < working_set.chains; ++chain) {
    const Argument cursor{.value = layout::cursors + chain * 8};
    const bool has_register = builder.free_count(RegisterClass::r64) > 0;
    const Register pointer = has_register ? builder.take(RegisterClass::r64) : rax;
    (has_register ? plan.setup : plan.body)
        .push_back(builder.make("mov r64, m64", {{pointer}, cursor}));
    // Any word of a line leads on, and loads from different words avoid L1's bank conflicts.
    const std::uint32_t word =
        working_set.nodes == ChaseNodes::lines ? chain * 8 % layout::line_bytes : 0;
    builder.add(builder.make("mov r64, m64", {{pointer}, {.reg = pointer, .value = word}}));
    (has_register ? plan.cleanup : plan.body)
        .push_back(builder.make("mov m64, r64", {cursor, {pointer}}));
    plan.includes_helpers = !has_register;
  }
  return std::move(plan);
}

}  // namespace uopscope

#include "jit/memory/access_plans.h"

#include "instr_db/catalogue.h"
#include "jit/plan_builder.h"

namespace uopscope {

Plan plan_forwarding(const ForwardingCase& forwarding, const FeatureSet& target) {
  PlanBuilder builder(target, {});
  const RegisterClass stored = form_named(forwarding.store).operands[1].register_class;
  const RegisterClass loaded = form_named(forwarding.load).operands[0].register_class;
  const Register line = builder.constant(RegisterClass::r64, {layout::regions});
  const Register data = builder.take(stored);
  builder.add(
      builder.make(forwarding.store, {{.reg = line, .value = forwarding.store_offset}, {data}}));
  builder.add(builder.make(forwarding.load,
                           {{data.as(loaded)}, {.reg = line, .value = forwarding.load_offset}}));
  return std::move(builder.plan());
}

Plan plan_crossing(const Boundary& boundary, CrossingAccess access, const FeatureSet& target) {
  PlanBuilder builder(target, {});
  const std::uint32_t address = layout::regions + boundary.offset;
  // The word points at itself.
  builder.plan().memory.push_back({address, 8, {address}});
  const Register pointer = builder.constant(RegisterClass::r64, {address});
  if (access == CrossingAccess::store) {
    builder.add(builder.make("mov m64, r64", {{pointer}, {pointer}}));
  } else {
    const Register into = access == CrossingAccess::load ? builder.take(pointer.kind) : pointer;
    builder.add(builder.make("mov r64, m64", {{into}, {pointer}}));
  }
  return std::move(builder.plan());
}

}  // namespace uopscope

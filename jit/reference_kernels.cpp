#include "jit/reference_kernels.h"

#include "instr_db/catalogue.h"
#include "jit/plan_builder.h"
#include "jit/stream_plan.h"

namespace uopscope {
namespace {

// Both operands are registers: Golden Cove folds the addition of a small constant away.
Kernel emit_clock(std::string_view form, const FeatureSet& target) {
  constexpr int links = 100;
  PlanBuilder builder(target, {});
  const Register step = builder.constant(RegisterClass::r64, {0x1234'5678'9abc'def1});
  builder.add(builder.make(form, {{builder.take(RegisterClass::r64)}, {step}}));
  return emit_loop(std::move(builder.plan()), links);
}

Kernel emit_probe(const FeatureSet& target) {
  // With the loop's fused branch, a whole number of groups at widths 4, 5, 6 and 8.
  constexpr int nops = 239;
  PlanBuilder builder(target, {});
  // Four bytes each: Intel's uop cache cannot hold a line of one-byte NOPs.
  builder.add(builder.make("nop m32", {{.reg = rax, .value = 1}}));
  return emit_loop(std::move(builder.plan()), nops);
}

Kernel emit_heater(const FeatureSet& target) {
  constexpr int instances = 150;
  const Form& form =
      form_named(target.supports("FMA") ? "vfmadd231ps ymm, ymm, m256" : "mulps xmm, m128");
  return emit_loop(plan_stream(form, target), instances);
}

}  // namespace

ReferenceKernels emit_reference_kernels(const FeatureSet& target) {
  return {{emit_clock("add r64, r64", target), emit_clock("xor r64, r64", target)},
          emit_probe(target),
          emit_heater(target)};
}

}  // namespace uopscope

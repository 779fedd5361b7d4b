#include "jit/memory/bandwidth_plan.h"

#include <fmt/format.h>

#include "instr_db/catalogue.h"
#include "jit/memory_layout.h"
#include "jit/plan_builder.h"

namespace uopscope {
namespace {

// Not zeros: some cores do not write back a line that was zero and still is.
constexpr Pattern streamed_data{0x0123'4567'89ab'cdef, 0x1357'9bdf'0246'8ace};

RegisterClass widest_vector_class(const FeatureSet& target) {
  if (target.supports("AVX512F_512")) {
    return RegisterClass::zmm;
  }
  return target.supports("AVX") ? RegisterClass::ymm : RegisterClass::xmm;
}

// An offset that moves on by a block, wraps at `span`, and carries on from one run to the next.
Register add_wrapping_offset(PlanBuilder& builder, std::uint64_t span) {
  const Argument cursor{.value = layout::cursors + (layout::max_cursors - 1) * 8};
  const Register offset = builder.take(RegisterClass::r64);
  builder.plan().setup.push_back(builder.make("mov r64, m64", {{offset}, cursor}));
  builder.plan().cleanup.push_back(builder.make("mov m64, r64", {cursor, {offset}}));
  builder.add(builder.make("add r64, i32", {{offset}, {.value = stream_block_bytes}}));
  builder.add(builder.make("cmp r64, r64", {{offset}, {builder.constant(offset.kind, {span})}}));
  builder.add(builder.make("cmovnb r64, r64", {{offset}, {builder.constant(offset.kind, {0})}}));
  return offset;
}

// Without an index register, which would keep Intel's stores off their own address port.
Register add_stream_pointer(PlanBuilder& builder, std::uint64_t start, Register offset) {
  const Register pointer = builder.take(RegisterClass::r64);
  builder.add(builder.make("mov r64, r64", {{pointer}, {builder.constant(offset.kind, {start})}}));
  builder.add(builder.make("add r64, r64", {{pointer}, {offset}}));
  return pointer;
}

}  // namespace

int widest_vector_bytes(const FeatureSet& target) {
  return 16 << (static_cast<int>(widest_vector_class(target)) -
                static_cast<int>(RegisterClass::xmm));
}

Plan plan_bandwidth(const StreamAccess& access, std::uint64_t bytes, const FeatureSet& target) {
  const RegisterClass kind = widest_vector_class(target);
  const int width = widest_vector_bytes(target);
  const std::string_view move = kind == RegisterClass::xmm ? "movaps" : "vmovaps";
  const std::string load = fmt::format("{} {}, m{}", move, name_of(kind), 8 * width);
  const std::string store = fmt::format("{} m{}, {}", move, 8 * width, name_of(kind));
  // The clock's registers would not reach clean-up.
  PlanBuilder builder(target, std::array{&form_named(load), &form_named("rdtsc")});
  builder.plan().working_set = {.bytes = bytes, .pattern = streamed_data};

  const std::uint64_t span = access.loads && access.stores ? bytes / 2 : bytes;
  const Register data = builder.constant(kind, streamed_data);
  const Register offset = add_wrapping_offset(builder, span);
  const Register from = add_stream_pointer(builder, layout::working_set, offset);
  const Register to =
      span == bytes ? from : add_stream_pointer(builder, layout::working_set + span, offset);
  for (std::int64_t at = 0; at < stream_block_bytes; at += width) {
    if (access.loads) {
      builder.add(builder.make(load, {{data}, {.reg = from, .value = at}}));
    }
    if (access.stores) {
      builder.add(builder.make(store, {{.reg = to, .value = at}, {data}}));
    }
  }
  return std::move(builder.plan());
}

}  // namespace uopscope

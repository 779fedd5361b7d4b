// What holds on every x86 core, with margins that noise cannot break. A figure that is marked
// unstable makes no claim, so it passes.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "bench/host.h"
#include "bench/host_session.h"
#include "bench/measure_forms.h"
#include "instr_db/catalogue.h"
#include "jit/chain_plan.h"
#include "jit/plan_builder.h"
#include "jit/quirks.h"
#include "jit/stream_plan.h"
#include "jit/timing_frame.h"

namespace uopscope {
namespace {

class RealCore : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
    session_ = std::make_unique<HostSession>();
  }

  HostSession& session() { return *session_; }

  Entry measured(std::string_view name) {
    return measure_forms(session_->sampler(), std::array{&form_named(name)}).table.forms.at(0);
  }

  JobResult run_once(const Kernel& kernel) {
    return session_->machine().run(std::array{Job{.kernel = &kernel, .samples = 1}}).at(0);
  }

 private:
  std::unique_ptr<HostSession> session_;
};

Latency latency_in(const Figures& figures, std::string_view from, std::string_view to) {
  const auto pair = std::ranges::find_if(
      figures.latency, [&](const Latency& l) { return l.from == from && l.to == to; });
  return pair == figures.latency.end() ? Latency{} : *pair;
}

MATCHER_P2(settles_between, low, high, "") {
  *result_listener << arg.cycles.value_or(-1) << " cycles";
  return !arg.unstable.empty() || (arg.cycles >= low && arg.cycles <= high);
}

Kernel kernel_of_bytes(const Bytes& trip) {
  Kernel kernel;
  kernel.body_begin = static_cast<std::uint32_t>(append_timed_loop({.trip = trip}, kernel.code));
  return kernel;
}

TEST_F(RealCore, CountsCyclesAndNotTicks) {
  const Figures sub = measured("sub r64, r64").figures;
  EXPECT_THAT(latency_in(sub, "op2", "op1"), settles_between(0.8, 1.3));
  EXPECT_THAT(latency_in(sub, "op1", "flags"), settles_between(0.7, 1.5));
  EXPECT_TRUE(!sub.throughput.unstable.empty() || sub.throughput.loop < 0.8);
  EXPECT_THAT(latency_in(measured("imul r32, r32").figures, "op1", "op1"),
              settles_between(2.6, 6.0));
  EXPECT_THAT(latency_in(measured("mov r64, m64").figures, "op2.base", "op1"),
              settles_between(2.5, 7.0));
}

TEST_F(RealCore, NamesAZeroIdiom) {
  const Latency same = latency_in(measured("xor r32, r32").variants.at(0).figures, "op2", "op1");
  EXPECT_TRUE(!same.unstable.empty() || (same.independent && same.note == "zero idiom"));
}

TEST_F(RealCore, MarksARoundTripBetweenFilesAsABound) {
  EXPECT_TRUE(latency_in(measured("movd r32, xmm").figures, "op2", "op1").upper_bound);
}

TEST_F(RealCore, MeasuresMaskedAvx512Forms) {
  if (!session().cpu().features.has("avx512bw")) GTEST_SKIP() << "needs AVX-512";
  const Figures add = measured("vpaddd zmm{k}, zmm, zmm").figures;
  EXPECT_THAT(latency_in(add, "op1", "op1"), settles_between(0.8, 2.5));
  EXPECT_THAT(latency_in(add, "op2", "op1"), settles_between(0.8, 2.5));
  EXPECT_TRUE(latency_in(add, "mask", "op1").upper_bound);
  EXPECT_THAT(latency_in(measured("vpsadbw zmm, zmm, zmm").figures, "op3", "op1"),
              settles_between(2.6, 4.5));
}

TEST_F(RealCore, AFaultCostsOnlyItsOwnJob) {
  const Kernel sound = kernel_of_bytes({0x90});
  const Kernel undefined = kernel_of_bytes({0x90, 0x0f, 0x0b});
  // xor esp, esp; push rax
  const Kernel without_stack = kernel_of_bytes({0x31, 0xe4, 0x50});
  const std::vector<JobResult> results = session().machine().run(
      std::array{Job{.kernel = &undefined, .samples = 1},
                 Job{.kernel = &without_stack, .samples = 1}, Job{.kernel = &sound, .samples = 2}});
  const Fault illegal = results[0].fault.value_or(Fault{});
  EXPECT_THAT(illegal.cause, testing::StartsWith("SIGILL"));
  EXPECT_EQ(illegal.offset, undefined.body_begin + 1);
  EXPECT_THAT(results[1].fault.value_or(Fault{}).cause, testing::StartsWith("SIGSEGV"));
  EXPECT_FALSE(results[2].fault);
  EXPECT_EQ(results[2].samples.size(), 2);
}

TEST_F(RealCore, AHangEndsAtTheTimeLimit) {
  EXPECT_THAT(run_once(kernel_of_bytes({0xeb, 0xfe})).fault.value_or(Fault{}).cause,
              testing::HasSubstr("did not finish"));
  EXPECT_FALSE(run_once(kernel_of_bytes({0x90})).fault);
}

// SIGILL is the system's word that an instruction is off, and no fault of the kernel's.
TEST_F(RealCore, NoStreamOfAnyFormTouchesABadAddressOrOverflows) {
  const FeatureSet& target = session().cpu().features;
  for (const Form* form : all_forms()) {
    // These depend on what the hypervisor allows, and the vector forms are all alike.
    const bool is_left_out =
        form->category == "RDPRU" || form->category == "PKU" || form->encoding >= Encoding::xop;
    if (is_left_out || !target.supports(form->isa_set) || !reason_to_skip(*form).empty()) continue;
    const JobResult result =
        run_once(emit_loop(plan_stream(*form, target, {.max_instances = 4}), 1));
    EXPECT_THAT(result.fault.value_or(Fault{}).cause,
                testing::AnyOf("", testing::StartsWith("SIGILL")))
        << form->name;
  }
}

// Clean-up compares the chain's last value with its first, and divides by zero if they differ.
TEST_F(RealCore, AChainThroughADividerKeepsItsValues) {
  const FeatureSet& target = session().cpu().features;
  for (const std::string_view name : {"sqrtsd xmm, xmm", "divsd xmm, xmm"}) {
    for (const Domain domain : {Domain::integer, Domain::floating}) {
      const LatencyPair pair{{End::Part::value, 1}, {End::Part::value, 0}};
      Plan plan =
          plan_chain(form_named(name), pair, target, {.domain = domain, .values = Values::slow})
              .plan;
      const Register entry =
          std::ranges::find(plan.body, &form_named(name), &Instruction::form)->arguments[1].reg;
      const PlanBuilder maker(target, {});
      const Argument first{rbx};
      const Argument last{rcx};
      const Argument is_same{rcx.as(RegisterClass::r8)};
      plan.setup.push_back(maker.make("movq r64, xmm", {first, {entry}}));
      plan.cleanup = {maker.make("mov r64, r64", {{rsi}, {rax}}),
                      maker.make("movq r64, xmm", {last, {entry}}),
                      maker.make("cmp r64, r64", {first, last}),
                      maker.make("setz r8", {is_same}),
                      maker.make("movzx r32, r8", {{rax.as(RegisterClass::r32)}, is_same}),
                      maker.make("div r8", {is_same}),
                      maker.make("mov r64, r64", {{rax}, {rsi}})};
      EXPECT_FALSE(run_once(emit_loop(std::move(plan), 8)).fault) << name;
    }
  }
}

// The path that hardware counters take, with events that every Linux kernel counts itself.
TEST_F(RealCore, CountsEventsAroundAKernel) {
  const PerfEvent nanoseconds = generic_event(GenericEvent::task_clock);
  const PerfEvent faults = generic_event(GenericEvent::page_faults);
  try {
    const EventGroup allowed(std::array{nanoseconds});
  } catch (const CounterError& error) {
    GTEST_SKIP() << error.what();
  }
  HostMachine machine(session().machine().cpu_number(),
                      CounterSetup{nanoseconds, {{nanoseconds, faults}}});
  const Kernel chain = emit_reference_kernels(machine.cpu().features).clocks[0];
  const JobResult result =
      machine
          .run(
              std::array{Job{.kernel = &chain, .trips = 2000, .samples = 15, .count_events = true}})
          .at(0);
  std::vector<double> per_link;
  per_link.reserve(result.samples.size());
  for (const Sample& sample : result.samples) per_link.push_back(sample.counted_cycles.value_or(0));
  // A cycle at anything from 200 MHz to 20 GHz.
  EXPECT_THAT(middle_of(per_link).mean, testing::AllOf(testing::Gt(0.05), testing::Lt(5)));
  EXPECT_THAT(result.counts, testing::ElementsAre(testing::Pair(faults.name, 0)));
}

TEST_F(RealCore, HardwareCountersAgreeWithTheClock) {
  if (!session().machine().has_counters()) GTEST_SKIP() << "needs hardware counters";
  const Trial trial =
      session().sampler().measure(emit_reference_kernels(session().cpu().features).clocks[1]);
  EXPECT_TRUE(trial.visits.at(0).at(0).counted_cycles.has_value());
  EXPECT_TRUE(!trial.unstable().empty() || std::abs(trial.cycles() - 1) < 0.1);
}

}  // namespace
}  // namespace uopscope

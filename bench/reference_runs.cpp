#include "bench/reference_runs.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "analysis/estimator.h"

namespace uopscope {

ReferenceRuns::ReferenceRuns(const ReferenceKernels& kernels, std::span<std::uint8_t> code) {
  const auto place = [&](const Kernel& kernel, std::uint64_t trips) {
    std::ranges::copy(kernel.code, code.begin());
    const Reference reference{std::bit_cast<KernelFunction>(code.data()), trips, kernel.instances};
    code = code.subspan(kernel.code.size());
    return reference;
  };
  // About 2,600 cycles for a clock and 1,000 for the probe, which needs less precision.
  clocks_ = {place(kernels.clocks[0], 26), place(kernels.clocks[1], 26)};
  probe_ = place(kernels.probe, 24);
  heater_ = place(kernels.heater, 100);
}

// With the cost of starting and stopping known, one run does the work of a short and a long. That
// cost depends a little on the trips and on what ran before.
void ReferenceRuns::Reference::measure_overhead(const Reference& predecessor) {
  constexpr int repeats = 100;
  const auto ticks_of = [&](std::uint64_t count) {
    predecessor.run(predecessor.trips);
    return static_cast<double>(run(count));
  };
  std::vector<double> ratios;
  for (int i = 0; i < repeats; ++i) {
    const double short_ticks = ticks_of(trips);
    ratios.push_back(ticks_of(2 * trips) / short_ticks);
  }
  // (2 work + overhead) / (work + overhead)
  const double ratio = middle_of(std::move(ratios)).mean;
  overhead = (2 - ratio) / (ratio - 1) * static_cast<double>(trips * instances);
}

double ReferenceRuns::Reference::ticks_each() const {
  return static_cast<double>(run(trips)) / (static_cast<double>(trips * instances) + overhead);
}

void ReferenceRuns::calibrate() {
  // A core that runs NOPs faster gets more of them, so that the counter's steps weigh the same.
  constexpr std::uint64_t probe_share_of_clock = 3;
  const auto least_ticks = [](const Reference& reference) {
    std::array<std::uint64_t, 3> ticks{};
    for (std::uint64_t& run : ticks) run = reference.run(reference.trips);
    return std::ranges::min(ticks);
  };
  if (least_ticks(probe_) * probe_share_of_clock < least_ticks(clocks_[0])) probe_.trips *= 2;
  for (Reference& clock : clocks_) clock.measure_overhead(probe_);
  probe_.measure_overhead(clocks_[0]);
}

Checkpoint ReferenceRuns::checkpoint() {
  // Brings the probe back into the uop cache, should the kernel have pushed it out.
  probe_.run(1);
  const double ticks_per_nop = probe_.ticks_each();
  return {clocks_.at(checkpoints_++ % clocks_.size()).ticks_each(), ticks_per_nop};
}

void ReferenceRuns::stir_vector_pipes() {
#if defined(__x86_64__)
  constexpr unsigned turns = 4;
  auto digits = random_();
  const auto repeat = [&](auto instruction) {
    for (auto count = digits % turns; count > 0; --count) instruction();
    digits /= turns;
  };
  // One instruction for each set of pipes.
  repeat([] { asm volatile("por %%xmm1, %%xmm0" ::: "xmm0"); });
  repeat([] { asm volatile("punpcklbw %%xmm1, %%xmm0" ::: "xmm0"); });
  repeat([] { asm volatile("packuswb %%xmm1, %%xmm0" ::: "xmm0"); });
  repeat([] { asm volatile("pmullw %%xmm1, %%xmm0" ::: "xmm0"); });
  repeat([] { asm volatile("cvtdq2ps %%xmm1, %%xmm0" ::: "xmm0"); });
#endif
}

// An interrupt in the clock's run would make the heater look fast, so the better of two counts.
double ReferenceRuns::heater_cycles() const {
  const double before = clocks_[0].ticks_each();
  const double ticks = std::min(heater_.ticks_each(), heater_.ticks_each());
  return ticks / std::min(before, clocks_[0].ticks_each());
}

void ReferenceRuns::lift_throttle(double shared_nop_cycles) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr double full_speed_margin = 1.05;
  // The first time there is no full speed to compare with. After a failure the cause is probably
  // another thread on the core, which waiting here would not cure.
  const bool is_first = std::isinf(best_heater_cycles_);
  const Clock::time_point deadline = Clock::now() + (heater_gave_up_ ? 300us : 3000us);
  double previous = std::numeric_limits<double>::infinity();
  do {
    const double cycles = heater_cycles();
    best_heater_cycles_ = std::min(best_heater_cycles_, std::max(cycles, previous));
    previous = cycles;
    heater_gave_up_ = !is_first && cycles > best_heater_cycles_ * full_speed_margin;
    // The samples will be dropped anyway.
    if (heater_gave_up_ && checkpoint().cycles_per_nop() > shared_nop_cycles) return;
  } while ((is_first || heater_gave_up_) && Clock::now() < deadline);
}

}  // namespace uopscope

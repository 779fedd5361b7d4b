#include "bench/sampler.h"

#include <algorithm>
#include <limits>

namespace uopscope {
namespace {

using namespace std::chrono_literals;

constexpr int samples_in_visit = 5;
constexpr int samples_in_precise_visit = 24;
constexpr int max_readings = 10;
// Even with no patience left, a figure gets this many tries.
constexpr std::size_t visits_without_patience = 3;
constexpr Duration first_patience = 3s;
constexpr int patience_earned_per_work = 3;
// A confirmation sooner than this would share the first visit's disturbances.
constexpr Duration least_time_between_visits = 1500us;

// Vector units wake up in steps, and run steadily but slowly in between. Intel's licence for
// 512-bit code takes longer still.
Duration warm_up_for(const Trial& trial) {
  RegisterClass widest = RegisterClass::none;
  for (const Instruction& instruction : trial.kernel.plan.body) {
    for (const Operand& operand : instruction.form->operands) {
      if (operand.file() == RegisterFile::vector) widest = std::max(widest, operand.register_class);
    }
  }
  if (widest == RegisterClass::none || trial.effort == Effort::glance) return {};
  const Duration least = widest == RegisterClass::zmm   ? 700us
                         : widest == RegisterClass::ymm ? 300us
                                                        : 100us;
  // Readings that disagree may mean that it was not enough.
  return least * (1 + std::clamp(trial.estimate.readings - 1, 0, 3));
}

// Long enough for two laps of a chase that fits in a cache, after which the caches hold what they
// will go on holding.
Duration settling_time_for(const WorkingSet& working_set) {
  return std::min<Duration>(Duration(working_set.bytes / 2), 8ms);
}

double quiet_ceiling_of(const Microarchitecture& uarch) {
  // A shared core takes twice its quiet time, and some cores run NOPs a little below their width.
  constexpr double slack = 1.3;
  return uarch.is_known() ? slack / uarch.core.dispatch_width : std::numeric_limits<double>::max();
}

}  // namespace

Sampler::Sampler(Machine& machine)
    : machine_(&machine),
      quiet_level_(quiet_ceiling_of(machine.cpu().uarch)),
      patience_(first_patience) {}

double Sampler::contended_share() const {
  return static_cast<double>(contended_samples_) /
         static_cast<double>(std::max<std::int64_t>(samples_, 1));
}

bool Sampler::is_finished(const Trial& trial) const {
  if (trial.fault || trial.effort == Effort::glance || trial.estimate.doubt == Doubt::none)
    return true;
  return trial.estimate.readings >= max_readings ||
         (patience_ <= Duration{} && trial.visits.size() >= visits_without_patience);
}

double Sampler::visit(std::span<Trial* const> trials, Duration pause) {
  std::vector<Job> jobs;
  const Trial* previous = nullptr;
  for (const Trial* trial : trials) {
    const bool is_warm =
        previous != nullptr && trial->owner != nullptr && previous->owner == trial->owner;
    jobs.push_back(
        {.kernel = &trial->kernel,
         .trips = trial->trips,
         .samples = trial->effort == Effort::precise ? samples_in_precise_visit : samples_in_visit,
         .warm_up = is_warm
                        ? Duration{}
                        : warm_up_for(*trial) + settling_time_for(trial->kernel.plan.working_set),
         .count_events = trial->count_events});
    previous = trial;
  }
  // The pause is spent running, since a core that sleeps wakes up slow.
  jobs.front().warm_up = std::max(jobs.front().warm_up, pause);
  std::vector<JobResult> results = machine_->run(jobs);
  for (const JobResult& result : results) {
    for (const Sample& sample : result.samples) quiet_level_.observe(sample);
  }

  const double quiet = quiet_level_.nop_cycles();
  int readings = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Trial& trial = *trials[i];
    JobResult& result = results[i];
    samples_ += std::ssize(result.samples);
    contended_samples_ += std::ranges::count(result.samples, SampleFault::contended,
                                             [&](const Sample& s) { return fault_of(s, quiet); });
    const bool gave_reading = reading_of(result.samples, quiet).has_value();
    readings += static_cast<int>(gave_reading);
    if (gave_reading || trial.counts.empty()) trial.counts = std::move(result.counts);
    // Trips chosen while the core was shared would be too few.
    if (gave_reading) trial.trips = result.trips;
    trial.fault = std::move(result.fault);
    trial.visits.push_back(std::move(result.samples));
    trial.estimate = estimate_from(trial.visits, quiet, trial.tolerance);
  }
  return static_cast<double>(readings) / static_cast<double>(trials.size());
}

void Sampler::measure(std::span<Trial* const> trials) {
  std::vector<Trial*> open(trials.begin(), trials.end());
  Duration pause{};
  while (!open.empty()) {
    const Duration start = machine_->now();
    const double useful = visit(open, pause);
    const Duration elapsed = machine_->now() - start;
    patience_ += std::chrono::duration_cast<Duration>(
        elapsed * (useful * patience_earned_per_work - (1 - useful)));
    patience_ = std::max(patience_, Duration{});
    pause = least_time_between_visits - (elapsed - std::max(pause, Duration{}));
    std::erase_if(open, [&](const Trial* trial) { return is_finished(*trial); });
  }
}

Trial Sampler::measure(Kernel kernel, Effort effort) {
  Trial trial{.kernel = std::move(kernel), .effort = effort};
  measure(std::array{&trial});
  return trial;
}

}  // namespace uopscope

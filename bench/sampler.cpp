#include "bench/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace uopscope {
namespace {

using namespace std::chrono_literals;

constexpr int samples_in_visit = 5;
constexpr int samples_in_precise_visit = 16;
constexpr int samples_in_calibration = 100;
constexpr int restless_readings = 5;
constexpr int max_readings = 11;
// A figure this steady is no cause for a warning, even if more precision was hoped for.
constexpr Tolerance loosest_tolerance{.relative = 0.02, .absolute = 0.015};
constexpr std::uint64_t restless_stretch = 4;
constexpr double long_trip_cycles = 20'000;
// Even with no patience left, a figure gets this many tries.
constexpr std::size_t visits_without_patience = 5;
constexpr std::size_t most_visits_kept = 12;
constexpr Duration first_patience = 3s;
constexpr int patience_earned_per_work = 9;
// A confirmation sooner than this would share the first visit's disturbances.
constexpr Duration least_time_between_visits = 1500us;

KernelTraits traits_of(const Kernel& kernel) {
  KernelTraits traits;
  for (const Instruction& instruction : kernel.plan.body) {
    for (const Operand& operand : instruction.form->operands) {
      if (operand.file() == RegisterFile::vector) {
        traits.widest_vector = std::max(traits.widest_vector, operand.register_class);
      }
      traits.uses_vector_unit = traits.uses_vector_unit || operand.file() == RegisterFile::vector ||
                                operand.file() == RegisterFile::mask ||
                                operand.file() == RegisterFile::mmx;
      traits.loads = traits.loads || (operand.is_memory() && operand.read);
      traits.stores = traits.stores || (operand.is_memory() && operand.written);
    }
  }
  return traits;
}

// Kernels that miss the cache or mispredict have a spread of their own, of which the least is luck.
Runs runs_for(const Trial& trial) {
  const bool is_repeatable = trial.is_repeatable && trial.kernel.plan.working_set.bytes == 0;
  return is_repeatable && trial.traits.uses_vector_unit ? Runs::fastest : Runs::typical;
}

// Two visits can both miss the fastest rhythm. A time that is neither whole nor one over a whole
// number is a sign of that. It only earns more visits; the figure is what they read.
bool may_be_a_slow_rhythm(const Trial& trial) {
  if (!trial.is_usually_simple || trial.estimate.doubt != Doubt::none ||
      runs_for(trial) != Runs::fastest)
    return false;
  const double figure = std::max(trial.cycles(), 1 / trial.cycles());
  return std::abs(figure - std::round(figure)) > 0.05 + 0.015 * figure;
}

// Intel's wider vector units wake up in steps, and run steadily but slowly in between.
Duration warm_up_for(RegisterClass widest_vector) {
  if (widest_vector == RegisterClass::zmm) return 700us;
  return widest_vector == RegisterClass::ymm ? 80us : 0us;
}

// Long enough for two laps of a chase that fits in a cache, after which the caches hold what they
// will go on holding.
Duration settling_time_for(const WorkingSet& working_set) {
  return std::min<Duration>(Duration(working_set.bytes / 2), 8ms);
}

// `previous` runs just before it, if anything does.
Job job_for(const Trial& trial, const Trial* previous) {
  Job job{.kernel = &trial.kernel,
          .trips = trial.trips,
          .samples = samples_in_visit,
          .warm_up = settling_time_for(trial.kernel.plan.working_set),
          .count_events = trial.count_events};
  const KernelTraits& traits = trial.traits;
  if (previous == nullptr || previous->traits.widest_vector != traits.widest_vector)
    job.warm_up += warm_up_for(traits.widest_vector);
  if (trial.effort == Effort::glance) return job;
  job.lift_throttle = trial.runs_flat_out && (traits.loads || traits.stores);
  if (trial.effort == Effort::precise) job.samples = samples_in_precise_visit;
  if (trial.effort == Effort::calibration) job.samples = samples_in_calibration;
  // The confirmation is longer, so that a figure which depends on the run's length does not pass.
  job.stretch = 1 + std::min(trial.estimate.readings, 1);
  if (trial.is_restless) {
    // Many samples are as good as long ones, except for predictors that settle within a run.
    const bool has_few_samples = job.samples == samples_in_visit;
    job.stretch = has_few_samples ? restless_stretch + trial.visits.size() % restless_stretch
                                  : 1 + trial.visits.size() % 3;
  }
  // A kernel whose single trip outlasts a sample is steady enough as it is.
  if (trial.trips == 1 && trial.cycles() * trial.kernel.instances > long_trip_cycles)
    job.stretch = 1;
  return job;
}

}  // namespace

double quiet_ceiling_of(const Microarchitecture& uarch) {
  // A core that is shared with a busy thread takes twice its quiet time.
  const double slack = uarch.core.nops_reach_width ? 1.01 : 1.3;
  return uarch.is_known() ? slack / uarch.core.nops_in_cycle() : std::numeric_limits<double>::max();
}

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
  return (trial.is_restless && trial.estimate.readings >= max_readings) ||
         (patience_ <= Duration{} && trial.visits.size() >= visits_without_patience);
}

double Sampler::visit(std::span<Trial* const> trials, Duration pause) {
  std::vector<Job> jobs;
  const Trial* previous = nullptr;
  const double shared = quiet_level_.nop_cycles() * contention_margin;
  for (const Trial* trial : trials) {
    jobs.push_back(job_for(*trial, previous));
    jobs.back().shared_nop_cycles = shared;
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
    // A long wait for a quiet core would leave hundreds that all say the same.
    if (!gave_reading && trial.visits.size() >= most_visits_kept) continue;
    trial.visits.push_back(std::move(result.samples));
    const bool is_last_chance = trial.is_restless && trial.estimate.readings + 1 >= max_readings &&
                                trial.tolerance.relative > 0 &&
                                trial.tolerance.relative < loosest_tolerance.relative;
    trial.estimate =
        estimate_from(trial.visits, quiet, is_last_chance ? loosest_tolerance : trial.tolerance,
                      trial.is_restless ? restless_readings : 2, runs_for(trial));
    if (!trial.is_restless &&
        (trial.estimate.doubt == Doubt::readings_disagree || may_be_a_slow_rhythm(trial))) {
      trial.estimate.doubt = Doubt::readings_disagree;
      trial.is_restless = true;
      trial.visits.clear();
    }
  }
  return static_cast<double>(readings) / static_cast<double>(trials.size());
}

void Sampler::measure(std::span<Trial* const> trials, Duration deadline) {
  std::vector<Trial*> open(trials.begin(), trials.end());
  for (Trial* trial : open) {
    // The predictors that order loads and stores settle slowly, and not always in the same way.
    // Vector code has no renaming of memory to learn.
    const KernelTraits& traits = trial->traits = traits_of(trial->kernel);
    trial->is_restless =
        trial->is_restless || (traits.loads && traits.stores && !traits.uses_vector_unit &&
                               trial->effort == Effort::confirmed);
  }
  // Side by side, kernels of one width share a warm-up, and heavy ones keep the throttle off for
  // each other. The widest come last, because on Intel they change the core for a while.
  std::ranges::stable_sort(open, {}, [](const Trial* trial) {
    return std::pair(trial->traits.widest_vector, !trial->runs_flat_out);
  });
  Duration pause{};
  int rounds = 0;
  while (!open.empty()) {
    const Duration start = machine_->now();
    const double useful = visit(open, pause);
    const Duration elapsed = machine_->now() - start;
    patience_ += std::chrono::duration_cast<Duration>(
        elapsed * (useful * patience_earned_per_work - (1 - useful)));
    if (patience_ < Duration{} || (useful < 1 && may_wait_ && !may_wait_())) patience_ = {};
    pause = least_time_between_visits - (elapsed - std::max(pause, Duration{}));
    if (++rounds >= 2 && start + elapsed >= deadline) break;
    std::erase_if(open, [&](const Trial* trial) { return is_finished(*trial); });
  }
  trials_given_up_ += std::ranges::count_if(trials, [](const Trial* trial) {
    return trial->effort != Effort::glance && !trial->fault &&
           trial->estimate.doubt == Doubt::contended;
  });
}

Trial Sampler::measure(Kernel kernel, Effort effort) {
  Trial trial{.kernel = std::move(kernel), .effort = effort};
  measure(std::array{&trial});
  return trial;
}

}  // namespace uopscope

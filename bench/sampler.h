#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/estimator.h"
#include "bench/machine.h"

namespace uopscope {

enum class Effort : std::uint8_t {
  glance,       // One visit, for a rough figure or to see whether the kernel faults.
  confirmed,    // Until two visits agree.
  precise,      // The same with long visits, for a figure that a small one is derived from.
  calibration,  // Longer still, for a figure that many others build on.
};

struct KernelTraits {
  RegisterClass widest_vector = RegisterClass::none;
  bool uses_vector_unit = false;
  bool loads = false;
  bool stores = false;
};

// One kernel and everything learnt about it.
struct Trial {
  Kernel kernel;
  Effort effort = Effort::confirmed;
  // One with a relative part is loosened at the last visit, rather than end as unstable.
  Tolerance tolerance;
  // Nothing but the core's own limits holds it back, unlike a chain or a padded stream.
  bool runs_flat_out = false;
  // Every run does the same work, with no branch left to chance.
  bool is_repeatable = true;
  // Most such kernels take a whole number of cycles, or one over a whole number.
  bool is_usually_simple = false;
  bool count_events = false;

  KernelTraits traits;
  std::vector<Visit> visits;
  // It gets longer visits and more of them, because of its kind or because its first two disagreed.
  bool is_restless = false;
  std::uint64_t trips = 0;
  Estimate estimate;
  EventCounts counts;
  std::optional<Fault> fault;

  [[nodiscard]] double cycles() const { return estimate.cycles; }
  // Why the figure did not settle; empty if it did.
  [[nodiscard]] std::string unstable() const { return std::string(describe(estimate.doubt)); }
};

// The most that the contention probe can read on this core when it is not shared.
[[nodiscard]] double quiet_ceiling_of(const Microarchitecture& uarch);

// Visits kernels in rounds until each one's figure is confirmed or it is clear that it will not
// be. Measuring many at once costs nothing extra and puts their visits far apart in time.
class Sampler {
 public:
  explicit Sampler(Machine& machine);

  // Once the machine's clock passes `deadline`, no trial gets more than two visits.
  void measure(std::span<Trial* const> trials, Duration deadline = Duration::max());
  // Measures what the experiments' `advance(std::vector<Trial*>&)` ask for, until none asks.
  template <typename Experiments>
  void run_to_end(Experiments& experiments) {
    std::vector<Trial*> trials;
    do {
      measure(trials);
      trials.clear();
      for (auto& experiment : experiments) experiment.advance(trials);
    } while (!trials.empty());
  }
  [[nodiscard]] Trial measure(Kernel kernel, Effort effort = Effort::confirmed);

  // Asked while it waits for a quiet core, unless empty. False ends the wait.
  void wait_only_while(std::function<bool()> may_wait) { may_wait_ = std::move(may_wait); }

  [[nodiscard]] Machine& machine() const { return *machine_; }
  [[nodiscard]] const FeatureSet& target() const { return machine_->cpu().features; }
  [[nodiscard]] double quiet_nop_cycles() const { return quiet_level_.nop_cycles(); }
  // The share of all samples so far during which another thread was on the core.
  [[nodiscard]] double contended_share() const;
  // How many trials so far ended without a figure because the core was shared.
  [[nodiscard]] std::int64_t trials_given_up() const { return trials_given_up_; }

 private:
  // Returns the share of the visits that gave a reading.
  double visit(std::span<Trial* const> trials, Duration pause);
  [[nodiscard]] bool is_finished(const Trial& trial) const;

  Machine* machine_;
  QuietLevel quiet_level_;
  // How much longer it will wait for a quiet core. Useful work earns more, so that a long sweep
  // can outlast many bursts, yet ends in bounded time on a core that is never quiet.
  Duration patience_;
  std::function<bool()> may_wait_;
  std::int64_t samples_ = 0;
  std::int64_t contended_samples_ = 0;
  std::int64_t trials_given_up_ = 0;
};

}  // namespace uopscope

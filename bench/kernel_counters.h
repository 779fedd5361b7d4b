#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/perf_events.h"
#include "bench/reference_runs.h"

namespace uopscope {

// The two runs whose difference is a sample.
struct RunPair {
  KernelFunction short_function = nullptr;
  KernelFunction long_function = nullptr;
  std::uint64_t short_trips = 0;
  std::uint64_t long_trips = 0;

  // Each returns its ticks.
  // NOLINTBEGIN(modernize-use-nodiscard): warming up has no use for them.
  std::uint64_t run_short() const { return short_function(short_trips); }
  std::uint64_t run_long() const { return long_function(long_trips); }
  // NOLINTEND(modernize-use-nodiscard)
};

// What to count around kernels.
struct CounterSetup {
  PerfEvent cycles;
  // Each fits the PMU at once, and starts with `cycles`.
  std::vector<std::vector<PerfEvent>> groups;

  // In the order of KernelCounters::count_events.
  [[nodiscard]] std::vector<std::string> event_names() const;
};

// The counters of the thread that runs kernels. Every count is the long run's less the short
// run's, which cancels set-up, clean-up and the reading itself.
class KernelCounters {
 public:
  // Throws CounterError.
  explicit KernelCounters(const CounterSetup& setup);

  // Nothing if another program holds the counter.
  [[nodiscard]] std::optional<double> count_cycles(const RunPair& runs) const;
  // One group after another, never multiplexed. An event that could not be counted gets NaN.
  void count_events(const RunPair& runs, std::span<double> counts) const;

 private:
  EventGroup cycles_;
  std::vector<EventGroup> groups_;
};

}  // namespace uopscope

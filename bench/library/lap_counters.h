#pragma once

#include <vector>

#include "bench/library/laps.h"
#include "bench/program_counts.h"

namespace uopscope {

// The calling thread's events, in groups that fit the PMU and take turns lap by lap.
class LapCounters {
 public:
  // The first event is in every group. Those that this CPU refuses are left out.
  explicit LapCounters(std::span<const CountedEvent> events);

  void start();
  // Adds nothing to the lap if another program held the counters.
  void stop(MeterLap& lap);

 private:
  struct Turn {
    EventGroup group;
    std::vector<Counted> meanings;
  };

  std::vector<Turn> turns_;
  std::size_t current_ = 0;
  std::array<std::uint64_t, EventGroup::most_events> before_{};
  bool has_before_ = false;
};

}  // namespace uopscope

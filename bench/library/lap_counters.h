#pragma once

#include <optional>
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
  // Adds nothing to the lap if the counters missed any of it.
  void stop(MeterLap& lap);

 private:
  struct Turn {
    EventGroup group;
    std::vector<Counted> meanings;
  };

  std::vector<Turn> turns_;
  std::size_t current_ = 0;
  std::optional<EventGroup::Reading> before_;
};

}  // namespace uopscope

#pragma once

#include <uopscope/cycle_meter.h>

#include <span>

#include "analysis/counts/classification.h"
#include "analysis/samples.h"

// The arithmetic of CycleMeter.
namespace uopscope {

struct MeterLap {
  std::int64_t iterations = 0;
  Sample sample;  // Its ticks are those of the whole lap.
  // Of the whole lap. Events take turns, so each lap has only some.
  decltype(KernelCounts::counts) counts;
};

// A mean rather than a middle value, because rare slow iterations are part of a loop's cost.
// `quiet_nop_cycles` is as for fault_of.
[[nodiscard]] CycleReading reading_of_laps(std::span<const MeterLap> laps, double quiet_nop_cycles,
                                           const CostModel& model);

}  // namespace uopscope

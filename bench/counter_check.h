#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "bench/perf_events.h"

// Whether hardware counters can be trusted here. A hypervisor's may open and yet read zero.
namespace uopscope {

// What trying to count a loop of known length showed.
struct CounterEvidence {
  int open_error = 0;  // As in errno.
  bool scheduled = false;
  bool counted = false;
  bool kernel_has_pmu = false;
  std::optional<int> paranoid;  // kernel.perf_event_paranoid
  std::string hypervisor;
};

struct CounterStatus {
  // Cycles and instructions count.
  bool usable = false;
  // So do this core's own events, from pmu_of().
  bool has_uop_events = false;
  // If not usable: why, and what would change that. Neither ends in a full stop.
  std::string reason;
  std::string remedy;
};

// Tries the counters of the CPU that the calling thread is on; on a hybrid, pin it first.
[[nodiscard]] CounterStatus check_counters();

[[nodiscard]] CounterStatus diagnose_counters(const CounterEvidence& evidence);

// How many copies of `event`, which any loop causes, really count at once beside `leader`. A
// guest's kernel cannot know: a counter that the host keeps for its watchdog just reads zero.
[[nodiscard]] std::size_t working_counters(const PerfEvent& leader, const PerfEvent& event);

}  // namespace uopscope

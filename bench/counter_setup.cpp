#include "bench/counter_setup.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/counter_check.h"
#include "bench/event_names.h"
#include "bench/worker_mailbox.h"

namespace uopscope {

std::optional<CounterSetup> choose_counters(const CpuIdentity& cpu, Method method,
                                            const std::vector<std::string>& extra_events) {
  if (method == Method::clock) {
    if (extra_events.empty()) return std::nullopt;
    throw Error(ExitStatus::bad_input,
                "--events needs counters, so it cannot go with --method clock");
  }
  const CounterStatus status = check_counters();
  if (!status.usable) {
    if (method == Method::automatic && extra_events.empty()) return std::nullopt;
    throw Error(ExitStatus::unsupported,
                fmt::format("hardware counters do not work here: {}. To get them: {}. Without "
                            "--method and --events, everything is measured by timing.",
                            status.reason, status.remedy));
  }
  std::vector<PerfEvent> events;
  for (const PmuEvent& event : pmu_of(cpu.uarch.core).events) {
    const bool counts_uops = event.role >= PmuRole::executed && event.role <= PmuRole::port;
    if (status.has_uop_events && counts_uops) events.push_back(raw_event(event, cpu.kind));
  }
  for (const std::string& name : extra_events) {
    PerfEvent event = event_named(name, cpu.uarch.core, cpu.kind);
    event.name = name;
    if (std::ranges::count(events, name, &PerfEvent::name) == 0) events.push_back(std::move(event));
  }
  if (events.size() > WorkerMailbox::max_events) {
    throw Error(ExitStatus::bad_input,
                fmt::format("at most {} events can be counted, the built-in ones included",
                            WorkerMailbox::max_events));
  }
  const PerfEvent cycles = generic_event(GenericEvent::cycles, cpu.kind);
  // Unlike instructions, branches have no fixed counter.
  const std::size_t counters =
      working_counters(cycles, generic_event(GenericEvent::branches, cpu.kind));
  return CounterSetup{cycles, split_into_groups(cycles, events, counters)};
}

}  // namespace uopscope

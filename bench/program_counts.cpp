#include "bench/program_counts.h"

#include <algorithm>
#include <array>
#include <optional>

#include "support/subprocess.h"
#include "support/text.h"

namespace uopscope {
namespace {

// The core's own event where it has one, or else the kernel's generic one.
struct EventChoice {
  Counted counted;
  std::optional<PmuRole> own;
  std::optional<GenericEvent> generic;
};

constexpr auto classification_choices = std::to_array<EventChoice>({
    {Counted::cycles, {}, GenericEvent::cycles},
    {Counted::instructions, {}, GenericEvent::instructions},
    {Counted::branches, {}, GenericEvent::branches},
    {Counted::branch_misses, {}, GenericEvent::branch_misses},
    {Counted::loads, PmuRole::loads, GenericEvent::l1_loads},
    {Counted::stores, PmuRole::stores, {}},
    {Counted::l1_misses, PmuRole::l1_misses, GenericEvent::l1_load_misses},
    {Counted::llc_misses, PmuRole::llc_misses, GenericEvent::llc_load_misses},
});

PmuRequest request_for_core(const CoreDesign& core, CoreKind kind) {
  PmuRequest request{.kind = kind};
  for (const auto& [counted, own, generic] : classification_choices) {
    if (const PmuEvent* event = own ? pmu_of(core).find(*own) : nullptr) {
      request.events.push_back({.counted = counted, .event = raw_event(*event, kind)});
    } else if (generic) {
      request.events.push_back({.counted = counted, .event = generic_event(*generic, kind)});
    }
  }
  return request;
}

struct OpenCounter {
  Counted counted;
  ProgramCounter counter;
};

std::vector<OpenCounter> open_program_counters(const PmuRequest& request) {
  std::vector<OpenCounter> counters;
  for (const auto& [counted, event] : request.events) {
    try {
      counters.push_back({.counted = counted, .counter = ProgramCounter(event, counters.empty())});
    } catch (const CounterError&) {
      if (counters.empty()) {
        throw;
      }
    }
  }
  return counters;
}

// The first counter is pinned, so it ran for all the time that the program spent on this PMU,
// unless it lost its counter and another outlasted it. The rest are scaled up to the longest time.
void read_program_counters(const std::vector<OpenCounter>& counters, KernelCounts& kernel) {
  std::vector<ProgramCounter::Reading> readings(counters.size());
  std::ranges::transform(counters, readings.begin(),
                         [](const OpenCounter& open) { return open.counter.read(); });
  const auto whole_ns = static_cast<double>(
      std::ranges::max(readings, {}, &ProgramCounter::Reading::running_ns).running_ns);
  for (std::size_t i = 0; i < counters.size(); ++i) {
    if (const auto [count, running_ns] = readings[i]; running_ns > 0) {
      const double running = static_cast<double>(running_ns) / whole_ns;
      kernel[counters[i].counted] = static_cast<double>(count) / running;
      // Counters start and stop a moment apart, which is not multiplexing.
      kernel.least_running = std::min(kernel.least_running, running > 0.99 ? 1 : running);
    }
  }
}

}  // namespace

std::vector<PmuRequest> classification_events(const CpuIdentity& cpu) {
  if (cpu.kind == CoreKind::uniform) {
    return {request_for_core(cpu.uarch.core, cpu.kind)};
  }
  std::vector<PmuRequest> requests;
  for (const CoreKind kind : {CoreKind::performance, CoreKind::efficiency}) {
    const Microarchitecture* uarch = hybrid_partner(cpu.uarch, kind);
    requests.push_back(request_for_core(uarch != nullptr ? uarch->core : CoreDesign{}, kind));
  }
  return requests;
}

ProgramCounts count_program(const std::vector<std::string>& command,
                            std::span<const PmuRequest> requests) {
  std::vector<std::vector<OpenCounter>> pmus(requests.size());
  std::ranges::transform(requests, pmus.begin(), open_program_counters);
  ProgramCounts result{
      .exit_status =
          run_program({.command = command, .time_limit = std::nullopt, .interactive = true})
              .exit_status};
  for (std::size_t i = 0; i < pmus.size(); ++i) {
    KernelCounts kernel{
        .name = join(command, " "), .command = command, .core_kind = requests[i].kind};
    if (kernel.core_kind != CoreKind::uniform) {
      kernel.name += kernel.core_kind == CoreKind::performance ? " (cpu_core)" : " (cpu_atom)";
    }
    read_program_counters(pmus[i], kernel);
    if (kernel[Counted::cycles] > 0) {
      result.kernels.push_back(std::move(kernel));
    }
  }
  if (result.kernels.empty()) {
    throw Error(
        ExitStatus::unsupported,
        "no cycle of " + in_quotes(command.front()) +
            " was counted; it may be set-user-ID, or another profiler may hold the counters");
  }
  return result;
}

}  // namespace uopscope

#include "bench/counter_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "bench/host.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Counts `events` over a loop. Each must tick at least once for every four rounds: no core takes
// more than two branches a cycle, and a round is at least one instruction, one uop and one branch.
CounterEvidence count_known_loop(std::span<const PerfEvent> events) {
  constexpr std::uint64_t rounds = 20'000;
  try {
    const EventGroup group(events);
    group.start();
    const auto before = group.read();
    for (std::uint64_t round = 0; round < rounds; ++round) {
      asm volatile("" : "+r"(round));
    }
    const auto counts = counts_between(before, group.read());
    return {.scheduled = counts.has_value(),
            .counted =
                counts && std::ranges::min(std::span(*counts).first(group.size())) >= rounds / 4};
  } catch (const CounterError& error) {
    return {.open_error = error.cause()};
  }
}

bool kernel_lists_core_pmu() {
  const std::filesystem::path devices = "/sys/bus/event_source/devices";
  std::error_code error;
  return exists(devices / "cpu", error) || exists(devices / "cpu_core", error) ||
         !exists(devices, error);  // Then nothing can be told from it.
}

CounterStatus diagnose_refusal(const CounterEvidence& evidence) {
  const int error = evidence.open_error;
  if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || !evidence.kernel_has_pmu) {
    if (evidence.hypervisor.empty()) {
      return {.reason = "the kernel has no driver for this CPU's counters",
              .remedy = "use a newer kernel, or enable the PMU in the firmware"};
    }
    return {
        .reason =
            fmt::format("the hypervisor ({}) gives this guest no counters", evidence.hypervisor),
        .remedy = "enable its virtual PMU (QEMU: -cpu host,pmu=on), or use a bare-metal machine"};
  }
  if (error == EACCES && evidence.paranoid > 2) {
    return {.reason = fmt::format("kernel.perf_event_paranoid is {}", *evidence.paranoid),
            .remedy = "run 'sudo sysctl kernel.perf_event_paranoid=2'"};
  }
  if (error == EACCES || error == EPERM || error == ENOSYS) {
    return {.reason = "a sandbox or the kernel's configuration forbids perf_event_open",
            .remedy = "in Docker, add --cap-add PERFMON"};
  }
  return {.reason = "perf_event_open failed: " + std::generic_category().message(error),
          .remedy = "see what 'perf stat -e cycles:u true' says"};
}

}  // namespace

CounterStatus diagnose_counters(const CounterEvidence& evidence) {
  if (evidence.open_error != 0) {
    return diagnose_refusal(evidence);
  }
  if (!evidence.scheduled) {
    return {.reason = "something else holds the counters",
            .remedy = "stop other profilers, or run 'sudo sysctl kernel.nmi_watchdog=0'"};
  }
  if (!evidence.counted) {
    return {.reason = "the counters open but do not count",
            .remedy = "enable the hypervisor's virtual PMU, or use a bare-metal machine"};
  }
  return {.usable = true};
}

CounterStatus check_counters() {
  const CpuIdentity cpu = host_is_x86_64 ? host_cpu() : CpuIdentity{};
  const PerfEvent cycles = generic_event(GenericEvent::cycles, cpu.kind);
  CounterEvidence evidence =
      count_known_loop(std::array{cycles, generic_event(GenericEvent::instructions, cpu.kind)});
  evidence.kernel_has_pmu = !host_is_x86_64 || kernel_lists_core_pmu();
  evidence.hypervisor = cpu.hypervisor;
  if (const auto level =
          parse_integer(read_first_line("/proc/sys/kernel/perf_event_paranoid").value_or(""))) {
    evidence.paranoid = static_cast<int>(*level);
  }
  CounterStatus status = diagnose_counters(evidence);
  const PmuEvent* slots = pmu_of(cpu.uarch.core).find(PmuRole::slots);
  status.has_uop_events = status.usable && slots != nullptr &&
                          count_known_loop(std::array{cycles, raw_event(*slots, cpu.kind)}).counted;
  return status;
}

std::size_t working_counters(const PerfEvent& leader, const PerfEvent& event) {
  std::vector<PerfEvent> group{leader, event};
  while (group.size() <= EventGroup::most_events && count_known_loop(group).counted) {
    group.push_back(event);
  }
  return group.size() - 2;
}

}  // namespace uopscope

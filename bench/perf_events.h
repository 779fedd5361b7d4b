#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "instr_db/pmu_events.h"
#include "support/error.h"
#include "support/file_descriptor.h"

// Counting events with perf_event_open. Only user mode is counted, which needs no privilege where
// kernel.perf_event_paranoid is at most 2.
namespace uopscope {

struct PerfEvent {
  std::string name;
  // As in perf_event_attr.
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t config1 = 0;
  std::uint64_t config2 = 0;
};

// The events that the kernel knows on every CPU, and two that it counts itself.
enum class GenericEvent : std::uint8_t {
  cycles,
  instructions,
  branches,
  branch_misses,
  l1_loads,
  l1_load_misses,
  llc_load_misses,
  task_clock,
  page_faults,
};

// A hybrid CPU has one PMU for each kind of core, which counts only while the thread is there.
[[nodiscard]] PerfEvent generic_event(GenericEvent event, CoreKind kind = CoreKind::uniform);
[[nodiscard]] PerfEvent raw_event(const PmuEvent& event, CoreKind kind = CoreKind::uniform);
// The same event for the PMU of that kind of core.
[[nodiscard]] PerfEvent for_core_kind(PerfEvent event, CoreKind kind);

// The kernel refused an event.
class CounterError : public Error {
 public:
  CounterError(const PerfEvent& event, int cause);
  [[nodiscard]] int cause() const { return cause_; }  // As in errno.

 private:
  int cause_;
};

// Events of the calling thread that are on the PMU all together or not at all: their counts are
// exact and never multiplexed. A process forked later must open its own.
class EventGroup {
 public:
  static constexpr std::size_t most_events = 16;
  // In the order of the events.
  using Counts = std::array<std::uint64_t, most_events>;

  // Since the group was opened.
  struct Reading {
    Counts totals{};
    // Started but off the PMU, as while the thread is on a hybrid's other kind of core.
    std::uint64_t missed_ns = 0;
  };

  // Opens them stopped. Throws CounterError.
  explicit EventGroup(std::span<const PerfEvent> events);

  [[nodiscard]] std::size_t size() const { return events_.size(); }

  // Groups compete for counters only while started, so keep many open and start one at a time.
  void start() const noexcept;
  void stop() const noexcept;

  // One system call and no allocation. Nothing once the group has had to do without its counters,
  // as when another program takes them; it then stays off until it is started again.
  [[nodiscard]] std::optional<Reading> read() const noexcept;

 private:
  std::vector<FileDescriptor> events_;
};

// Nothing unless the group was counting all the way from one reading to the other.
[[nodiscard]] std::optional<EventGroup::Counts> counts_between(
    const std::optional<EventGroup::Reading>& before,
    const std::optional<EventGroup::Reading>& after);

// Groups that each hold `leader` and then as many of `events`, in order, as this CPU really counts
// at once, from one to `most_counters`. Throws Error(unsupported) for an event that fits in none.
[[nodiscard]] std::vector<std::vector<PerfEvent>> split_into_groups(
    const PerfEvent& leader, std::span<const PerfEvent> events, std::size_t most_counters);

// One event, summed over the programs that the calling thread starts from now on, and over their
// threads and children. Unless it is pinned, it may have to share a counter with other events. If
// it is pinned and once finds no counter, it counts no more of that thread.
class ProgramCounter {
 public:
  struct Reading {
    std::uint64_t count = 0;
    std::uint64_t running_ns = 0;  // For how long it had a counter.
  };

  // Throws CounterError.
  ProgramCounter(const PerfEvent& event, bool pinned);

  // Zeros if it never ran.
  [[nodiscard]] Reading read() const;

 private:
  FileDescriptor event_;
};

}  // namespace uopscope

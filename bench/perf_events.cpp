#include "bench/perf_events.h"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <functional>
#include <system_error>

#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

struct GenericEncoding {
  std::string_view name;
  std::uint32_t type;
  std::uint64_t config;
};

constexpr std::uint64_t cache_reads(std::uint64_t cache, std::uint64_t result) {
  return cache | (std::uint64_t{PERF_COUNT_HW_CACHE_OP_READ} << 8U) | (result << 16U);
}

// In the order of GenericEvent.
constexpr auto generic_encodings = std::to_array<GenericEncoding>({
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"L1-dcache-loads", PERF_TYPE_HW_CACHE,
     cache_reads(PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_RESULT_ACCESS)},
    {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE,
     cache_reads(PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_RESULT_MISS)},
    {"LLC-load-misses", PERF_TYPE_HW_CACHE,
     cache_reads(PERF_COUNT_HW_CACHE_LL, PERF_COUNT_HW_CACHE_RESULT_MISS)},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
});

std::optional<std::int64_t> hybrid_pmu_type(CoreKind kind) {
  if (kind == CoreKind::uniform) {
    return std::nullopt;
  }
  const auto type = read_first_line(fmt::format("/sys/bus/event_source/devices/cpu_{}/type",
                                                kind == CoreKind::performance ? "core" : "atom"));
  return type ? parse_integer(*type) : std::nullopt;
}

perf_event_attr user_mode_attributes(const PerfEvent& event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.config1 = event.config1;
  attributes.config2 = event.config2;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return attributes;
}

FileDescriptor open_for_this_thread(const PerfEvent& event, perf_event_attr& attributes,
                                    int leader) {
  FileDescriptor opened(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC)));
  if (!opened) {
    throw CounterError(event, errno);
  }
  return opened;
}

std::string meaning_of_refusal(int cause) {
  switch (cause) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
      return "this machine has no such counter";
    case EINVAL:
      return "it is not an event of this core, or does not fit beside the cycle counter";
    case EBUSY:
      return "something else holds the counters";
    default:
      return std::generic_category().message(cause);
  }
}

// Opening checks a group against an idle PMU. Only starting it shows whether it fits now.
bool can_count_together(std::span<const PerfEvent> events) {
  const EventGroup group(events);
  group.start();
  const auto before = group.read();
  return counts_between(before, group.read()).has_value();
}

bool fits_as_larger_group(std::span<const PerfEvent> events) {
  try {
    return can_count_together(events);
  } catch (const CounterError&) {
    return false;
  }
}

}  // namespace

PerfEvent generic_event(GenericEvent event, CoreKind kind) {
  const GenericEncoding& encoding = generic_encodings.at(static_cast<std::size_t>(event));
  return for_core_kind(
      {.name = std::string(encoding.name), .type = encoding.type, .config = encoding.config}, kind);
}

PerfEvent raw_event(const PmuEvent& event, CoreKind kind) {
  return for_core_kind(
      {.name = std::string(event.name), .type = PERF_TYPE_RAW, .config = event.config()}, kind);
}

PerfEvent for_core_kind(PerfEvent event, CoreKind kind) {
  const auto pmu = hybrid_pmu_type(kind);
  if (pmu && event.type == PERF_TYPE_RAW) {
    event.type = static_cast<std::uint32_t>(*pmu);
  } else if (pmu && (event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE)) {
    event.config |= static_cast<std::uint64_t>(*pmu) << 32U;  // PERF_PMU_TYPE_SHIFT
  }
  return event;
}

CounterError::CounterError(const PerfEvent& event, int cause)
    : Error(ExitStatus::unsupported,
            fmt::format("cannot count {}: {}", in_quotes(event.name), meaning_of_refusal(cause))),
      cause_(cause) {}

EventGroup::EventGroup(std::span<const PerfEvent> events) {
  if (events.empty() || events.size() > most_events) {
    throw Error(ExitStatus::failed, fmt::format("a group holds 1 to {} events", most_events));
  }
  for (const PerfEvent& event : events) {
    perf_event_attr attributes = user_mode_attributes(event);
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (events_.empty()) {
      attributes.disabled = 1;
      attributes.pinned = 1;
    }
    events_.push_back(
        open_for_this_thread(event, attributes, events_.empty() ? -1 : events_.front().get()));
  }
}

void EventGroup::start() const noexcept {
  ioctl(events_.front().get(), PERF_EVENT_IOC_ENABLE, 0);
}

void EventGroup::stop() const noexcept {
  ioctl(events_.front().get(), PERF_EVENT_IOC_DISABLE, 0);
}

std::optional<EventGroup::Reading> EventGroup::read() const noexcept {
  struct {
    std::uint64_t size;
    std::uint64_t enabled_ns;
    std::uint64_t running_ns;
    Counts totals;
  } record{};
  // A pinned group that cannot have its counters reads as end of file.
  if (::read(events_.front().get(), &record, sizeof record) <= 0) {
    return std::nullopt;
  }
  return Reading{record.totals, record.enabled_ns - record.running_ns};
}

std::optional<EventGroup::Counts> counts_between(const std::optional<EventGroup::Reading>& before,
                                                 const std::optional<EventGroup::Reading>& after) {
  if (!before || !after || before->missed_ns != after->missed_ns) {
    return std::nullopt;
  }
  EventGroup::Counts counts{};
  std::ranges::transform(after->totals, before->totals, counts.begin(), std::minus());
  return counts;
}

std::vector<std::vector<PerfEvent>> split_into_groups(const PerfEvent& leader,
                                                      std::span<const PerfEvent> events,
                                                      std::size_t most_counters) {
  std::vector<std::vector<PerfEvent>> groups{{leader}};
  for (const PerfEvent& event : events) {
    std::vector<PerfEvent>& group = groups.back();
    group.push_back(event);
    if (group.size() > 2) {
      if (group.size() <= std::min(most_counters + 1, EventGroup::most_events) &&
          fits_as_larger_group(group)) {
        continue;
      }
      group.pop_back();
      groups.push_back({leader, event});
    }
    if (!can_count_together(groups.back())) {
      throw CounterError(event, EBUSY);
    }
  }
  return groups;
}

ProgramCounter::ProgramCounter(const PerfEvent& event, bool pinned) {
  // This thread's own event stays off. A child's copy starts at exec and is added in at its exit.
  perf_event_attr attributes = user_mode_attributes(event);
  attributes.disabled = 1;
  attributes.inherit = 1;
  attributes.enable_on_exec = 1;
  attributes.pinned = pinned ? 1 : 0;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
  event_ = open_for_this_thread(event, attributes, -1);
}

ProgramCounter::Reading ProgramCounter::read() const {
  Reading reading;
  return ::read(event_.get(), &reading, sizeof reading) == sizeof reading ? reading : Reading{};
}

}  // namespace uopscope

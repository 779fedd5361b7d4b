#include "bench/kernel_counters.h"

#include <array>
#include <cmath>

#include "analysis/estimator.h"

namespace uopscope {
namespace {

using GroupCounts = std::array<double, EventGroup::most_events>;

std::optional<GroupCounts> count_difference(const EventGroup& group, const RunPair& runs) {
  std::array<std::array<std::uint64_t, EventGroup::most_events>, 3> totals{};
  const auto read = [&](std::size_t moment) {
    return group.read(std::span(totals.at(moment)).first(group.size()));
  };
  if (!read(0)) return std::nullopt;
  runs.run_short();
  if (!read(1)) return std::nullopt;
  runs.run_long();
  if (!read(2)) return std::nullopt;
  GroupCounts counts{};
  for (std::size_t i = 0; i < group.size(); ++i) {
    counts.at(i) = static_cast<double>(totals[2].at(i) - totals[1].at(i)) -
                   static_cast<double>(totals[1].at(i) - totals[0].at(i));
  }
  return counts;
}

}  // namespace

std::vector<std::string> CounterSetup::event_names() const {
  std::vector<std::string> names;
  for (const std::vector<PerfEvent>& group : groups) {
    for (const PerfEvent& event : std::span(group).subspan(1)) names.push_back(event.name);
  }
  return names;
}

KernelCounters::KernelCounters(const CounterSetup& setup) : cycles_(std::span(&setup.cycles, 1)) {
  for (const std::vector<PerfEvent>& group : setup.groups) groups_.emplace_back(group);
  cycles_.start();
}

std::optional<double> KernelCounters::count_cycles(const RunPair& runs) const {
  const std::optional<GroupCounts> counts = count_difference(cycles_, runs);
  return counts ? std::optional(counts->front()) : std::nullopt;
}

void KernelCounters::count_events(const RunPair& runs, std::span<double> counts) const {
  constexpr int repeats = 3;
  cycles_.stop();
  for (const EventGroup& group : groups_) {
    std::vector<GroupCounts> repeated;
    group.start();
    for (int i = 0; i < repeats; ++i) {
      if (const auto difference = count_difference(group, runs)) repeated.push_back(*difference);
    }
    group.stop();
    for (std::size_t event = 1; event < group.size(); ++event) {
      std::vector<double> values;
      values.reserve(repeated.size());
      for (const GroupCounts& each : repeated) values.push_back(each.at(event));
      counts.front() = values.empty() ? std::nan("") : middle_of(std::move(values)).mean;
      counts = counts.subspan(1);
    }
  }
  cycles_.start();
}

}  // namespace uopscope

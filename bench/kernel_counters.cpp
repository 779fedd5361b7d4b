#include "bench/kernel_counters.h"

#include <array>
#include <cmath>

#include "analysis/estimator.h"

namespace uopscope {
namespace {

using GroupCounts = std::array<double, EventGroup::most_events>;

std::optional<GroupCounts> count_difference(const EventGroup& group, const RunPair& runs) {
  const auto start = group.read();
  runs.run_short();
  const auto middle = group.read();
  runs.run_long();
  const auto end = group.read();
  const auto in_short = counts_between(start, middle);
  const auto in_long = counts_between(middle, end);
  if (!in_short || !in_long) return std::nullopt;
  GroupCounts counts{};
  for (std::size_t i = 0; i < group.size(); ++i) {
    counts.at(i) = static_cast<double>(in_long->at(i)) - static_cast<double>(in_short->at(i));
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
  if (counts) return counts->front();
  // Having lost its counter, it would not ask for one again by itself.
  cycles_.start();
  return std::nullopt;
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

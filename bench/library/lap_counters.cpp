#include "bench/library/lap_counters.h"

#include <algorithm>

namespace uopscope {
namespace {

bool can_open_event(const PerfEvent& event) {
  try {
    const EventGroup group({&event, 1});
    return true;
  } catch (const CounterError&) {
    return false;
  }
}

}  // namespace

LapCounters::LapCounters(std::span<const CountedEvent> events) {
  // Any core has this many to spare, even with the kernel's watchdog on.
  constexpr std::size_t counters_in_turn = 2;
  std::vector<PerfEvent> others;
  for (const CountedEvent& each : events.subspan(1)) {
    if (can_open_event(each.event)) others.push_back(each.event);
  }
  for (const auto& group : split_into_groups(events.front().event, others, counters_in_turn)) {
    Turn& turn = turns_.emplace_back(Turn{EventGroup(group)});
    for (const PerfEvent& event : group) {
      const auto name_of_event = [](const CountedEvent& each) { return each.event.name; };
      turn.meanings.push_back(std::ranges::find(events, event.name, name_of_event)->counted);
    }
  }
}

void LapCounters::start() {
  const EventGroup& group = turns_.at(current_).group;
  group.start();
  before_ = group.read();
}

void LapCounters::stop(MeterLap& lap) {
  const auto& [group, meanings] = turns_.at(current_);
  const auto counts = counts_between(before_, group.read());
  group.stop();
  for (std::size_t i = 0; counts && i < meanings.size(); ++i) {
    lap.counts.at(static_cast<std::size_t>(meanings[i])) = static_cast<double>(counts->at(i));
  }
  current_ = (current_ + 1) % turns_.size();
}

}  // namespace uopscope

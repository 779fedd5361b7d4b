#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/counts/kernel_counts.h"

namespace uopscope {

struct EventMeaning {
  // Exactly one of these two is set; `port` has no uops yet.
  std::optional<Counted> counted;
  std::optional<PortCount> port;
  // Of several events for one thing, those of the lowest rank are used, and added up.
  int rank = 0;
};

// Lower case, with hyphens for spaces and underscores.
[[nodiscard]] std::string event_key(std::string_view name);

// For an event's name without PMU or modifiers, or a column's title. Nothing if it is of no use.
[[nodiscard]] std::optional<EventMeaning> meaning_of_event(std::string_view name);

// For a top-down percentage that perf derives, such as "tma_backend_bound".
[[nodiscard]] std::optional<Counted> meaning_of_metric(std::string_view name);

}  // namespace uopscope

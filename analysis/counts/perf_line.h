#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/counts/event_meanings.h"

// One line of `perf stat` output, in any of its three layouts.
namespace uopscope {

// What a line's figures were counted over.
struct PerfPlace {
  std::string time;  // The end of an interval (-I).
  std::string unit;  // A CPU, core, socket or thread, where perf did not add them up.

  friend auto operator<=>(const PerfPlace&, const PerfPlace&) = default;
};

struct PerfCount {
  std::string event;  // Without PMU and modifiers, as event_key spells it.
  std::string modes;  // "u" or "k" if only that mode was counted.
  EventMeaning meaning;
  std::string count;  // As written.
  double running = 1;
};

struct PerfMetric {
  Counted counted = Counted::slots;
  double percent = 0;
};

struct PerfLine {
  std::size_t number = 0;
  // It reports some event, whether or not one of use.
  bool is_perf_output = false;
  // Each is empty where the line does not say, as when it only continues the one above.
  std::optional<PerfPlace> place;
  std::optional<std::string> pmu;  // "cpu_atom"; "" for the only one.
  std::optional<PerfCount> count;
  std::optional<PerfMetric> metric;
};

// Throws Error if the line has an event of use but its count cannot be told.
[[nodiscard]] PerfLine parse_perf_line(std::string_view text, std::size_t number);

}  // namespace uopscope

#include "analysis/counts/perf_run.h"

#include <algorithm>
#include <map>

#include "analysis/counts/count_reader.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr InputLimit pmus_limit{64, "PMUs in a run"};

// One event, added up over intervals and CPUs.
struct EventTotal {
  const PerfLine* first = nullptr;
  double total = 0;
  double running = 1;

  [[nodiscard]] const PerfCount& event() const { return *first->count; }
};

// Everything that one PMU counted in a run.
struct PmuTotals {
  std::string pmu;
  std::vector<EventTotal> events;
  std::vector<const PerfLine*> metrics;
  std::map<PerfPlace, double> cycles_by_place;

  void add(const PerfLine& line, double count) {
    const auto is_same = [&](const EventTotal& other) {
      return other.event().event == line.count->event && other.event().modes == line.count->modes;
    };
    const auto found = std::ranges::find_if(events, is_same);
    EventTotal& event = found != events.end() ? *found : events.emplace_back(EventTotal{&line});
    counted_events_limit.enforce(events.size(), line.number);
    event.total += count;
    event.running = std::min(event.running, line.count->running);
    if (line.count->meaning.counted == Counted::cycles) {
      cycles_by_place.emplace(*line.place, count);
    }
  }
};

// In the order of their first lines. An event that was never counted is left out.
std::vector<PmuTotals> add_up_run(const PerfRun& run) {
  // perf prints no count with three decimals.
  CountReader numbers(".,");
  for (const PerfLine& line : run.lines) {
    numbers.observe(line.count ? std::string_view(line.count->count) : "");
  }
  std::vector<PmuTotals> pmus;
  std::map<std::string, std::size_t> index;
  const auto totals_of = [&](const PerfLine& line) -> PmuTotals& {
    const auto [entry, is_new] = index.emplace(*line.pmu, pmus.size());
    pmus_limit.enforce(index.size(), line.number);
    return is_new ? pmus.emplace_back(PmuTotals{.pmu = *line.pmu}) : pmus[entry->second];
  };
  for (const PerfLine& line : run.lines) {
    if (line.count) {
      if (const auto count = numbers.read(line.count->count, line.number, line.count->event)) {
        totals_of(line).add(line, *count);
      }
    }
    if (line.metric) {
      totals_of(line).metrics.push_back(&line);
    }
  }
  return pmus;
}

// perf's own top-down percentages, as slots out of 100: each interval or CPU weighs its cycles.
void take_metrics(const PmuTotals& totals, KernelCounts& kernel) {
  std::map<Counted, std::pair<double, double>> sums_and_weights;
  for (const PerfLine* line : totals.metrics) {
    const auto cycles = totals.cycles_by_place.find(*line->place);
    const double weight =
        cycles != totals.cycles_by_place.end() ? std::max(cycles->second, 1.0) : 1;
    sums_and_weights[line->metric->counted].first += weight * line->metric->percent;
    sums_and_weights[line->metric->counted].second += weight;
  }
  for (const auto& [counted, sum_and_weight] : sums_and_weights) {
    kernel[counted] = sum_and_weight.first / sum_and_weight.second;
    kernel[Counted::slots] = 100;
  }
}

// Events counted in `modes` come first. Others fill in unless `strict`.
void take_events(const PmuTotals& totals, const std::string& modes, bool strict,
                 KernelCounts& kernel) {
  const auto preference = [&](const EventTotal& total) {
    return std::pair(total.event().modes != modes, total.event().meaning.rank);
  };
  std::vector<EventTotal> events = totals.events;
  std::ranges::stable_sort(events, {}, preference);
  std::map<Counted, const EventTotal*> chosen;
  for (const EventTotal& total : events) {
    const EventMeaning& meaning = total.event().meaning;
    const bool other_modes = total.event().modes != modes;
    if (other_modes && strict) {
      continue;
    }
    if (meaning.port) {
      kernel.ports.emplace_back(*meaning.port).uops = total.total;
    } else if (const EventTotal& best = *chosen.emplace(*meaning.counted, &total).first->second;
               best.event().modes == total.event().modes && preference(best) == preference(total)) {
      kernel[*meaning.counted] = kernel[*meaning.counted].value_or(0) + total.total;
    } else {
      continue;
    }
    kernel.least_running = std::min(kernel.least_running, total.running);
    kernel.mixes_modes |= other_modes;
  }
}

// For each mode in which cycles were counted, that count.
std::map<std::string, const EventTotal*> cycles_by_modes(const PmuTotals& totals) {
  std::map<std::string, const EventTotal*> cycles;
  for (const EventTotal& total : totals.events) {
    if (total.event().meaning.counted == Counted::cycles) {
      cycles.emplace(total.event().modes, &total);
    }
  }
  if (cycles.empty()) {
    cycles[totals.events.empty() ? "" : totals.events.front().event().modes] = nullptr;
  }
  return cycles;
}

KernelCounts kernel_of_pmu(const PmuTotals& totals, const std::string& modes, bool one_of_modes,
                           KernelCounts kernel) {
  if (!totals.pmu.empty()) {
    kernel.name += " (" + totals.pmu + ")";
  }
  if (totals.pmu == "cpu_core") {
    kernel.core_kind = CoreKind::performance;
  } else if (totals.pmu == "cpu_atom") {
    kernel.core_kind = CoreKind::efficiency;
  }
  if (one_of_modes && !modes.empty()) {
    kernel.name += modes == "u" ? " (user)" : " (kernel)";
  }
  take_events(totals, modes, one_of_modes, kernel);
  if ((!one_of_modes || modes.empty()) && !kernel[Counted::retiring_slots]) {
    take_metrics(totals, kernel);
  }
  return kernel;
}

}  // namespace

std::vector<KernelCounts> kernels_of_run(const PerfRun& run, const std::string& name) {
  KernelCounts blank{.name = name};
  if (run.title != "system wide" && !run.title.starts_with("CPU(s) ") &&
      !contains(run.title, " id '")) {
    const auto words = split_words(run.title);
    blank.command.assign(words.begin(), words.end());
  }
  std::vector<KernelCounts> kernels;
  const PerfLine* idle = nullptr;
  for (const PmuTotals& totals : add_up_run(run)) {
    const auto all_modes = cycles_by_modes(totals);
    for (const auto& [modes, cycles] : all_modes) {
      KernelCounts kernel = kernel_of_pmu(totals, modes, all_modes.size() > 1, blank);
      // A program may well spend no cycle on one kind of core, or in one mode.
      if (kernel[Counted::cycles] == 0) {
        idle = cycles->first;
      } else {
        kernels.push_back(std::move(kernel));
      }
    }
  }
  if (kernels.empty() && idle != nullptr) {
    refuse_line(idle->number, in_quotes(name) + " has zero cycles");
  }
  if (kernels.empty()) {
    kernels.push_back(std::move(blank));
  }
  return kernels;
}

}  // namespace uopscope

// Cuts saved `perf stat` output into runs.
#include "analysis/counts/perf_stat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/counts/count_reader.h"
#include "analysis/counts/perf_run.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::string_view perf_title_start = "Performance counter stats for ";
constexpr std::size_t longest_perf_line = 16384;

// From "... for './a 1' (5 runs):" or "... for process id '12':".
std::string title_in_line(std::string_view line) {
  line.remove_prefix(line.find(perf_title_start) + perf_title_start.size());
  line = line.substr(0, line.rfind('\'') + 1);
  if (line.size() > 2 && line.starts_with('\'')) {
    line = line.substr(1, line.size() - 2);
  }
  return line.empty() ? "perf stat" : std::string(line);
}

// A quoted mail has "> " before each line.
std::string_view without_quote_marks(std::string_view line) {
  const auto is_mark = [](char c) { return c == '>' || is_space(c); };
  return trim({std::ranges::find_if_not(line, is_mark), line.end()});
}

// Gathers lines into runs. Without titles, an event that comes again starts the next run.
class RunCutter {
 public:
  void add(std::string_view text, std::size_t number) {
    kernels_limit.enforce(runs_.size(), number);
    if (contains(text, perf_title_start)) {
      end_run();
      run_.title = title_in_line(text);
    } else if (text.starts_with("# started on") || contains(text, "seconds time elapsed")) {
      end_run();
    } else if (!text.empty()) {
      add(parse_perf_line(text, number));
    }
  }

  [[nodiscard]] std::vector<PerfRun> finish() {
    end_run();
    // Beside titled runs, a lone line such as "100 cycles" is the program's own output.
    if (std::ranges::any_of(runs_, [](const PerfRun& run) { return !run.title.empty(); })) {
      std::erase_if(runs_,
                    [](const PerfRun& run) { return run.title.empty() && run.lines.size() < 2; });
    }
    return std::move(runs_);
  }

 private:
  void add(PerfLine line) {
    const PerfPlace place = line.place.value_or(place_);
    const std::string pmu = line.pmu.value_or(pmu_);
    if (line.count && !run_.lines.empty() && starts_other_intervals(place.time)) {
      end_run();
    }
    if (line.count && !seen_.emplace(place, pmu, line.count->event, line.count->modes).second) {
      if (run_.title.empty()) {
        end_run();
        seen_.emplace(place, pmu, line.count->event, line.count->modes);
      } else {
        line.count.reset();  // The same event in a second group.
      }
    }
    line.place = place_ = place;
    line.pmu = pmu_ = pmu;
    has_output_ |= line.is_perf_output || line.metric;
    if (line.count || line.metric) {
      run_.lines.push_back(std::move(line));
    }
  }

  [[nodiscard]] bool starts_other_intervals(const std::string& time) const {
    const std::string& before = run_.lines.back().place->time;
    return time.empty() != before.empty() || parse_decimal(time) < parse_decimal(before);
  }

  void end_run() {
    if (has_output_ || !run_.title.empty()) {
      runs_.push_back(std::move(run_));
    }
    run_ = {};
    seen_.clear();
    pmu_.clear();
    place_ = {};
    has_output_ = false;
  }

  std::vector<PerfRun> runs_;
  PerfRun run_;
  bool has_output_ = false;
  std::set<std::tuple<PerfPlace, std::string, std::string, std::string>> seen_;
  PerfPlace place_;
  std::string pmu_;
};

std::vector<PerfRun> cut_into_runs(std::string_view text) {
  RunCutter cutter;
  std::string object;  // One that a tool such as jq has spread over several lines.
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = without_quote_marks(take_line(text).substr(0, longest_perf_line));
    if (line == "{" || (!object.empty() && line.starts_with('"'))) {
      object += object.size() < longest_perf_line ? line : "";
      continue;
    }
    if (!object.empty()) {
      cutter.add(std::exchange(object, ""), number);
    }
    cutter.add(line, number);
  }
  return cutter.finish();
}

bool has_intervals(const PerfRun& run) {
  return !run.lines.empty() && !run.lines.front().place->time.empty();
}

// With --summary, the totals follow the intervals. Multiplexed ones are scaled a little otherwise.
bool repeats_totals(const KernelCounts& summary, const KernelCounts& intervals) {
  return std::ranges::equal(summary.counts, intervals.counts,
                            [](auto a, auto b) { return a.has_value() == b.has_value(); }) &&
         std::abs(summary[Counted::cycles].value_or(0) - intervals[Counted::cycles].value_or(0)) <=
             0.05 * intervals[Counted::cycles].value_or(0);
}

}  // namespace

std::vector<KernelCounts> read_perf_stat(std::string_view text, std::string_view name) {
  std::vector<KernelCounts> kernels;
  std::optional<std::size_t> intervals;  // Where the last run's kernels start, if it had intervals.
  for (const PerfRun& run : cut_into_runs(text)) {
    const auto found = kernels_of_run(run, run.title.empty() ? std::string(name) : run.title);
    if (intervals && !has_intervals(run) && repeats_totals(found.front(), kernels[*intervals])) {
      kernels.resize(*intervals);
    }
    intervals = has_intervals(run) ? std::optional(kernels.size()) : std::nullopt;
    kernels.insert(kernels.end(), found.begin(), found.end());
    kernels_limit.enforce(kernels.size());
  }
  std::map<std::string, int> uses;
  for (KernelCounts& kernel : kernels) {
    if (const int use = ++uses[kernel.name]; use > 1) {
      kernel.name += fmt::format(" #{}", use);
    }
  }
  return kernels;
}

}  // namespace uopscope

#include "benchmarks/suite/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace uopscope::suite {
namespace {

// A larger input fits the caches less well, so each item may cost somewhat more.
constexpr double growth_allowed = 1.5;

double megabytes_of(const Cost& cost) {
  return static_cast<double>(cost.peak_bytes) / 1e6;
}

std::string duration_text(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return fmt::format("{:.{}f} ms", 1000 * seconds, seconds < 0.001 ? 1 : 0);
}

std::string input_text(const Job& job) {
  if (job.sizes.size() == 1) return job.input;
  const auto amount = [&](std::size_t i) { return fmt::group_digits(job.sizes.at(i).amount); };
  return fmt::format("{} / {} / {} {}", amount(0), amount(1), amount(2), job.input);
}

class SummaryWriter {
 public:
  explicit SummaryWriter(const Outcomes& outcomes) : outcomes_(outcomes) {}

  void add_row(const Job& job) {
    std::vector<std::string> cells;
    for (std::size_t size = 0; size < job.sizes.size(); ++size) cells.push_back(cell(job, size));
    if (std::ranges::all_of(cells, &std::string::empty)) return;
    if (cells.size() == 1) cells = {"", cells[0], ""};
    table_ += fmt::format("| `{}` | {} | {} |\n", job.name, input_text(job), join(cells, " | "));
    for (std::size_t size = 1; size < job.sizes.size(); ++size) check_growth(job, size);
  }

  void compare_with_cult(std::string_view sweep, double target) {
    const auto ours = typical_cost(sweep, 0);
    const auto cult = typical_cost(cult_job, 0);
    if (!ours || !cult) return;
    const double ratio = cult->seconds / ours->seconds;
    remark(ratio < target ? ExitStatus::disagreements : ExitStatus::done,
           fmt::format("`{}` is {:.1f} times as fast as cult; the target is {}.", sweep, ratio,
                       target));
  }

  Summary finish() && { return {table_ + (remarks_.empty() ? "" : "\n") + remarks_, status_}; }

 private:
  // The median run's times, and the highest peak.
  [[nodiscard]] std::optional<Cost> typical_cost(std::string_view job, std::size_t size) const {
    const auto found = outcomes_.find({std::string(job), size});
    if (found == outcomes_.end() || found->second.failure) return std::nullopt;
    std::vector<Cost> runs = found->second.runs;
    std::ranges::sort(runs, {}, &Cost::seconds);
    Cost cost = runs.at((runs.size() - 1) / 2);
    cost.peak_bytes = std::ranges::max(runs, {}, &Cost::peak_bytes).peak_bytes;
    return cost;
  }

  std::string cell(const Job& job, std::size_t size) {
    const auto found = outcomes_.find({job.name, size});
    if (found == outcomes_.end()) return "";
    const auto& [runs, failure] = found->second;
    if (failure == ExitStatus::unsupported) return "cannot run here";
    if (failure) {
      remark(ExitStatus::failed, fmt::format("`{}` failed.", job.name));
      return "failed";
    }
    const Cost cost = *typical_cost(job.name, size);
    std::string text = duration_text(cost.seconds);
    if (job.runs) {
      text += ", slowest " + duration_text(std::ranges::max(runs, {}, &Cost::seconds).seconds);
    }
    return fmt::format("{}, {:.0f} MB{}", text, megabytes_of(cost),
                       checked_target(job, job.sizes[size], cost));
  }

  std::string checked_target(const Job& job, const Size& size, const Cost& cost) {
    if (!size.target_seconds) return "";
    std::string target = duration_text(*size.target_seconds);
    if (size.target_megabytes) target += fmt::format(", {} MB", *size.target_megabytes);
    if (cost.seconds > *size.target_seconds ||
        (size.target_megabytes && megabytes_of(cost) > *size.target_megabytes)) {
      remark(ExitStatus::disagreements,
             fmt::format("`{}` misses its target of {}.", job.name, target));
    }
    return " (target " + target + ")";
  }

  // By CPU time, which other work on the machine disturbs least.
  void check_growth(const Job& job, std::size_t size) {
    const auto smaller = typical_cost(job.name, size - 1);
    const auto larger = typical_cost(job.name, size);
    if (!smaller || !larger) return;
    const double input = static_cast<double>(job.sizes[size].amount) /
                         static_cast<double>(job.sizes[size - 1].amount);
    for (const auto& [what, growth] :
         {std::pair("CPU time", larger->cpu_seconds / smaller->cpu_seconds),
          std::pair("memory", megabytes_of(*larger) / megabytes_of(*smaller))}) {
      if (growth <= growth_allowed * input) continue;
      remark(ExitStatus::disagreements,
             fmt::format("`{}` takes {:.0f} times the {} for {:.0f} times the input.", job.name,
                         growth, what, input));
    }
  }

  void remark(ExitStatus status, const std::string& text) {
    remarks_ += "- " + text + "\n";
    if (status != ExitStatus::done && status_ != ExitStatus::failed) status_ = status;
  }

  const Outcomes& outcomes_;
  std::string table_ = "| Job | Input | Small | Large | Ten times large |\n|---|---|---|---|---|\n";
  std::string remarks_;
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace

Summary summarise(std::span<const Job> jobs, const Outcomes& outcomes) {
  SummaryWriter writer(outcomes);
  for (const Job& job : jobs) writer.add_row(job);
  writer.compare_with_cult(sweep_job, 3);
  writer.compare_with_cult(sweep_without_ports_job, 10);
  return std::move(writer).finish();
}

}  // namespace uopscope::suite

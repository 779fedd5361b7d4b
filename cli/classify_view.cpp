// `classify` for people: text and Markdown.
#include <fmt/format.h>

#include <algorithm>

#include "cli/classify_report.h"
#include "instr_db/pmu_events.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Linux has no generic event for the last-level cache on Zen. This one is the same on all of them.
std::string amd_llc_miss_event() {
  const PmuEvent& event = *pmu_of(microarchitecture_named("zen4").core).find(PmuRole::llc_misses);
  return fmt::format("cpu/event={:#x},umask={:#x},name=llc_misses/", event.code, event.unit_mask);
}

std::string percent_of(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "";
}

std::string cycle_share_cell(const CycleShare& share) {
  if (share.known() || (share.least == 0 && share.most == 1)) {
    return percent_of(share.known());
  }
  return share.least == 0 ? "<=" + percent_of(share.most)
                          : fmt::format("{:.1f}-{}", 100 * share.least, percent_of(share.most));
}

// "61,571,150"
std::string grouped_count(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

Facts cost_model_facts(const SourcedCostModel& costs) {
  const CostModel& model = costs.model;
  return {{{"Issue width (peak IPC)", fmt::format("{} ({})", model.width, costs.width_source)},
           {"LLC miss penalty",
            fmt::format("{} cycles ({})", model.llc_penalty, costs.llc_penalty_source)},
           {"Misprediction penalty",
            fmt::format("{} cycles ({})", model.branch_penalty, costs.branch_penalty_source)}}};
}

Grid verdict_grid(const ClassifyReport& report) {
  Grid grid{.columns = {{"kernel"},
                        {"IPC", Align::right},
                        {"efficiency", Align::right},
                        {"memory", Align::right},
                        {"branch", Align::right},
                        {"other", Align::right},
                        {"verdict"}}};
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    const Classification& result = report.results[i];
    grid.rows.push_back({report.kernels[i].name, figure_cell(result.ipc),
                         percent_of(result.efficiency), cycle_share_cell(result.memory),
                         cycle_share_cell(result.branch), cycle_share_cell(result.other),
                         std::string(to_string(result.verdict()))});
  }
  return grid;
}

Grid counter_rate_grid(const ClassifyReport& report) {
  Grid grid{.columns = {{"kernel"},
                        {"branches/instr", Align::right},
                        {"misses/branch", Align::right},
                        {"L1 misses/load", Align::right},
                        {"LLC misses/L1 miss", Align::right}}};
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    const Classification& result = report.results[i];
    if (result.branches_per_instruction || result.misses_per_branch || result.l1_misses_per_load ||
        result.llc_misses_per_l1_miss) {
      grid.rows.push_back({report.kernels[i].name, percent_of(result.branches_per_instruction),
                           percent_of(result.misses_per_branch),
                           percent_of(result.l1_misses_per_load),
                           percent_of(result.llc_misses_per_l1_miss)});
    }
  }
  return grid;
}

std::string overlap_explanation(const KernelCounts& kernel, const AccessOverlap& overlap,
                                const CostModel& model) {
  return fmt::format(
      "{} loads and {} stores in {} cycles are {:.2f} cycles per access, which is a throughput "
      "and not a latency: at {} cycles a load, about {:.1f} loads are in flight.",
      grouped_count(*kernel[Counted::loads]), grouped_count(*kernel[Counted::stores]),
      grouped_count(*kernel[Counted::cycles]), overlap.cycles_per_access, model.load_latency,
      overlap.loads_in_flight);
}

void add_kernel_notes(const ClassifyReport& report, View& view) {
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    const KernelCounts& kernel = report.kernels[i];
    const Classification& result = report.results[i];
    std::vector<std::string> lines;
    if (result.verdict() == CounterVerdict::undetermined) {
      lines.push_back("Still possible: " + join(possible_names(result), ", ") + ".");
    }
    lines.insert(lines.end(), result.notes.begin(), result.notes.end());
    if (result.overlap) {
      lines.push_back(overlap_explanation(kernel, *result.overlap, report.model_of(kernel)));
    }
    if (!lines.empty()) {
      view.heading(kernel.name, 2);
      view.paragraph(join(lines, "\n"));
    }
  }
}

void add_settling_advice(const ClassifyReport& report, View& view) {
  std::optional<std::vector<std::string>> program;
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    if (report.results[i].verdict() == CounterVerdict::undetermined) {
      const auto& command = report.kernels[i].command;
      program = !program || program == command ? command : std::vector<std::string>();
    }
  }
  if (!program) {
    return;
  }
  view.paragraph("A counter that is missing is unknown, not zero. This would settle the verdict:");
  view.preformatted(settling_command(*program, report.costs.model));
  if (!report.costs.model.vendor) {
    view.paragraph("On AMD, write " + amd_llc_miss_event() + " for LLC-load-misses.");
  }
}

}  // namespace

std::vector<std::string_view> possible_names(const Classification& result) {
  std::vector<std::string_view> names(result.possible.size());
  std::ranges::transform(result.possible, names.begin(),
                         [](CounterVerdict v) { return to_string(v); });
  return names;
}

std::string settling_command(const std::vector<std::string>& program, const CostModel& model) {
  std::vector<std::string> words(program.size());
  std::ranges::transform(program, words.begin(), shell_word);
  return fmt::format("perf stat -e cycles,instructions,branch-misses,{} -- {}",
                     model.vendor == Vendor::amd ? amd_llc_miss_event() : "LLC-load-misses",
                     words.empty() ? "PROGRAM" : join(words, " "));
}

View classify_view(const ClassifyReport& report) {
  View view;
  view.add(cost_model_facts(report.costs));
  if (report.efficiency_costs) {
    view.heading("On efficiency cores", 2);
    view.add(cost_model_facts(*report.efficiency_costs));
  }
  view.add(verdict_grid(report));
  if (Grid rates = counter_rate_grid(report); !rates.rows.empty()) {
    view.add(std::move(rates));
  }
  add_kernel_notes(report, view);
  add_settling_advice(report, view);
  if (std::ranges::count(report.results, CounterVerdict::dependency_bound,
                         &Classification::verdict) > 0) {
    view.paragraph(
        "Under 'dependency bound', the unexplained cycles may also be lost to busy ports or to the "
        "front end. 'uopscope run' on the hot loop tells which.");
  }
  if (const auto extremes = ipc_extremes(report.results)) {
    const auto describe = [&](std::size_t i) {
      return fmt::format("{} ({:.2f})", report.kernels[i].name, *report.results[i].ipc);
    };
    view.add(Facts{{{"Highest IPC", describe(extremes->highest)},
                    {"Lowest IPC", describe(extremes->lowest)}}});
  }
  return view;
}

}  // namespace uopscope

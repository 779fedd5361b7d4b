// `classify` for programs: JSON and CSV, with the same fields.
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "cli/classify_report.h"
#include "cli/json_text.h"
#include "support/text.h"

namespace uopscope {
namespace {

struct ClassifyFigure {
  std::string_view key;
  std::string text;  // Empty if unknown.
};

std::string share_as_percent(std::optional<double> share) {
  return figure_cell(share ? std::optional(100 * *share) : std::nullopt, 1);
}

std::array<ClassifyFigure, 14> classify_figures(const Classification& result,
                                                const CostModel& model) {
  const auto& overlap = result.overlap;
  return {{{"ipc", figure_cell(result.ipc)},
           {"peak_ipc", fmt::to_string(model.width)},
           {"efficiency_pct", share_as_percent(result.efficiency)},
           {"memory_pct", share_as_percent(result.memory.known())},
           {"branch_pct", share_as_percent(result.branch.known())},
           {"other_pct", share_as_percent(result.other.known())},
           {"branches_per_instruction", figure_cell(result.branches_per_instruction, 4)},
           {"misses_per_branch", figure_cell(result.misses_per_branch, 4)},
           {"l1_misses_per_load", figure_cell(result.l1_misses_per_load, 4)},
           {"llc_misses_per_l1_miss", figure_cell(result.llc_misses_per_l1_miss, 4)},
           {"cycles_per_access", overlap ? figure_cell(overlap->cycles_per_access) : ""},
           {"loads_in_flight", overlap ? figure_cell(overlap->loads_in_flight, 1) : ""},
           {"llc_penalty", fmt::to_string(model.llc_penalty)},
           {"branch_penalty", fmt::to_string(model.branch_penalty)}}};
}

// Written as text, so that figures keep their number of decimals and each kernel its own line.
void append_kernel_json(const KernelCounts& kernel, const Classification& result,
                        const CostModel& model, std::string& json) {
  const auto add = [&json](std::string_view key, std::string_view value) {
    json.append(", \"").append(key).append("\": ").append(value.empty() ? "null" : value);
  };
  json.append("{\"name\": ").append(compact_json(kernel.name));
  add("verdict", fmt::format("\"{}\"", to_string(result.verdict())));
  for (const auto& [key, text] : classify_figures(result, model)) {
    add(key, text);
  }
  for (const auto& [key, share] :
       {std::pair("memory_pct_range", result.memory), std::pair("branch_pct_range", result.branch),
        std::pair("other_pct_range", result.other)}) {
    if (!share.known()) {
      add(key, fmt::format("[{:.1f}, {:.1f}]", 100 * share.least, 100 * share.most));
    }
  }
  add("possible_verdicts", fmt::format("[\"{}\"]", join(possible_names(result), "\", \"")));
  if (result.verdict() == CounterVerdict::undetermined) {
    add("settle_with", compact_json(settling_command(kernel.command, model)));
  }
  add("notes", compact_json(result.notes));
  json += '}';
}

}  // namespace

Grid classify_csv(const ClassifyReport& report) {
  Grid grid{.columns = {{"name"}, {"verdict"}}};
  for (const ClassifyFigure& figure : classify_figures({}, {})) {
    grid.columns.push_back({std::string(figure.key), Align::right});
  }
  grid.columns.push_back({"possible_verdicts"});
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    const Classification& result = report.results[i];
    auto& row = grid.rows.emplace_back();
    row.reserve(grid.columns.size());
    row.push_back(report.kernels[i].name);
    row.emplace_back(to_string(result.verdict()));
    for (ClassifyFigure& figure : classify_figures(result, report.model_of(report.kernels[i]))) {
      row.push_back(std::move(figure.text));
    }
    row.push_back(join(possible_names(result), " or "));
  }
  return grid;
}

std::string classify_json(const ClassifyReport& report) {
  const SourcedCostModel& costs = report.costs;
  std::string json = fmt::format(
      "{{\"width\": {}, \"llc_penalty\": {}, \"branch_penalty\": {}, \"load_latency\": {},\n"
      " \"sources\": {},\n \"kernels\": [",
      costs.model.width, costs.model.llc_penalty, costs.model.branch_penalty,
      costs.model.load_latency,
      compact_json({{"width", costs.width_source},
                    {"llc_penalty", costs.llc_penalty_source},
                    {"branch_penalty", costs.branch_penalty_source}}));
  for (std::size_t i = 0; i < report.kernels.size(); ++i) {
    json += i == 0 ? "\n  " : ",\n  ";
    append_kernel_json(report.kernels[i], report.results[i], report.model_of(report.kernels[i]),
                       json);
  }
  nlohmann::ordered_json highest;
  nlohmann::ordered_json lowest;
  if (const auto extremes = ipc_extremes(report.results)) {
    highest = report.kernels[extremes->highest].name;
    lowest = report.kernels[extremes->lowest].name;
  }
  json += fmt::format("],\n \"highest_ipc\": {}, \"lowest_ipc\": {}}}\n", compact_json(highest),
                      compact_json(lowest));
  return json;
}

}  // namespace uopscope

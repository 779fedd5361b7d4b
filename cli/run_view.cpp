#include "cli/run_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/figure_view.h"
#include "instr_db/table_entries.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string capitalised(std::string_view text) {
  return to_upper(text.substr(0, 1)).append(text.substr(std::min<std::size_t>(text.size(), 1)));
}

std::string_view advice_for(LimitKind kind) {
  switch (kind) {
    case LimitKind::dependency:
      return "Shorten the chain, or split it into independent ones.";
    case LimitKind::ports:
      return "Use fewer of those instructions, or ones that run on other ports.";
    case LimitKind::front_end:
      return "Use fewer instructions, or unroll to take fewer branches.";
    case LimitKind::memory:
      return "Work on less data at a time, or prefetch it.";
    case LimitKind::branch:
      break;
  }
  return "Replace the branch with a conditional move or a mask.";
}

std::string cycles_text(const SnippetResult& result, bool is_predicted) {
  std::string text = fmt::format("{}{:.2f}", is_predicted ? "at least " : "", result.cycles);
  text += result.is_loop ? " a trip" : " an iteration";
  if (result.spread >= 0.005) text += fmt::format(", give or take {:.2f}", result.spread);
  if (result.unrolled_cycles) text += fmt::format(" ({:.2f} unrolled)", *result.unrolled_cycles);
  if (!result.unstable.empty()) text += "; unstable: " + result.unstable;
  return text;
}

std::string bottleneck_text(const Verdict& verdict, double cycles) {
  std::vector<std::string> limits;
  limits.reserve(verdict.limits.size() + 1);
  for (const Limit& limit : verdict.limits) limits.push_back(limit.what);
  if (verdict.kind) return fmt::format("{}: {}", verdict.kind_name(), join(limits, "; "));
  if (verdict.unexplained_cycles > 0.02 * cycles) {
    limits.push_back(fmt::format("{:.2f} cycles unexplained", verdict.unexplained_cycles));
  }
  return "mixed: " + join(limits, "; ");
}

Facts facts_of(const RunReport& report) {
  const SnippetResult& result = report.result;
  Facts facts;
  facts.add(report.is_predicted ? "Predicted cycles" : "Cycles",
            cycles_text(result, report.is_predicted));
  if (result.cycles > 0) {
    facts.add("IPC", fmt::format("{:.2f} ({} {})", result.instructions / result.cycles,
                                 short_figure(result.instructions),
                                 result.instructions == 1 ? "instruction" : "instructions"));
  }
  if (!result.verdict) return facts;
  const Verdict& verdict = *result.verdict;
  facts.add("Bottleneck", bottleneck_text(verdict, result.cycles));
  if (!verdict.kind) return facts;
  std::string headroom(advice_for(*verdict.kind));
  if (!verdict.others.empty()) {
    const Limit& next = std::ranges::max(verdict.others, {}, &Limit::cycles);
    headroom = fmt::format("{:.2f} cycles, down to the next limit ({}). {}",
                           std::max(result.cycles - next.cycles, 0.0), next.what, headroom);
  }
  facts.add("Headroom", headroom);
  return facts;
}

Grid limits_grid(const Verdict& verdict) {
  constexpr std::size_t most_others = 5;
  Grid grid{.columns = {{"Limit"}, {"Cycles", Align::right}}};
  bool has_evidence = false;
  for (const auto* limits : {&verdict.limits, &verdict.others}) {
    for (const Limit& limit : *limits) {
      if (grid.rows.size() >= verdict.limits.size() + most_others && limit.evidence.empty())
        continue;
      grid.rows.push_back({capitalised(limit.what), figure_cell(limit.cycles)});
      if (!limit.evidence.empty()) grid.rows.back().push_back(limit.evidence);
      has_evidence = has_evidence || !limit.evidence.empty();
    }
  }
  if (has_evidence) grid.columns.push_back({"Evidence"});
  return grid;
}

// What marks each row: the kinds of the binding limits that it is part of.
std::vector<std::string> marks_of(const SnippetResult& result) {
  std::vector<std::string> marks(result.rows.size());
  for (const Limit& limit : result.verdict->limits) {
    std::string_view mark = "branch";
    if (limit.kind == LimitKind::dependency) mark = "chain";
    if (limit.kind == LimitKind::ports) mark = "port";
    if (limit.kind == LimitKind::front_end && limit.what != "taken branches") continue;
    for (const std::size_t row : limit.rows) {
      if (!contains(marks[row], mark))
        marks[row].append(marks[row].empty() ? "" : " ").append(mark);
    }
  }
  return marks;
}

// Laid out here, since a core has too many ports for a grid's usual spacing.
std::string pressure_text(const SnippetResult& result) {
  constexpr std::size_t page_width = 98;
  constexpr std::size_t narrowest_text = 16;
  const PortPressure& pressure = result.pressure;
  const std::vector<std::string> marks = marks_of(result);
  std::vector<std::vector<std::string>> lines{{}};
  std::vector<double> totals(pressure.ports.size());
  const auto cell = [](double cycles) {
    // As many decimals as fit in four columns.
    const int decimals = static_cast<int>(cycles < 9.995) + static_cast<int>(cycles < 99.95);
    return cycles < 0.005 ? "." : fmt::format("{:.{}f}", cycles, decimals);
  };
  lines[0] = pressure.ports;
  lines[0].insert(lines[0].end(), {"Limit", "Instruction"});
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    std::vector<std::string>& line = lines.emplace_back();
    for (std::size_t port = 0; port < totals.size(); ++port) {
      totals[port] += pressure.cycles[row][port];
      line.push_back(cell(pressure.cycles[row][port]));
    }
    line.insert(line.end(), {marks[row], result.rows[row].text});
  }
  if (!totals.empty()) {
    std::ranges::transform(totals, std::back_inserter(lines.emplace_back()), cell);
    lines.back().insert(lines.back().end(), {"", "(busy cycles in all)"});
  }
  const std::size_t mark_width =
      std::max<std::size_t>(std::ranges::max(marks, {}, &std::string::size).size(), 5);
  std::string text;
  for (const std::vector<std::string>& line : lines) {
    std::string figures;
    for (std::size_t port = 0; port < totals.size(); ++port)
      figures += fmt::format("{:>4} ", line[port]);
    figures += fmt::format(" {:<{}}  ", line[totals.size()], mark_width);
    const std::size_t room =
        std::max(page_width - std::min(figures.size(), page_width), narrowest_text);
    text += figures +
            (line.back().size() > room ? line.back().substr(0, room - 3) + "..." : line.back()) +
            '\n';
  }
  return text;
}

std::string source_text_of(const RunReport& report) {
  if (!report.is_predicted) {
    const Source& source = report.sources.front().source;
    return fmt::format("Measured on {} with {}.", report.cpu,
                       source.method == "clock" ? "the clock, and no counters" : "counters");
  }
  std::vector<std::string> sources;
  sources.reserve(report.sources.size() + 1);
  for (const Table& table : report.sources) {
    sources.push_back(fmt::format("{} ({})", label_of(table), describe_source(table)));
  }
  sources.emplace_back("the core's documented widths");
  return fmt::format("Predicted, not measured, from {}.", join(sources, " and "));
}

void add_details(View& view, const RunReport& report) {
  const SnippetResult& result = report.result;
  if (result.refusal) {
    view.paragraph("No figure: " + std::string(result.refusal->what()));
    return;
  }
  view.add(facts_of(report));
  std::vector<std::string> notes = result.notes;
  if (!result.unknown_forms.empty()) {
    notes.push_back(
        fmt::format("There are no figures for `{}`. Each counts only as one slot and one "
                    "cycle of latency, so the limits may be too low.",
                    join(result.unknown_forms, "`, `")));
  }
  view.paragraph(join(notes, "\n"));
  if (result.verdict) {
    view.add(limits_grid(*result.verdict));
    view.preformatted(pressure_text(result));
  }
  if (!result.counts.empty()) {
    Grid counts{.columns = {{"Event"}, {"Count an iteration", Align::right}}};
    for (const auto& [event, count] : result.counts)
      counts.rows.push_back({event, figure_cell(count)});
    view.add(std::move(counts));
  }
  std::vector<std::string> assumed = result.assumptions;
  assumed.push_back(source_text_of(report));
  view.paragraph(join(assumed, "\n"));
}

std::string kernel_name(const RunReport& report) {
  return report.kernel.empty() ? "snippet" : report.kernel;
}

std::string cpu_title(const RunReport& report) {
  return report.cpu + (report.is_predicted ? ", predicted" : ", measured");
}

Grid kernels_by_cpu(const std::vector<RunReport>& reports) {
  Grid grid{.columns = {{"Kernel"}}};
  for (const RunReport& report : reports) {
    const std::string title = cpu_title(report);
    if (std::ranges::count(grid.columns, title, &Column::title) == 0)
      grid.columns.push_back({title});
    // Each kernel has a report for every CPU, in order.
    if (title == grid.columns[1].title) grid.rows.push_back({kernel_name(report)});
    const SnippetResult& result = report.result;
    grid.rows.back().push_back(
        result.refusal
            ? "no figure"
            : fmt::format(
                  "{:.2f} {}{}{}", result.cycles, result.verdict ? result.verdict->kind_name() : "",
                  result.unstable.empty() ? "" : " (unstable)",
                  report.is_predicted && !result.unknown_forms.empty() ? " (forms missing)" : ""));
  }
  return grid;
}

Grid reports_as_rows(const std::vector<RunReport>& reports) {
  Grid grid{.columns = {{"kernel"},
                        {"uarch"},
                        {"source"},
                        {"cycles", Align::right},
                        {"unrolled_cycles", Align::right},
                        {"ipc", Align::right},
                        {"bottleneck"},
                        {"unknown_forms"},
                        {"problem"}}};
  for (const RunReport& report : reports) {
    const SnippetResult& result = report.result;
    std::vector<std::string> labels;
    labels.reserve(report.sources.size());
    for (const Table& table : report.sources) labels.push_back(label_of(table));
    const bool has_figure = !result.refusal && result.cycles > 0;
    grid.rows.push_back({kernel_name(report), report.uarch,
                         report.is_predicted ? "predicted from " + join(labels, " ") : "measured",
                         has_figure ? figure_cell(result.cycles) : "",
                         figure_cell(result.unrolled_cycles),
                         has_figure ? figure_cell(result.instructions / result.cycles) : "",
                         std::string(result.verdict ? result.verdict->kind_name() : ""),
                         join(result.unknown_forms, "; "),
                         result.refusal ? result.refusal->what() : result.unstable});
  }
  return grid;
}

}  // namespace

View run_view(const std::vector<RunReport>& reports, Format format) {
  View view{.csv = reports_as_rows(reports)};
  if (format == Format::json) view.json = run_json(reports);
  if (reports.size() > 1) {
    view.heading("Cycles an iteration");
    view.add(kernels_by_cpu(reports));
  }
  for (const RunReport& report : reports) {
    if (reports.size() > 1 || !report.kernel.empty()) {
      view.heading(fmt::format("{} on {}", kernel_name(report), report.cpu),
                   reports.size() > 1 ? 2 : 1);
    }
    add_details(view, report);
  }
  return view;
}

}  // namespace uopscope

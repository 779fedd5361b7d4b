#include "cli/validation_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/figure_view.h"
#include "cli/json_text.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t examples_of_a_finding = 3;

std::string_view verdict_key(Ruling verdict) {
  constexpr std::array keys{"", "table", "reference", "neither", "undecided"};
  return keys.at(static_cast<std::size_t>(verdict));
}

std::string verdict_in_words(const Discrepancy& example, const ValidationReport& report) {
  const std::string seen = example.measured.empty() ? "" : "measured " + example.measured + ": ";
  switch (example.verdict) {
    case Ruling::table:
      return seen + report.table + " is right";
    case Ruling::reference:
      return seen + report.reference + " is right";
    case Ruling::neither:
      return seen + "neither is right";
    case Ruling::undecided:
      return seen + "this machine cannot decide";
    case Ruling::not_asked:
      break;
  }
  return "";
}

std::string some_of(const std::vector<std::string>& items, std::size_t most,
                    std::string_view between) {
  const std::size_t shown = std::min(items.size(), most);
  const std::string text = join(std::span(items).first(shown), between);
  return shown == items.size()
             ? text
             : fmt::format("{}{}and {} more", text, between, items.size() - shown);
}

Facts finding_facts(const Finding& finding, const ValidationReport& report, bool all) {
  std::vector<std::string> others;
  std::vector<std::string> opcodes;
  std::set<std::string_view> seen_opcodes{""};
  for (const Discrepancy& item : finding) {
    if (&item != finding.data()) {
      others.push_back(item.form);
    }
    if (seen_opcodes.insert(item.opcode).second) {
      opcodes.push_back(item.opcode);
    }
  }
  const std::size_t most = all ? finding.size() : examples_of_a_finding;
  Facts facts{{{finding[0].explained ? "why" : "cause", finding[0].cause}}};
  if (!others.empty()) {
    facts.add("also", some_of(others, most, "; "));
  }
  if (!opcodes.empty()) {
    facts.add("opcodes", some_of(opcodes, most + 1, ", "));
  }
  if (std::string verdict = verdict_in_words(finding[0], report); !verdict.empty()) {
    facts.add("verdict", std::move(verdict));
  }
  return facts;
}

void add_findings(View& view, std::string_view title, const std::vector<Finding>& findings,
                  const ValidationReport& report, std::size_t rows) {
  const bool all = rows == std::numeric_limits<std::size_t>::max();
  for (std::size_t i = 0; i < std::min(rows, findings.size()); ++i) {
    const Finding& finding = findings[i];
    view.heading(fmt::format("{} {} ({}). {}: {}", title, i + 1, counted(finding.size(), "form"),
                             finding[0].form, describe_discrepancy(finding[0])),
                 2);
    Facts facts = finding_facts(finding, report, all);
    if (&findings == &report.findings && i < report.reproducers.size() &&
        !report.reproducers[i].empty()) {
      facts.add("reproducer", report.reproducers[i]);
    }
    view.add(std::move(facts));
  }
  if (findings.size() > rows) {
    view.paragraph(fmt::format("And {} more, which --all shows.", findings.size() - rows));
  }
}

std::size_t figures_in_findings(const std::vector<Finding>& findings) {
  std::size_t count = 0;
  for (const Finding& finding : findings) {
    count += finding.size();
  }
  return count;
}

std::string validation_summary(const ValidationReport& report) {
  const std::string text =
      fmt::format("{} of {} checked against {}: ", counted(report.forms, "form"), report.table,
                  report.reference.empty() ? "itself" : report.reference);
  const std::string figures = counted(figures_in_findings(report.findings), "figure");
  if (report.baseline) {
    return text + fmt::format("since the baseline, {} broken, {} fixed and {} still wrong.",
                              figures, figures_in_findings(report.baseline->fixed),
                              report.baseline->still_wrong);
  }
  if (report.findings.empty()) {
    return text + "no findings.";
  }
  return text +
         fmt::format("{}, covering {}.", counted(report.findings.size(), "finding"), figures);
}

View validation_page(const ValidationReport& report, std::size_t rows) {
  View view;
  view.heading(validation_summary(report));
  const Margins& margins = report.margins;
  view.paragraph(fmt::format(
      "Tolerance: {:g}%, and at least {:g} cycles of latency, {:g} of throughput or {:g} uops.{}",
      100 * margins.latency.relative, margins.latency.absolute, margins.throughput.absolute,
      margins.uops.absolute,
      report.withdrawn == 0
          ? ""
          : fmt::format(" A second measurement did not bear out {} more.", report.withdrawn)));
  add_findings(view, report.baseline ? "Broken" : "Finding", report.findings, report, rows);
  if (report.baseline) {
    add_findings(view, "Fixed", report.baseline->fixed, report, rows);
  }
  add_findings(view, "Explained", report.explained, report, rows);
  add_sources(view, report.sources);
  return view;
}

nlohmann::ordered_json findings_as_json(const std::vector<Finding>& findings) {
  auto json = nlohmann::ordered_json::array();
  for (const Finding& finding : findings) {
    auto& item = json.emplace_back();
    item["figure"] = name_of(finding[0].aspect);
    item["cause"] = finding[0].cause;
    if (finding[0].verdict != Ruling::not_asked) {
      item["right"] = verdict_key(finding[0].verdict);
    }
    auto& forms = item["forms"];
    for (const Discrepancy& each : finding) {
      auto& form = forms.emplace_back();
      for (const auto& [key, text] :
           {std::pair("form", &each.form), std::pair("from", &each.from), std::pair("to", &each.to),
            std::pair("stated", &each.stated), std::pair("expected", &each.expected),
            std::pair("measured", &each.measured), std::pair("llvm_opcode", &each.opcode)}) {
        if (!text->empty()) {
          form[key] = *text;
        }
      }
    }
  }
  return json;
}

std::string validation_as_json(const ValidationReport& report) {
  nlohmann::ordered_json json{{"table", report.table}, {"checked", report.forms}};
  if (!report.reference.empty()) {
    json["against"] = report.reference;
  }
  json["tolerance"] = {{"relative", report.margins.latency.relative},
                       {"latency", report.margins.latency.absolute},
                       {"throughput", report.margins.throughput.absolute},
                       {"uops", report.margins.uops.absolute}};
  for (const Table* table : report.sources) {
    json["sources"].push_back(table_as_reference(*table));
  }
  if (report.withdrawn > 0) {
    json["withdrawn"] = report.withdrawn;
  }
  if (report.baseline) {
    json["still_wrong"] = report.baseline->still_wrong;
  }
  json.get_ref<nlohmann::ordered_json::object_t&>().reserve(json.size() + 3);
  json["findings"] = findings_as_json(report.findings);
  for (std::size_t i = 0; i < report.reproducers.size(); ++i) {
    if (!report.reproducers[i].empty()) {
      json["findings"][i]["reproducer"] = report.reproducers[i];
    }
  }
  json["explained"] = findings_as_json(report.explained);
  if (report.baseline) {
    json["fixed"] = findings_as_json(report.baseline->fixed);
  }
  return json_by_lines(json);
}

Grid validation_spreadsheet(const ValidationReport& report) {
  Grid grid;
  for (const std::string_view title :
       split_words("status number form figure from to stated expected measured right cause "
                   "llvm_opcode table against")) {
    grid.columns.push_back({std::string(title)});
  }
  const auto add = [&](const char* status, const std::vector<Finding>& findings) {
    for (std::size_t i = 0; i < findings.size(); ++i) {
      for (const Discrepancy& item : findings[i]) {
        grid.rows.push_back({status, std::to_string(i + 1), item.form,
                             std::string(name_of(item.aspect)), item.from, item.to, item.stated,
                             item.expected, item.measured, std::string(verdict_key(item.verdict)),
                             item.cause, item.opcode, report.table, report.reference});
      }
    }
  };
  add(report.baseline ? "broken" : "finding", report.findings);
  if (report.baseline) {
    add("fixed", report.baseline->fixed);
  }
  add("explained", report.explained);
  return grid;
}

}  // namespace

std::string describe_discrepancy(const Discrepancy& discrepancy) {
  const std::string pair = pair_name({discrepancy.from, discrepancy.to});
  return fmt::format("{}{}{} {}, against {}", name_of(discrepancy.aspect), pair.empty() ? "" : " ",
                     pair, discrepancy.stated, discrepancy.expected);
}

View validation_view(const ValidationReport& report, Format format, std::size_t rows) {
  if (format == Format::json) {
    return {.json = validation_as_json(report)};
  }
  if (format == Format::csv) {
    return {.csv = validation_spreadsheet(report)};
  }
  return validation_page(report, rows);
}

}  // namespace uopscope

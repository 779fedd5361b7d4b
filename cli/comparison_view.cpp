#include "cli/comparison_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/figure_view.h"
#include "cli/json_text.h"
#include "instr_db/catalogue.h"
#include "instr_db/table_json.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t most_forms_side_by_side = 2;

std::string range_cell(const std::optional<FigureRange>& range) {
  return range ? to_string(*range) : "";
}

std::string uop_cell(const SourcedEntry& sourced) {
  return short_figure(shown_uops(sourced.entry->figures));
}

void add_column_pair(Grid& grid, const std::string& title, const ComparedSide& a,
                     const ComparedSide& b, Align align = Align::right) {
  grid.columns.push_back({a.name + " " + title, align});
  grid.columns.push_back({b.name + " " + title, align});
}

Grid compared_grid(std::span<const ComparedForm> forms, const ComparedSide& a,
                   const ComparedSide& b) {
  Grid grid{{{"form"}}};
  add_column_pair(grid, "latency", a, b);
  add_column_pair(grid, "throughput", a, b);
  add_column_pair(grid, "ports", a, b, Align::left);
  add_column_pair(grid, "uops", a, b);
  add_column_pair(grid, "table", a, b, Align::left);
  for (const ComparedForm& form : forms) {
    grid.rows.push_back({form.a.entry->form, range_cell(form.latency.a), range_cell(form.latency.b),
                         range_cell(form.throughput.a), range_cell(form.throughput.b),
                         form.a.entry->figures.ports, form.b.entry->figures.ports, uop_cell(form.a),
                         uop_cell(form.b), label_of(*form.a.table), label_of(*form.b.table)});
  }
  return grid;
}

// The figures, and the ports too if the lines have room for them.
Grid narrowed_for_reading(Grid grid) {
  constexpr std::size_t figure_columns = 5;
  constexpr std::size_t room_for_text = 52;
  std::size_t width = 0;
  for (const std::size_t column : {std::size_t{0}, figure_columns, figure_columns + 1}) {
    std::size_t widest = 0;
    for (const auto& row : grid.rows) {
      widest = std::max(widest, row[column].size());
    }
    width += widest;
  }
  grid.columns.resize(figure_columns + (width <= room_for_text ? 2 : 0));
  for (auto& row : grid.rows) {
    row.resize(grid.columns.size());
  }
  return grid;
}

// The first `rows` rows. Where that leaves some out, a mnemonic's forms with the same figures share
// a row, so that its masked and memory forms do not fill the page.
Grid leading_rows(std::span<const ComparedForm> forms, const ComparedSide& a, const ComparedSide& b,
                  std::size_t rows) {
  if (forms.size() <= rows) {
    return compared_grid(forms, a, b);
  }
  std::vector<ComparedForm> shown;
  std::vector<int> alike;
  std::map<std::array<std::string, 5>, std::size_t> row_of_figures;
  for (const ComparedForm& form : forms) {
    if (shown.size() == rows && form.difference < shown.back().difference) {
      break;
    }
    const Form* known = find_form(form.a.entry->form);
    const std::array figures{known != nullptr ? known->mnemonic : form.a.entry->form,
                             range_cell(form.latency.a), range_cell(form.latency.b),
                             range_cell(form.throughput.a), range_cell(form.throughput.b)};
    if (const auto twin = row_of_figures.find(figures); twin != row_of_figures.end()) {
      ++alike[twin->second];
    } else if (shown.size() < rows) {
      row_of_figures.emplace(figures, shown.size());
      shown.push_back(form);
      alike.push_back(0);
    }
  }
  Grid grid = compared_grid(shown, a, b);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (alike[i] > 0) {
      grid.rows[i][0] += fmt::format(" (+{})", alike[i]);
    }
  }
  return grid;
}

Grid side_by_side_page(const ComparedForm& form, const ComparedSide& a, const ComparedSide& b) {
  Grid grid{{{""}, {label_of(*form.a.table)}, {label_of(*form.b.table)}}};
  if (grid.columns[1].title == grid.columns[2].title) {
    grid.columns = {{""}, {a.name}, {b.name}};
  }
  for (auto& [key, value] : figure_facts(*form.a.entry).items) {
    grid.rows.push_back({key, value, "-"});
  }
  auto next = grid.rows.begin();
  for (auto& [key, value] : figure_facts(*form.b.entry).items) {
    const std::string& wanted = key;
    auto row =
        std::ranges::find_if(grid.rows, [&](const auto& cells) { return cells[0] == wanted; });
    if (row == grid.rows.end()) {
      row = grid.rows.insert(next, {key, "-", ""});
    }
    (*row)[2] = value;
    next = row + 1;
  }
  return grid;
}

void add_isa_summary(View& view, const Comparison& comparison, const ComparedSide& a,
                     const ComparedSide& b) {
  Grid grid{{{"ISA set"},
             {"forms", Align::right},
             {"latency ratio", Align::right},
             {"throughput ratio", Align::right}}};
  add_column_pair(grid, "faster", a, b);
  for (const IsaSummary& isa : comparison.summary) {
    if (isa.forms == 0) {
      continue;
    }
    grid.rows.push_back({isa.isa, std::to_string(isa.forms), figure_cell(isa.latency_ratio),
                         figure_cell(isa.throughput_ratio), std::to_string(isa.faster_in_a),
                         std::to_string(isa.faster_in_b)});
  }
  view.heading("By ISA set", 2);
  view.add(std::move(grid));
  view.paragraph(
      fmt::format("A ratio is the geometric mean of {}'s cycles over {}'s. Faster counts "
                  "the forms whose throughput is over 10% better.",
                  b.name, a.name));
}

std::vector<std::string> unpaired_forms(const Comparison& comparison,
                                        std::vector<std::string> IsaSummary::* only) {
  std::vector<std::string> forms;
  for (const IsaSummary& isa : comparison.summary) {
    std::ranges::copy(isa.*only, std::back_inserter(forms));
  }
  return forms;
}

void add_unpaired_forms(View& view, const Comparison& comparison, const ComparedSide& side,
                        std::vector<std::string> IsaSummary::* only, bool all) {
  constexpr std::size_t most_named = 10;
  const std::vector<std::string> forms = unpaired_forms(comparison, only);
  std::vector<std::string> counts;
  for (const IsaSummary& isa : comparison.summary) {
    if (!(isa.*only).empty()) {
      counts.push_back(fmt::format("{} ({})", isa.isa, (isa.*only).size()));
    }
  }
  if (forms.empty()) {
    return;
  }
  view.heading(fmt::format("Only in {}: {}", side.name, counted(forms.size(), "form")), 2);
  view.paragraph(all || forms.size() <= most_named ? join(forms, "\n") : join(counts, ", "));
}

View comparison_page(const Comparison& comparison, const ComparedSide& a, const ComparedSide& b,
                     std::size_t rows) {
  View view;
  const std::span<const ComparedForm> forms = comparison.forms;
  if (forms.size() <= most_forms_side_by_side) {
    for (const ComparedForm& form : forms) {
      view.heading(form.a.entry->form);
      view.add(side_by_side_page(form, a, b));
    }
    if (forms.empty()) {
      view.paragraph("No form is in both tables.");
    }
  } else {
    view.heading(counted(forms.size(), "form") + " in both tables, largest differences first");
    view.add(narrowed_for_reading(leading_rows(forms, a, b, rows)));
    view.paragraph(std::string("In cycles; latency is that of the slowest pair that both have.") +
                   (rows < forms.size() ? " (+N) counts more forms with the same figures. --all "
                                          "shows every form, and CSV adds ports and uops."
                                        : ""));
    add_isa_summary(view, comparison, a, b);
  }
  const bool all = rows == std::numeric_limits<std::size_t>::max();
  add_unpaired_forms(view, comparison, a, &IsaSummary::only_in_a, all);
  add_unpaired_forms(view, comparison, b, &IsaSummary::only_in_b, all);
  std::vector<const Table*> sources = tables_of(a.entries);
  std::ranges::copy(tables_of(b.entries), std::back_inserter(sources));
  add_sources(view, sources);
  if (a.kinds().contains("model") || b.kinds().contains("model")) {
    view.paragraph(
        "Figures from a model can be wrong. For measured ones, run `uopscope measure --all --save` "
        "on each CPU, or download uops.info's and run `uopscope import instructions.xml`.");
  }
  return view;
}

nlohmann::ordered_json compared_side_as_json(const SourcedEntry& sourced,
                                             const std::optional<FigureRange>& latency,
                                             const std::optional<FigureRange>& throughput) {
  nlohmann::ordered_json json;
  json["table"] = label_of(*sourced.table);
  for (const auto& [key, range] :
       {std::pair("latency", latency), std::pair("throughput", throughput)}) {
    json[key] = json_figure(range && range->is_exact() ? std::optional(range->low) : std::nullopt);
    if (!range || range->is_exact()) {
      continue;
    }
    json[std::string(key) + "_range"] = {json_figure(range->low), json_figure(range->high)};
  }
  const Figures& figures = sourced.entry->figures;
  json["uops"] = json_figure(shown_uops(figures));
  if (!figures.ports.empty()) {
    json["ports"] = figures.ports;
  }
  return json;
}

nlohmann::ordered_json compared_form_as_json(const ComparedForm& form) {
  auto json = nlohmann::ordered_json::object();
  // An ordered object copies its members when it grows.
  json.get_ref<nlohmann::ordered_json::object_t&>().reserve(4);
  json["form"] = form.a.entry->form;
  json["difference"] = json_figure(form.difference);
  json["a"] = compared_side_as_json(form.a, form.latency.a, form.throughput.a);
  json["b"] = compared_side_as_json(form.b, form.latency.b, form.throughput.b);
  return json;
}

nlohmann::ordered_json isa_summary_as_json(const IsaSummary& isa) {
  return {{"isa_set", isa.isa},
          {"forms", isa.forms},
          {"latency_ratio", json_figure(isa.latency_ratio)},
          {"throughput_ratio", json_figure(isa.throughput_ratio)},
          {"faster_in_a", isa.faster_in_a},
          {"faster_in_b", isa.faster_in_b}};
}

std::string comparison_as_json(const Comparison& comparison, const ComparedSide& a,
                               const ComparedSide& b) {
  JsonLines json;
  json.add("paired", comparison.forms.size());
  for (const auto& [key, side] : {std::pair("a", &a), std::pair("b", &b)}) {
    const std::vector<const Table*> tables = tables_of(side->entries);
    json.add_array(key, tables.size(),
                   [&](std::size_t i) { return table_as_reference(*tables[i]); });
  }
  json.add_array("forms", comparison.forms.size(),
                 [&](std::size_t i) { return compared_form_as_json(comparison.forms[i]); });
  json.add_array("summary", comparison.summary.size(),
                 [&](std::size_t i) { return isa_summary_as_json(comparison.summary[i]); });
  json.add("only_in_a", unpaired_forms(comparison, &IsaSummary::only_in_a));
  json.add("only_in_b", unpaired_forms(comparison, &IsaSummary::only_in_b));
  return std::move(json).finish();
}

}  // namespace

std::set<std::string_view> ComparedSide::kinds() const {
  std::set<std::string_view> names;
  for (const Table* table : tables_of(entries)) {
    names.insert(name_of(table->source.kind));
  }
  return names;
}

View comparison_view(const Comparison& comparison, const ComparedSide& a, const ComparedSide& b,
                     Format format, std::size_t rows) {
  if (format == Format::json) {
    return {.json = comparison_as_json(comparison, a, b)};
  }
  if (format == Format::csv) {
    return {.csv = compared_grid(comparison.forms, a, b)};
  }
  return comparison_page(comparison, a, b, rows);
}

}  // namespace uopscope

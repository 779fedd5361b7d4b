#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/comparison.h"
#include "cli/commands.h"
#include "cli/figure_view.h"
#include "cli/form_options.h"
#include "cli/json_text.h"
#include "cli/memory_summary.h"
#include "cli/output.h"
#include "instr_db/catalogue.h"
#include "instr_db/table_store.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t most_forms_side_by_side = 2;
constexpr std::int64_t usual_rows_compared = 30;

// One argument of the command, and the tables that it came to.
struct ComparedSide {
  std::string name;  // Short, for a column's title.
  std::vector<Table> tables;
  std::vector<SourcedEntry> entries;

  [[nodiscard]] std::set<std::string_view> kinds() const {
    std::set<std::string_view> names;
    for (const Table* table : tables_of(entries)) {
      names.insert(name_of(table->source.kind));
    }
    return names;
  }
};

std::string range_cell(const std::optional<FigureRange>& range) {
  return range ? to_string(*range) : "";
}

std::string uop_cell(const SourcedEntry& sourced) {
  const Uops& uops = sourced.entry->figures.uops;
  return short_figure(uops.slots ? uops.slots : uops.executed);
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
  const auto mnemonic_of = [](const ComparedForm& compared) {
    const Form* form = find_form(compared.a.entry->form);
    return form == nullptr ? compared.a.entry->form : form->mnemonic;
  };
  for (const ComparedForm& form : forms) {
    if (shown.size() == rows && form.difference < shown.back().difference) {
      break;
    }
    const auto twin = std::ranges::find_if(shown, [&](const ComparedForm& other) {
      return other.latency == form.latency && other.throughput == form.throughput &&
             mnemonic_of(other) == mnemonic_of(form);
    });
    if (twin != shown.end()) {
      ++alike[twin - shown.begin()];
    } else if (shown.size() < rows) {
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

Grid side_by_side_page(const ComparedForm& form) {
  Grid grid{{{""}, {label_of(*form.a.table)}, {label_of(*form.b.table)}}};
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

void add_unpaired_forms(View& view, const Comparison& comparison, const ComparedSide& side,
                        std::vector<std::string> IsaSummary::* only, bool all) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> forms;
  std::vector<std::string> counts;
  for (const IsaSummary& isa : comparison.summary) {
    std::ranges::copy(isa.*only, std::back_inserter(forms));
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
      view.add(side_by_side_page(form));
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
  json["uops"] = json_figure(figures.uops.slots ? figures.uops.slots : figures.uops.executed);
  if (!figures.ports.empty()) {
    json["ports"] = figures.ports;
  }
  return json;
}

std::string comparison_as_json(const Comparison& comparison, const ComparedSide& a,
                               const ComparedSide& b) {
  nlohmann::ordered_json json{{"paired", comparison.forms.size()}};
  for (const char* key : {"a", "b", "forms", "summary", "only_in_a", "only_in_b"}) {
    json[key] = nlohmann::ordered_json::array();
  }
  for (const Table* table : tables_of(a.entries)) {
    json["a"].push_back(table_as_reference(*table));
  }
  for (const Table* table : tables_of(b.entries)) {
    json["b"].push_back(table_as_reference(*table));
  }
  for (const ComparedForm& form : comparison.forms) {
    auto& item = json["forms"].emplace_back(nlohmann::ordered_json::object());
    item.get_ref<nlohmann::ordered_json::object_t&>().reserve(4);
    item["form"] = form.a.entry->form;
    item["difference"] = json_figure(form.difference);
    item["a"] = compared_side_as_json(form.a, form.latency.a, form.throughput.a);
    item["b"] = compared_side_as_json(form.b, form.latency.b, form.throughput.b);
  }
  for (const IsaSummary& isa : comparison.summary) {
    json["summary"].push_back({{"isa_set", isa.isa},
                               {"forms", isa.forms},
                               {"latency_ratio", json_figure(isa.latency_ratio)},
                               {"throughput_ratio", json_figure(isa.throughput_ratio)},
                               {"faster_in_a", isa.faster_in_a},
                               {"faster_in_b", isa.faster_in_b}});
    for (const std::string& form : isa.only_in_a) {
      json["only_in_a"].push_back(form);
    }
    for (const std::string& form : isa.only_in_b) {
      json["only_in_b"].push_back(form);
    }
  }
  return json_by_lines(json);
}

// As the user typed them if that is short.
void name_compared_sides(ComparedSide& a, ComparedSide& b) {
  constexpr std::size_t longest_title = 12;
  if (a.name != b.name && std::max(a.name.size(), b.name.size()) <= longest_title) {
    return;
  }
  const Table& first = a.tables.front();
  const Table& second = b.tables.front();
  std::tie(a.name, b.name) = std::pair(first.uarch, second.uarch);
  if (a.name == b.name) {
    std::tie(a.name, b.name) = std::pair(first.source.name, second.source.name);
  }
  if (a.name == b.name || a.name.empty() || b.name.empty()) {
    std::tie(a.name, b.name) = std::pair("A", "B");
  }
}

ExitStatus compare_tables(const Arguments& arguments) {
  const Output output(arguments);
  const TableStore store(print_warning);
  const FormFilter wanted = form_filter_of(arguments);
  ComparedSide a{arguments.all("A").at(0), store.load(arguments.all("A").at(0), wanted)};
  ComparedSide b{arguments.all("B").at(0), store.load(arguments.all("B").at(0), wanted)};
  keep_comparable_tables(a.tables, b.tables);
  name_compared_sides(a, b);
  a.entries = best_entries(a.tables);
  b.entries = best_entries(b.tables);
  if (a.entries.empty() && b.entries.empty()) {
    throw Error(ExitStatus::bad_input, "neither table has figures for those forms");
  }
  const Comparison comparison = compare_entries(a.entries, b.entries);
  if (!comparison.forms.empty() && a.kinds() != b.kinds()) {
    print_warning(
        fmt::format("the sources differ in kind ({}: {}; {}: {}), so a difference may lie "
                    "in the sources rather than the CPUs",
                    a.name, join(a.kinds(), ", "), b.name, join(b.kinds(), ", ")));
  }
  if (output.format() == Format::json) {
    output.write({.json = comparison_as_json(comparison, a, b)});
  } else if (output.format() == Format::csv) {
    output.write({.csv = compared_grid(comparison.forms, a, b)});
  } else {
    View view = comparison_page(comparison, a, b, rows_wanted(arguments, usual_rows_compared));
    const std::array<const Table*, 2> sides{&a.tables.front(), &b.tables.front()};
    if (!wanted) add_memory_summary(view, store, sides);
    output.write(view);
  }
  return ExitStatus::done;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Compare two tables side by side",
      .description =
          "A table is a file, or a microarchitecture with an optional source, such as zen4:llvm. "
          "Without a source, both sides use the best kind that they share for most of the "
          "forms: measured, then published, then model.",
      .examples = {"uopscope compare skx zen4 'vpsadbw zmm, zmm, zmm'",
                   "uopscope compare skx zen4 --isa avx512bw",
                   "uopscope compare zen3:llvm mine.json -o differences.csv"},
      .parameters = with_form_parameters(
          {table_parameter("A", "The first table"), table_parameter("B", "The second table")},
          row_count_parameters()),
      .action = compare_tables};
}

}  // namespace uopscope

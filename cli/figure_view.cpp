#include "cli/figure_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "instr_db/table_json.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t most_forms_with_pages = 4;
constexpr std::size_t most_skipped_forms_listed = 20;

using Phrases = std::vector<std::string>;

void add_phrase(Phrases& phrases, std::string phrase) {
  if (!phrase.empty()) {
    phrases.push_back(std::move(phrase));
  }
}

std::string with_spread(std::optional<double> value, std::optional<double> spread) {
  constexpr double smallest_shown = 0.005;
  return figure_cell(value) + (value && spread >= smallest_shown ? " ±" + figure_cell(spread) : "");
}

std::string unstable_remark(const std::string& reason) {
  return reason.empty() ? "" : " (unstable: " + reason + ")";
}

std::string throughput_in_words(const Throughput& throughput, bool from_a_kernel) {
  const std::string bound = throughput.upper_bound ? "at most " : "";
  Phrases phrases;
  if (throughput.loop) {
    phrases.push_back(bound + with_spread(throughput.loop, throughput.loop_spread) +
                      (from_a_kernel ? " in a loop" : ""));
  }
  if (throughput.unrolled) {
    phrases.push_back(bound + with_spread(throughput.unrolled, throughput.unrolled_spread) +
                      " unrolled");
  }
  if (throughput.from_ports) {
    phrases.push_back(figure_cell(throughput.from_ports) + " from ports");
  }
  return std::string(trim(join(phrases, ", ") + unstable_remark(throughput.unstable)));
}

std::string uops_in_words(const Uops& uops) {
  Phrases phrases;
  if (uops.executed) {
    phrases.push_back(short_figure(uops.executed) + " executed");
  }
  if (uops.slots) {
    const std::string slots = short_figure(uops.slots);
    phrases.push_back(slots + (slots == "1" ? " slot" : " slots"));
  }
  if (uops.mite) {
    phrases.push_back(short_figure(uops.mite) + " MITE");
  }
  if (uops.ms) {
    phrases.push_back(short_figure(uops.ms) + " MS");
  }
  return join(phrases, ", ");
}

std::string ports_in_words(const Figures& figures) {
  Phrases phrases;
  add_phrase(phrases, figures.ports);
  if (figures.occupancy) {
    phrases.push_back("held for " + short_figure(figures.occupancy) + " cycles");
  }
  add_phrase(phrases, figures.ports_note);
  return join(phrases, "; ");
}

void add_figure_facts(Facts& facts, const std::string& prefix, const Figures& figures) {
  const auto add = [&](const std::string& key, std::string value) {
    if (!value.empty()) {
      facts.add(prefix + key, std::move(value));
    }
  };
  for (const Latency& latency : figures.latency) {
    add(latency.from.empty() ? "latency" : "latency " + pair_name(latency),
        latency_in_words(latency));
  }
  add("throughput",
      throughput_in_words(figures.throughput, figures.throughput.unrolled.has_value()));
  add("uops", uops_in_words(figures.uops));
  add("ports", ports_in_words(figures));
  const auto& [kind, detail] = figures.bottleneck;
  add("bottleneck", detail.empty() ? kind : kind + ": " + detail);
  for (const auto& [event, count] : figures.events) {
    add(event, figure_cell(count));
  }
}

std::string marked(const std::string& figure, bool upper_bound, bool unstable) {
  return (upper_bound && !figure.empty() ? "<=" : "") + figure + (unstable ? "?" : "");
}

std::string text_about(const std::map<std::string, std::string>& texts, const std::string& key) {
  const auto found = texts.find(key);
  return found == texts.end() ? "" : found->second;
}

std::vector<std::string> spreadsheet_row(const SourcedEntry& sourced, const std::string& variant,
                                         const Figures& figures) {
  Phrases pairs;
  for (const Latency& latency : figures.latency) {
    if (!latency.from.empty()) {
      pairs.push_back(pair_name(latency) + ": " + latency_in_words(latency));
    }
  }
  const Latency* slowest = slowest_latency(figures);
  Phrases notes;
  if (slowest != nullptr && slowest->upper_bound) {
    notes.emplace_back("latency is an upper bound");
  }
  if (figures.throughput.upper_bound) {
    notes.emplace_back("throughput is an upper bound");
  }
  if (!figures.throughput.unstable.empty()) {
    notes.push_back("throughput is unstable: " + figures.throughput.unstable);
  }
  add_phrase(notes, figures.ports_note);
  add_phrase(notes, text_about(sourced.entry->about, "note"));
  return {sourced.entry->form,
          variant,
          label_of(*sourced.table),
          std::string(name_of(sourced.table->source.kind)),
          slowest == nullptr ? "" : figure_cell(slowest->cycles),
          figure_cell(figures.throughput.loop),
          figure_cell(figures.throughput.unrolled),
          figure_cell(figures.throughput.from_ports),
          short_figure(figures.uops.slots),
          short_figure(figures.uops.executed),
          short_figure(figures.uops.mite),
          short_figure(figures.uops.ms),
          figures.ports,
          short_figure(figures.occupancy),
          figures.bottleneck.kind,
          join(pairs, "; "),
          join(notes, "; ")};
}

void drop_empty_columns(Grid& grid) {
  for (std::size_t column = grid.columns.size(); column-- > 1;) {
    const auto offset = static_cast<std::ptrdiff_t>(column);
    if (std::ranges::any_of(grid.rows, [&](const auto& row) { return !row[column].empty(); })) {
      continue;
    }
    grid.columns.erase(grid.columns.begin() + offset);
    for (auto& row : grid.rows) {
      row.erase(row.begin() + offset);
    }
  }
}

std::string key_to_marks(const Grid& grid) {
  const auto is_used = [&](std::string_view mark) {
    return std::ranges::any_of(grid.rows, [&](const auto& row) {
      return std::ranges::any_of(row,
                                 [&](const std::string& cell) { return contains(cell, mark); });
    });
  };
  std::string key = "Latency and throughput are in cycles.";
  if (is_used("..")) {
    key += " a..b spans the operand pairs.";
  }
  if (is_used("<=")) {
    key += " <= marks an upper bound.";
  }
  if (is_used("?")) {
    key += " ? marks a figure that did not settle.";
  }
  return key;
}

void add_unmeasured_forms(View& view, const Table& table) {
  if (table.skipped.size() > most_skipped_forms_listed) {
    view.paragraph(counted(table.skipped.size(), "form") +
                   " skipped; the JSON output gives each one's reason.");
  } else if (!table.skipped.empty()) {
    Grid grid{{{"skipped"}, {"reason"}}};
    for (const auto& [form, reason] : table.skipped) {
      grid.rows.push_back({form, reason});
    }
    view.add(std::move(grid));
  }
  if (!table.pending.empty()) {
    view.paragraph(counted(table.pending.size(), "form") + " not measured yet.");
  }
}

}  // namespace

std::string short_figure(std::optional<double> value) {
  std::string text = figure_cell(value);
  while (contains(text, ".") && (text.ends_with('0') || text.ends_with('.'))) {
    text.pop_back();
  }
  return text;
}

std::string latency_in_words(const Latency& latency) {
  const std::string remarks =
      (latency.note.empty() ? "" : " (" + latency.note + ")") + unstable_remark(latency.unstable);
  if (latency.independent) {
    return "none: independent" + remarks;
  }
  if (latency.eliminated) {
    return "0: eliminated" + remarks;
  }
  if (!latency.cycles) {
    return "unknown" + remarks;
  }
  return (latency.upper_bound ? "at most " : "") + with_spread(latency.cycles, latency.spread) +
         remarks;
}

std::string latency_cell(const Figures& figures) {
  const bool unstable = std::ranges::any_of(
      figures.latency, [](const Latency& latency) { return !latency.unstable.empty(); });
  const Latency* slowest = slowest_latency(figures);
  const Latency* fastest = nullptr;
  for (const Latency& latency : figures.latency) {
    if (!latency.cycles || latency.independent) {
      continue;
    }
    if (fastest == nullptr || latency.cycles < fastest->cycles) {
      fastest = &latency;
    }
  }
  if (fastest == nullptr) {
    return marked("", false, unstable);
  }
  std::string high = marked(short_figure(slowest->cycles), slowest->upper_bound, unstable);
  constexpr double same_figure = 0.25;
  if (slowest->cycles.value_or(0) - fastest->cycles.value_or(0) < same_figure) {
    return high;
  }
  return marked(short_figure(fastest->cycles), fastest->upper_bound, false) + ".." + high;
}

std::string throughput_cell(const Figures& figures) {
  return marked(figure_cell(cycles_per_instruction(figures.throughput)),
                figures.throughput.upper_bound, !figures.throughput.unstable.empty());
}

std::optional<double> shown_uops(const Figures& figures) {
  return figures.uops.slots ? figures.uops.slots : figures.uops.executed;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Facts figure_facts(const Entry& entry) {
  Facts facts;
  add_figure_facts(facts, "", entry.figures);
  for (const auto& [name, figures] : entry.variants) {
    add_figure_facts(facts, name + ": ", figures);
  }
  if (entry.about.contains("llvm_opcode")) {
    facts.add("LLVM opcode", entry.about.at("llvm_opcode"));
  }
  if (entry.about.contains("note")) {
    facts.add("note", entry.about.at("note"));
  }
  return facts;
}

void add_figure_grid(View& view, std::span<const SourcedEntry> entries, bool name_sources) {
  Grid grid{{{"form"},
             {"table"},
             {"latency", Align::right},
             {"throughput", Align::right},
             {"uops", Align::right},
             {"ports"},
             {"bottleneck"}}};
  for (const auto& [entry, table] : entries) {
    const Figures& figures = entry->figures;
    grid.rows.push_back({entry->form, name_sources ? label_of(*table) : "", latency_cell(figures),
                         throughput_cell(figures), short_figure(shown_uops(figures)), figures.ports,
                         figures.bottleneck.kind});
  }
  drop_empty_columns(grid);
  std::string key = key_to_marks(grid);
  view.add(std::move(grid));
  view.paragraph(std::move(key));
}

Grid figure_spreadsheet(std::span<const SourcedEntry> entries) {
  Grid grid;
  for (const std::string_view title :
       split_words("form variant table kind max_latency throughput_loop throughput_unrolled "
                   "throughput_from_ports uops_slots uops_executed uops_mite uops_ms ports "
                   "occupancy bottleneck latencies notes")) {
    grid.columns.push_back({std::string(title)});
  }
  for (const SourcedEntry& sourced : entries) {
    grid.rows.push_back(spreadsheet_row(sourced, "", sourced.entry->figures));
    for (const auto& [name, figures] : sourced.entry->variants) {
      grid.rows.push_back(spreadsheet_row(sourced, name, figures));
    }
  }
  return grid;
}

std::string describe_source(const Table& table) {
  const Source& source = table.source;
  std::string text(name_of(source.kind));
  if (source.kind == SourceKind::model) {
    text = "a model, not a measurement";
  }
  if (source.method == "clock") {
    text += " by timing";
  }
  if (source.method == "counters") {
    text += " with counters";
  }
  Phrases details;
  for (const char* key : {"credit", "cpu", "date"}) {
    add_phrase(details, text_about(source.details, key));
  }
  return details.empty() ? text : text + ": " + join(details, ", ");
}

void add_sources(View& view, std::span<const Table* const> tables) {
  Facts facts;
  for (const Table* table : tables) {
    facts.add(label_of(*table), describe_source(*table));
  }
  view.heading(tables.size() == 1 ? "Source" : "Sources", 2);
  view.add(std::move(facts));
}

View table_view(const Table& table, Format format) {
  View view;
  std::vector<SourcedEntry> entries;
  entries.reserve(table.forms.size());
  for (const Entry& entry : table.forms) {
    entries.push_back({&entry, &table});
  }
  if (format == Format::json) {
    return {.json = to_json(table)};
  }
  if (format == Format::csv) {
    return {.csv = figure_spreadsheet(entries)};
  }
  if (entries.size() > most_forms_with_pages) {
    add_figure_grid(view, entries, false);
  } else {
    for (const Entry& entry : table.forms) {
      view.heading(entry.form);
      view.add(figure_facts(entry));
    }
  }
  add_unmeasured_forms(view, table);
  add_sources(view, std::vector{&table});
  return view;
}

}  // namespace uopscope

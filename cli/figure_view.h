#pragma once

#include <span>
#include <string>

#include "cli/output.h"
#include "cli/view.h"
#include "instr_db/table_entries.h"

// Entries' figures as blocks of a view, for every command that prints them.
namespace uopscope {

// A whole table: a page for each of a few forms or a grid for many, the skipped forms, and the
// source. Its JSON is the table's own.
[[nodiscard]] View table_view(const Table& table, Format format);

// Everything known of one entry, its variants included.
[[nodiscard]] Facts figure_facts(const Entry& entry);

// One line an entry, and a key to the marks in it. With `name_sources`, each line names its table.
void add_figure_grid(View& view, std::span<const SourcedEntry> entries, bool name_sources);

// One row for each entry and variant, with every figure in a column of its own.
[[nodiscard]] Grid figure_spreadsheet(std::span<const SourcedEntry> entries);

// "a model, not a measurement: LLVM 22.1.8's scheduling model for znver4"
[[nodiscard]] std::string describe_source(const Table& table);
void add_sources(View& view, std::span<const Table* const> tables);

// "3", "0.5", "3.15": as many decimals as the figure has, up to two. Empty if it is unknown.
[[nodiscard]] std::string short_figure(std::optional<double> value);

// "3.01 ±0.02", "at most 7.30", "none: independent"
[[nodiscard]] std::string latency_in_words(const Latency& latency);
// "3", or the fastest and slowest pairs that carry a dependency: "1..<=7".
[[nodiscard]] std::string latency_cell(const Figures& figures);
[[nodiscard]] std::string throughput_cell(const Figures& figures);

// The one count that stands for a form's uops: its slots, or else those executed.
[[nodiscard]] std::optional<double> shown_uops(const Figures& figures);

// "1 form", "12 forms"
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace uopscope

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/table.h"

// Questions about entries, and ways to put tables together.
namespace uopscope {

// No instruction takes more cycles or uops: WBINVD with a large cache comes nearest.
inline constexpr double largest_possible_figure = 1e9;

// The ends of a latency that stands for the slowest pair that starts at a register, where a source
// gives that for a form with a memory operand.
inline constexpr std::string_view any_register_input = "registers";
inline constexpr std::string_view any_output = "result";

// False for an entry that holds only variants or text.
[[nodiscard]] bool has_figures(const Figures& figures);

// Null if no latency is known.
[[nodiscard]] const Latency* slowest_latency(const Figures& figures);

// "op2 -> op1", or empty for a whole form's latency.
[[nodiscard]] std::string pair_name(const Latency& latency);

// In a loop, or failing that unrolled.
[[nodiscard]] std::optional<double> cycles_per_instruction(const Throughput& throughput);

// The figures of the variant called `name`, added if need be; the entry's own if `name` is empty.
[[nodiscard]] Figures& figures_for(Entry& entry, const std::string& name);

// As a table argument spells it: "zen4:llvm".
[[nodiscard]] std::string label_of(const Table& table);

struct SourcedEntry {
  const Entry* entry = nullptr;
  const Table* table = nullptr;
};

// Each form's entry from the first table that has figures for it.
[[nodiscard]] std::vector<SourcedEntry> best_entries(std::span<const Table> tables);

// The tables that `entries` come from, each once.
[[nodiscard]] std::vector<const Table*> tables_of(std::span<const SourcedEntry> entries);

// Why the two tables' figures cannot stand under one source, if they cannot.
[[nodiscard]] std::optional<std::string> merge_obstacle(const Table& a, const Table& b);

// Adds the forms of `newer`, which replace those of the same name. An entry measured without
// ports keeps the older ones. Throws if there is an obstacle.
void merge_into(Table& table, Table newer);

}  // namespace uopscope

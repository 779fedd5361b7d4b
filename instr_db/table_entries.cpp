#include "instr_db/table_entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "instr_db/table_json.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

void keep_older_ports(Figures& figures, const Figures& older) {
  if (!figures.ports.empty() || !figures.ports_note.empty() || figures.uops != Uops{}) {
    return;
  }
  figures.ports = older.ports;
  figures.ports_note = older.ports_note;
  figures.uops = older.uops;
  figures.occupancy = older.occupancy;
  figures.throughput.from_ports = older.throughput.from_ports;
  if (figures.bottleneck.kind.empty()) {
    figures.bottleneck = older.bottleneck;
  }
}

void merge_entries(std::vector<Entry>& entries, std::vector<Entry> newer) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    positions.emplace(entries[i].form, i);
  }
  for (Entry& entry : newer) {
    const auto [position, is_new] = positions.emplace(entry.form, entries.size());
    if (is_new) {
      entries.push_back(std::move(entry));
    } else {
      keep_older_ports(entry.figures, entries[position->second].figures);
      entries[position->second] = std::move(entry);
    }
  }
}

// A form is measured, skipped or pending, in that order of preference.
void merge_unmeasured(Table& table, const Table& newer) {
  std::unordered_set<std::string> settled;
  for (const Entry& entry : table.forms) {
    settled.insert(entry.form);
  }
  const auto is_settled = [&](const std::string& form) { return !settled.insert(form).second; };
  table.skipped.insert(table.skipped.begin(), newer.skipped.begin(), newer.skipped.end());
  std::erase_if(table.skipped, [&](const SkippedForm& item) { return is_settled(item.form); });
  table.pending.insert(table.pending.end(), newer.pending.begin(), newer.pending.end());
  std::erase_if(table.pending, is_settled);
}

std::optional<std::string> differing_detail(const Source& a, const Source& b,
                                            const std::string& key) {
  const auto first = a.details.find(key);
  const auto second = b.details.find(key);
  if (first == a.details.end() || second == b.details.end() || first->second == second->second) {
    return std::nullopt;
  }
  return fmt::format("{} and {}", in_quotes(first->second), in_quotes(second->second));
}

}  // namespace

bool has_figures(const Figures& figures) {
  return !figures.latency.empty() || figures.throughput != Throughput{} || figures.uops != Uops{} ||
         !figures.ports.empty();
}

const Latency* slowest_latency(const Figures& figures) {
  // Of two equal figures, the exact one says more.
  const auto slowest = std::ranges::max_element(figures.latency, {}, [](const Latency& latency) {
    return std::pair(latency.cycles, !latency.upper_bound);
  });
  return slowest != figures.latency.end() && slowest->cycles ? &*slowest : nullptr;
}

std::string pair_name(const Latency& latency) {
  return latency.from.empty() ? "" : latency.from + " -> " + latency.to;
}

std::optional<double> cycles_per_instruction(const Throughput& throughput) {
  return throughput.loop ? throughput.loop : throughput.unrolled;
}

Figures& figures_for(Entry& entry, const std::string& name) {
  if (name.empty()) {
    return entry.figures;
  }
  const auto variant = std::ranges::find(entry.variants, name, &Variant::name);
  return (variant != entry.variants.end() ? *variant : entry.variants.emplace_back(Variant{name}))
      .figures;
}

std::string label_of(const Table& table) {
  return fmt::format("{}:{}", table.uarch,
                     table.source.name.empty() ? name_of(table.source.kind) : table.source.name);
}

std::vector<SourcedEntry> best_entries(std::span<const Table> tables) {
  std::vector<SourcedEntry> entries;
  std::unordered_set<std::string_view> taken;
  for (const Table& table : tables) {
    for (const Entry& entry : table.forms) {
      if (has_figures(entry.figures) && taken.insert(entry.form).second) {
        entries.push_back({&entry, &table});
      }
    }
  }
  return entries;
}

std::vector<const Table*> tables_of(std::span<const SourcedEntry> entries) {
  std::vector<const Table*> tables;
  for (const SourcedEntry& entry : entries) {
    if (std::ranges::find(tables, entry.table) == tables.end()) {
      tables.push_back(entry.table);
    }
  }
  return tables;
}

std::optional<std::string> merge_obstacle(const Table& a, const Table& b) {
  if (a.uarch != b.uarch) {
    return fmt::format("they are for different CPUs, {} and {}", a.uarch, b.uarch);
  }
  if (const auto cpus = differing_detail(a.source, b.source, "cpu")) {
    return "they are for different CPUs, " + *cpus;
  }
  const bool measured = a.source.kind == SourceKind::measured;
  if (a.source.kind != b.source.kind || (!measured && label_of(a) != label_of(b))) {
    return fmt::format("they have different sources, {} and {}", label_of(a), label_of(b));
  }
  if (const auto versions = differing_detail(a.source, b.source, "version");
      versions && a.source.kind == SourceKind::model) {
    return "they come from different versions of the model, " + *versions;
  }
  return std::nullopt;
}

void merge_into(Table& table, Table newer) {
  if (const auto obstacle = merge_obstacle(table, newer)) {
    throw Error(ExitStatus::bad_input, "cannot merge the tables: " + *obstacle);
  }
  merge_entries(table.forms, std::move(newer.forms));
  merge_unmeasured(table, newer);
  if (!newer.port_map.empty()) {
    table.port_map = std::move(newer.port_map);
  }
  if (table.source.method.empty()) {
    table.source.method = newer.source.method;
  }
  if (!newer.source.method.empty() && newer.source.method != table.source.method) {
    table.source.method = "mixed";
  }
  // No one command makes the merged table again.
  const bool one_command = !differing_detail(table.source, newer.source, "command");
  for (auto& [key, text] : newer.source.details) {
    table.source.details[key] = std::move(text);
  }
  if (!one_command) {
    table.source.details.erase("command");
  }
}

}  // namespace uopscope

#include "tests/fuzz/parser_checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "analysis/counts/classification.h"
#include "analysis/counts/counter_table.h"
#include "analysis/counts/perf_stat.h"
#include "cli/memory_json.h"
#include "instr_db/form_names.h"
#include "instr_db/import/import.h"
#include "instr_db/port_usage.h"
#include "instr_db/table_entries.h"
#include "instr_db/table_store.h"
#include "jit/snippet/object_file.h"
#include "jit/snippet/snippet_layout.h"
#include "jit/snippet/source_text.h"
#include "support/byte_size.h"
#include "support/csv.h"
#include "support/error.h"
#include "support/scanning.h"
#include "support/text.h"
#include "tests/fuzz/parser_seeds.h"

namespace uopscope {
namespace {

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

// For what the project printed itself, a refusal is a fault.
template <typename Read>
auto read_back(Read read) try {
  return read();
} catch (const Error& error) {
  throw std::logic_error(std::string("printed text is refused: ") + error.what());
}

void check_byte_size(std::string_view input) {
  const std::uint64_t bytes = parse_byte_size(input, "--size");
  const auto again = read_back([&] { return parse_byte_size(byte_size_text(bytes), "--size"); });
  require(std::abs(static_cast<double>(again) / static_cast<double>(bytes) - 1) < 0.006,
          "a size prints to three digits");
}

void check_csv(std::string_view input) {
  CsvRecord record;
  std::size_t line = 0;
  for (CsvReader reader(input, ','); reader.next(record); line = record.line) {
    require(record.line > line, "lines count up");
    std::vector<std::string> quoted;
    for (const std::string& field : record.fields) {
      quoted.push_back(fmt::format("\"{}\"", join(split(field, '"'), "\"\"")));
    }
    CsvRecord again;
    const std::string text = join(quoted, ";");
    require(CsvReader(text, ';').next(again) && again.fields == record.fields,
            "quoted fields read back");
  }
}

void check_form_name(std::string_view input) {
  bool matched = false;
  for (const Dialect dialect : {Dialect::assembly, Dialect::uops_info}) {
    for (const Form* form : match_form_name(input, dialect).forms) {
      require(match_form_name(form->name).forms == std::vector{form}, "a form's name reads back");
      matched = true;
    }
  }
  if (!matched) throw Error(ExitStatus::bad_input, "no such form");
}

// One argument a line.
void check_form_query(std::string_view input) {
  FormQuery query;
  for (std::string_view word : split(input, '\n')) {
    auto& list = take_prefix(word, "--isa ") ? query.isa : query.names;
    (take_prefix(word, "--category ") ? query.categories : list).emplace_back(word);
  }
  std::vector<const Form*> forms = select_forms(query);
  std::ranges::sort(forms);
  require(!forms.empty() && std::ranges::adjacent_find(forms) == forms.end(),
          "a selection has forms, each once");
}

void check_ports(std::string_view input) {
  const auto usage = parse_port_usage(input);
  if (!usage) throw Error(ExitStatus::bad_input, "not a port usage");
  require(parse_port_usage(to_string(*usage)) == usage, "a port usage reads back");
  const double cycles = implied_throughput(*usage);
  require(cycles <= uop_count(*usage) && (cycles > 0) != usage->empty(),
          "ports take some time, and no more than one port would");
}

void require_table_reads_back(const Table& table) {
  const std::string json = to_json(table);
  const Table again = read_back([&] { return table_from_json(json, "it"); });
  require(again.forms.size() == table.forms.size(), "a stored table keeps its forms");
  // Bytes that are not UTF-8 have been replaced by now, so from here on nothing may change.
  require(read_back([&] { return table_from_json(to_json(again), "it"); }) == again,
          "a stored table reads back");
}

void check_table(std::string_view input) {
  Table table = table_from_users_json(input, "it");
  require_table_reads_back(table);
  merge_into(table, table);
  require_table_reads_back(table);
}

void require_possible(const Figures& figures) {
  const auto is_possible = [](std::optional<double> figure) {
    return !figure || (*figure >= 0 && *figure <= largest_possible_figure);
  };
  require(std::ranges::all_of(figures.latency, is_possible, &Latency::cycles) &&
              is_possible(figures.throughput.loop) && is_possible(figures.uops.slots),
          "imported figures are possible");
  require(figures.ports.empty() || parse_port_usage(figures.ports), "imported ports can be read");
}

void check_imported(const std::optional<Imported>& imported) {
  if (!imported) throw Error(ExitStatus::bad_input, "another format");
  for (const Table& table : imported->tables) {
    require_table_reads_back(table);
    for (const Entry& entry : table.forms) {
      require_possible(entry.figures);
      for (const Variant& variant : entry.variants) require_possible(variant.figures);
    }
  }
}

void check_instlatx64(std::string_view input) {
  check_imported(import_instlatx64(input, nullptr));
}

void check_uops_tsv(std::string_view input) {
  static const Microarchitecture* const uarch = find_microarchitecture("zen3");
  check_imported(import_uops_info_tsv(input, "", uarch));
}

void check_uops_xml(std::string_view input) {
  std::string text(input);
  check_imported(import_uops_info_xml(text, nullptr));
}

void check_kernels(const std::vector<KernelCounts>& kernels) {
  if (kernels.empty()) throw Error(ExitStatus::bad_input, "no counts");
  for (const KernelCounts& kernel : kernels) {
    require(kernel.least_running >= 0 && kernel.least_running <= 1, "a share of time is a share");
    const Classification result = classify(kernel, {});
    require(!result.possible.empty(), "some verdict is possible");
    for (const auto rate : {result.ipc, result.misses_per_branch, result.l1_misses_per_load}) {
      require(!rate || (std::isfinite(*rate) && *rate >= 0), "rates are finite");
    }
    for (const CycleShare& share : {result.memory, result.branch, result.other}) {
      require(share.least >= 0 && share.least <= share.most && share.most <= 1,
              "shares of the cycles are in order");
    }
  }
}

void check_perf_stat(std::string_view input) {
  check_kernels(read_perf_stat(input, "it"));
}

void check_counter_table(std::string_view input) {
  check_kernels(read_counter_table(input).value_or(CounterTable{}).kernels);
}

template <auto from_json>
void check_results(std::string_view input) {
  const std::string json = to_json(from_json(input, "it"));
  std::ignore = read_back([&] { return from_json(json, "it"); });
}

void check_source(std::string_view input) {
  const SourceText source = read_source(input);
  for (const SourceStatement& statement : source.statements) {
    require(!contains(statement.labels + statement.text, "\n"), "a statement is one line");
  }
  for (const SourceRegion& region : source.regions) {
    require(region.begin <= region.end && region.end <= source.statements.size(),
            "a region lies within the text");
  }
}

void check_hex(std::string_view input) {
  const auto bytes = parse_hex_bytes(input);
  const std::string text = fmt::format("{:02x}", fmt::join(bytes, " "));
  require(read_back([&] { return parse_hex_bytes(text); }) == bytes, "bytes read back");
}

void check_elf(std::string_view input) {
  std::size_t end = layout::image;
  for (const LinkedSection& section : link_object(input).sections) {
    require(section.address >= end, "sections do not overlap");
    end = section.address + section.bytes.size();
  }
  require(end <= layout::image_end, "sections lie within the image");
}

}  // namespace

bool ParserCheck::accepts(std::string_view input) const try {
  check(input);
  return true;
} catch (const Error&) {
  return false;
}

std::span<const ParserCheck> parser_checks() {
  static constexpr auto checks = std::to_array<ParserCheck>({
      {"byte_size", check_byte_size, seeds::byte_size},
      {"csv", check_csv, seeds::csv},
      {"form_name", check_form_name, seeds::form_name},
      {"form_query", check_form_query, seeds::form_query},
      {"ports", check_ports, seeds::ports},
      {"table", check_table, seeds::table},
      {"instlatx64", check_instlatx64, seeds::instlatx64},
      {"uops_tsv", check_uops_tsv, seeds::uops_tsv},
      {"uops_xml", check_uops_xml, seeds::uops_xml},
      {"perf_stat", check_perf_stat, seeds::perf_stat},
      {"counter_table", check_counter_table, seeds::counter_table},
      {"memory", check_results<memory_results_from_json>, seeds::memory},
      {"cores", check_results<cores_results_from_json>, seeds::cores},
      {"source", check_source, seeds::source},
      {"hex", check_hex, seeds::hex},
      {"elf", check_elf, seeds::elf},
  });
  return checks;
}

}  // namespace uopscope

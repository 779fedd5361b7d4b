#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "instr_db/catalogue.h"
#include "instr_db/import/llvm_mca.h"
#include "instr_db/import/llvm_resources.h"
#include "instr_db/import/row_reader.h"
#include "instr_db/portable_assembly.h"
#include "instr_db/table_entries.h"
#include "support/error.h"
#include "support/text.h"

// llvm-mca drops the instructions that it cannot read or model, so each one follows a marker that
// carries its number:
//
//   mov r15d, 41
//   vpsadbw ymm3, ymm2, ymm1
namespace uopscope {
namespace {

constexpr std::string_view mca_marker = "r15d, ";
constexpr int llvm_placeholder = 100;

std::string marked_assembly(const std::vector<const Form*>& forms) {
  std::string assembly = ".intel_syntax noprefix\n";
  for (std::size_t i = 0; i < forms.size(); ++i) {
    assembly +=
        fmt::format("mov {}{}\n{}\n", mca_marker, i, portable_assembly(example_of(*forms[i])));
  }
  return assembly;
}

// The columns are uops, latency, throughput and three of marks; in the full tables, then the
// latency from registers, the resources if there are any, and the opcode; last, the instruction.
class McaRowReader {
 public:
  McaRowReader(const LlvmResources* resources, const Microarchitecture& uarch)
      : resources_(resources), uarch_(uarch) {}

  // False if the model has only a placeholder.
  bool read(std::string_view line, const Form& form, Entry& entry) {
    std::vector<std::string_view> words = split_words(line);
    std::erase_if(words, [](std::string_view word) { return word == "*" || word == "U"; });
    const bool is_whole = words.size() >= 4;
    const auto uops = is_whole ? parse_integer(words[0]) : std::nullopt;
    const auto latency = is_whole ? parse_number(words[1]) : std::nullopt;
    if (!uops || !latency) {
      throw Error(ExitStatus::failed, "llvm-mca printed " + in_quotes(line));
    }
    // Some entries lack only their latency. The catch-all ones have 1 uop, or 100.
    if (latency == llvm_placeholder && (uops == 1 || uops == llvm_placeholder)) {
      return false;
    }
    if (latency != llvm_placeholder) {
      entry.figures.latency.push_back({.cycles = latency});
    }
    if (const auto cycles = parse_number(words[2]); cycles > 0) {
      entry.figures.throughput.loop = cycles;
    }
    plain_uop_count(entry.figures.uops, uarch_) = static_cast<double>(*uops);
    if (resources_ != nullptr && words.size() > 5) {
      read_full_columns(words, form, entry);
    }
    return true;
  }

 private:
  void read_full_columns(const std::vector<std::string_view>& words, const Form& form,
                         Entry& entry) {
    // Opcodes and resources start with a capital, and instructions do not.
    const bool has_resources = words[5][0] >= 'A' && words[5][0] <= 'Z';
    entry.about["llvm_opcode"] = words[has_resources ? 5 : 4];
    const std::string_view used = has_resources ? words[4] : "";
    const auto [known, is_new] = ports_by_resources_.try_emplace(used);
    if (is_new) {
      resources_->apply(used, known->second);
    }
    entry.figures.ports = known->second.ports;
    entry.figures.occupancy = known->second.occupancy;
    const auto from_registers = parse_number(words[3]);
    const bool stores = std::ranges::any_of(form.operands, [](const Operand& operand) {
      return operand.is_memory() && operand.written;
    });
    const std::vector<Latency>& whole = entry.figures.latency;
    // Where a model reads a register later than its whole latency, llvm-mca's subtraction wraps.
    if (!stores && !whole.empty() && from_registers && from_registers < whole[0].cycles) {
      entry.figures.latency.push_back(
          {std::string(any_register_input), std::string(any_output), from_registers});
    }
  }

  const LlvmResources* resources_;
  const Microarchitecture& uarch_;
  std::map<std::string_view, Figures> ports_by_resources_;
};

// Each form's line of the report, by the form's number. Fills in the resources on the way.
std::map<std::size_t, std::string_view> mca_rows(std::string_view report,
                                                 LlvmResources& resources) {
  std::map<std::size_t, std::string_view> rows;
  constexpr std::int64_t none = -1;
  std::int64_t marked = none;
  for (const std::string_view line : split_lines(report)) {
    // Version 19 prints this view of the same instructions even when told not to.
    if (line.starts_with("Resource pressure")) {
      break;
    }
    if (line.starts_with('[') && contains(line, " - ")) {
      resources.declare(line);
    } else if (const std::size_t marker = line.find(mca_marker); marker != std::string_view::npos) {
      marked = parse_integer(line.substr(marker + mca_marker.size())).value_or(none);
    } else if (trim(line).empty()) {
      marked = none;
    } else if (marked != none) {
      // A prefix may get a line of its own before the instruction's.
      rows[static_cast<std::size_t>(marked)] = line;
    }
  }
  return rows;
}

// An empty table. For many CPUs LLVM makes do with another core's model, which the credit then
// says.
Imported start_llvm_import(const LlvmMca& mca, const std::string& cpu,
                           const Microarchitecture& uarch, const LlvmResources& resources) {
  Imported imported;
  std::string credit = fmt::format("LLVM {}'s scheduling model for {}", mca.version(), cpu);
  if (const auto core = resources.core_design(); core && core != uarch.core.name) {
    credit += fmt::format(", borrowed from {}", *core);
    imported.warnings.push_back(
        fmt::format("LLVM {} has no model of the {} core, and gives its figures for {} instead",
                    mca.version(), uarch.core.name, *core));
  }
  if (!mca.has_full_tables()) {
    imported.warnings.push_back(
        fmt::format("llvm-mca {} prints no opcodes or groups of ports; version 21 or later does",
                    mca.version()));
  }
  imported.tables.push_back(
      {uarch.name,
       {SourceKind::model,
        "llvm",
        "",
        {{"credit", credit}, {"version", mca.version()}, {"llvm_cpu", cpu}}}});
  return imported;
}

}  // namespace

Imported import_llvm_model(const LlvmMca& mca, const std::string& cpu,
                           const Microarchitecture& uarch) {
  std::vector<const Form*> forms = all_forms();
  const FeatureSet features = uarch.features();
  std::erase_if(forms, [&](const Form* form) { return !features.supports(form->isa_set); });
  const std::string report =
      mca.run(cpu,
              {mca.has_full_tables() ? "-instruction-tables=full" : "-instruction-tables",
               "-skip-unsupported-instructions=any", "-resource-pressure=false"},
              marked_assembly(forms));
  LlvmResources resources;
  const auto rows = mca_rows(report, resources);
  if (rows.empty()) {
    throw Error(ExitStatus::failed, mca.program().native() + " printed no table");
  }
  McaRowReader reader(mca.has_full_tables() ? &resources : nullptr, uarch);
  Imported imported = start_llvm_import(mca, cpu, uarch, resources);
  Table& table = imported.tables[0];
  for (std::size_t i = 0; i < forms.size(); ++i) {
    Entry entry{forms[i]->name};
    if (rows.contains(i) && reader.read(rows.at(i), *forms[i], entry)) {
      table.forms.push_back(std::move(entry));
      continue;
    }
    const char* reason = rows.contains(i) ? "the model has a placeholder" : "not in the model";
    table.skipped.push_back({entry.form, reason});
    imported.unmatched.push_back({entry.form, reason});
  }
  imported.matched = table.forms.size();
  return imported;
}

}  // namespace uopscope

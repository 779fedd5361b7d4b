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
constexpr double llvm_placeholder = 100;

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
    if (words.size() < 4) {
      throw Error(ExitStatus::failed, "llvm-mca printed " + in_quotes(line));
    }
    const auto latency = parse_number(words[1]);
    const auto uops = parse_number(words[0]);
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
    plain_uop_count(entry.figures.uops, uarch_) = uops;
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
    if (!stores && !whole.empty() && from_registers != whole[0].cycles) {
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
  std::optional<std::int64_t> marked;
  for (const std::string_view line : split_lines(report)) {
    if (line.starts_with('[') && contains(line, " - ")) {
      resources.declare(line);
    } else if (const std::size_t marker = line.find(mca_marker); marker != std::string_view::npos) {
      marked = parse_integer(line.substr(marker + mca_marker.size()));
    } else if (marked && !trim(line).empty()) {
      // A prefix may get a line of its own before the instruction's.
      rows[static_cast<std::size_t>(*marked)] = line;
    }
  }
  return rows;
}

Source llvm_source(const LlvmMca& mca, const std::string& cpu) {
  return {SourceKind::model,
          "llvm",
          "",
          {{"credit", fmt::format("LLVM {}'s scheduling model for {}", mca.version(), cpu)},
           {"version", mca.version()},
           {"llvm_cpu", cpu}}};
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
  Imported imported{{{uarch.name, llvm_source(mca, cpu)}}};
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
  if (!mca.has_full_tables()) {
    imported.warnings.push_back(
        fmt::format("llvm-mca {} prints no opcodes or groups of ports; version 21 or later does",
                    mca.version()));
  }
  return imported;
}

}  // namespace uopscope

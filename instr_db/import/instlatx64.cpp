#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "instr_db/cpu_identity.h"
#include "instr_db/form_names.h"
#include "instr_db/import/instlatx64_names.h"
#include "instr_db/import/row_reader.h"
#include "instr_db/table_entries.h"
#include "support/error.h"
#include "support/input_limit.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr InputLimit dump_row_limit{1000, "bytes in a row"};

// "Inst  24 X86 : MOV r32, [m32]  L: 1.21ns= 4.0c  T: 0.15ns= 0.50c"; one layout lacks "Inst".
struct DumpRow {
  std::string_view text;
  std::string_view latency;
  std::string_view throughput;
};

bool starts_like_a_dump_row(std::string_view line) {
  line = trim(line);
  if (take_prefix(line, "Inst ")) {
    line = trim(line);
  }
  return !line.empty() && is_digit(line[0]);
}

std::optional<DumpRow> dump_row_in(std::string_view line) {
  const std::size_t colon = line.find(':');
  const std::size_t latency = line.find("L:", colon);
  const std::size_t throughput = line.find("T:", latency);
  if (throughput == std::string_view::npos || !starts_like_a_dump_row(line)) {
    return std::nullopt;
  }
  return DumpRow{trim(line.substr(colon + 1, latency - colon - 1)),
                 trim(line.substr(latency + 2, throughput - latency - 2)),
                 trim(line.substr(throughput + 2))};
}

// "4.0" from "1.21ns= 4.0c"; empty for a remark such as "[no true dep.]".
std::string_view cycles_in_dump_field(std::string_view field) {
  if (field.starts_with('[')) {
    return {};
  }
  field.remove_prefix(field.find('=') + 1);
  return field.substr(0, field.find('c'));
}

// What follows the first of `labels` in the dump's head.
std::string_view dump_fact(std::string_view head, std::initializer_list<std::string_view> labels) {
  while (!head.empty()) {
    const std::string_view line = take_line(head);
    for (const std::string_view label : labels) {
      const std::size_t start = line.find(label);
      if (start != std::string_view::npos) {
        return trim(line.substr(line.find(':', start) + 1));
      }
    }
  }
  return "";
}

const Microarchitecture& dumped_microarchitecture(std::string_view head) {
  const std::string_view vendor = dump_fact(head, {"CPUID Manufacturer", "CPU#000 Vendor"});
  std::string_view digits = dump_fact(head, {"CPUID Revision", "CoreType:"});
  take_prefix(digits, "0x");
  const auto signature = parse_integer(digits.substr(0, 8), 16);
  std::array<std::uint32_t, 3> name{};
  std::memcpy(name.data(), vendor.data(), std::min(vendor.size(), sizeof name));
  Cpuid cpuid([&](std::uint32_t leaf, std::uint32_t) {
    if (leaf == 0) {
      return CpuidRegisters{1, name[0], name[2], name[1]};
    }
    return CpuidRegisters{leaf == 1 ? static_cast<std::uint32_t>(signature.value_or(0)) : 0};
  });
  const Microarchitecture* uarch = find_microarchitecture(identify_cpu(cpuid, 0).uarch.name);
  if (uarch != nullptr && uarch->kind == CoreKind::uniform) {
    return *uarch;
  }
  std::string cause = "it does not give the CPUID";
  if (signature) {
    cause = "its CPUID " + in_quotes(digits) + " is of an unknown microarchitecture";
  }
  if (uarch != nullptr) {
    cause = "its CPU has two kinds of core";
  }
  throw Error(ExitStatus::bad_input, cause + "; say which one it is for with --uarch");
}

Source dump_source(std::string_view head) {
  Source source{SourceKind::published, "instlatx64", "", {{"credit", "InstLatx64's AIDA64 dump"}}};
  std::string cpu(dump_fact(head, {"CPUID CPU Name", "CPU#000 Type"}));
  std::erase(cpu, '"');
  if (!trim(cpu).empty()) {
    source.details["cpu"] = trim(cpu);
  }
  return source;
}

// All that stands above the first row; nothing if there is no row.
std::optional<std::string_view> head_of_dump(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    if (dump_row_in(take_line(rest))) {
      return text.substr(0, start);
    }
  }
  return std::nullopt;
}

// `last` is the last line that is not blank.
void refuse_truncated_dump(std::string_view last, std::size_t number) {
  const auto row = dump_row_in(last);
  const bool is_whole = row ? row->throughput.ends_with('c') || row->throughput.ends_with(']')
                            : !starts_like_a_dump_row(last) || trim(last).ends_with("B/s");
  if (!is_whole) {
    throw Error(ExitStatus::bad_input, fmt::format("it is truncated: line {} breaks off", number));
  }
}

// AIDA64's names may lack the immediate or a VEX form's first source, or have an operand to spare.
std::vector<std::string> repairs_of(const std::string& name) {
  const std::size_t comma = name.find(',');
  if (comma == std::string::npos) {
    return {name.ends_with(" st") ? name.substr(0, name.size() - 3) : name};
  }
  const std::size_t first = name.rfind(' ', comma) + 1;
  const std::string destination = name.substr(first, name.find_first_of(",{", first) - first);
  if (!destination.ends_with("mm") || destination == "mm") {
    return {};
  }
  return {name + ", i8", std::string(name).insert(comma, ", " + destination),
          name.substr(0, name.rfind(','))};
}

class DumpImporter {
 public:
  DumpImporter(const Microarchitecture& uarch, Source source)
      : builder_(uarch, std::move(source)) {}

  void read(const DumpRow& row, std::size_t line) {
    const std::optional<AidaName> name = parse_aida_name(row.text);
    if (!name) {
      ++imported_.sequences;
      return;
    }
    const std::string where = fmt::format("line {}: {}", line, row.text);
    const Form* form = form_of(*name);
    if (form == nullptr) {
      report_unmatched(imported_, where, "no such form");
      return;
    }
    ++imported_.matched;
    previous_ = form;
    const bool is_chain =
        !name->destination_is_apart || (!form->operands.empty() && form->operands[0].read);
    place(*form, *name, figures_in(row, is_chain, RowReader(imported_, where)), line);
  }

  Imported finish() && {
    imported_.tables.push_back(std::move(builder_).finish());
    return std::move(imported_);
  }

 private:
  [[nodiscard]] const Form* form_of(const AidaName& name) const {
    const NameMatch match = match_form_name(name.instruction);
    if (match.forms.size() == 1) {
      return match.forms[0];
    }
    // The rows for special values follow the row that spells out their operands.
    const bool continues = previous_ != nullptr && previous_->mnemonic == name.mnemonic;
    if (continues && !name.special_case.empty()) {
      return previous_;
    }
    for (const std::string& repaired : repairs_of(name.instruction)) {
      const NameMatch other = match_form_name(repaired);
      if (other.forms.size() == 1) {
        return other.forms[0];
      }
    }
    return nullptr;
  }

  // Where no instance waits for the last, AIDA64 prints the throughput as the latency.
  static Figures figures_in(const DumpRow& row, bool is_chain, const RowReader& reader) {
    constexpr double shortest_chain = 0.85;
    Figures figures{.throughput = {reader.throughput("T", cycles_in_dump_field(row.throughput))}};
    const auto cycles = reader.figure("L", cycles_in_dump_field(row.latency));
    if (is_chain && cycles >= shortest_chain) {
      figures.latency.push_back({.cycles = cycles});
    }
    return figures;
  }

  // AIDA64 gives every operand one register unless the row numbers them. So where a row with
  // distinct registers exists, it is the plain form, whichever comes first.
  void place(const Form& form, const AidaName& name, Figures figures, std::size_t line) {
    Entry& entry = builder_.entry_for(form);
    std::string variant = name.special_case;
    if (variant.empty() && name.registers == RegisterChoice::same) {
      variant = "same register";
    } else if (variant.empty()) {
      const auto [plain, is_first] = plain_rows_.emplace(&form, name.registers);
      if (!is_first) {
        variant = name.registers == plain->second ? "repeat" : "same register";
      }
      if (name.registers < plain->second) {
        std::swap(figures, entry.figures);
        plain->second = name.registers;
      }
    }
    if (has_figures(figures_for(entry, variant))) {
      variant += fmt::format(" (line {})", line);
    }
    figures_for(entry, variant) = std::move(figures);
  }

  TableBuilder builder_;
  Imported imported_;
  const Form* previous_ = nullptr;
  std::map<const Form*, RegisterChoice> plain_rows_;
};

}  // namespace

std::optional<Imported> import_instlatx64(std::string_view text, const Microarchitecture* uarch) {
  const auto head = head_of_dump(text);
  if (!head) {
    return std::nullopt;
  }
  DumpImporter importer(uarch != nullptr ? *uarch : dumped_microarchitecture(*head),
                        dump_source(*head));
  text = text.substr(0, text.find_last_not_of(" \t\r\n\v\f") + 1);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (text.empty()) {
      refuse_truncated_dump(line, number);
    }
    if (const auto row = dump_row_in(line)) {
      dump_row_limit.enforce(line.size(), number);
      importer.read(*row, number);
    }
  }
  return std::move(importer).finish();
}

}  // namespace uopscope

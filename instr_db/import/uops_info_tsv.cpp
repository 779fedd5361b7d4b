#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "instr_db/form_names.h"
#include "instr_db/import/row_reader.h"
#include "instr_db/port_usage.h"
#include "instr_db/table_entries.h"
#include "support/csv.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string column_title(std::string_view field) {
  return join(split_words(field), "_");
}

// Finds a record's fields by the header's titles. A missing column reads as empty.
class TsvColumns {
 public:
  explicit TsvColumns(const CsvRecord& header) {
    for (std::size_t index = 0; index < header.fields.size(); ++index) {
      indexes_.emplace(column_title(header.fields[index]), index);
    }
  }

  [[nodiscard]] std::string_view field(const CsvRecord& record, std::string_view title) const {
    const auto found = indexes_.find(title);
    return found != indexes_.end() ? record.field(found->second) : std::string_view();
  }

 private:
  std::map<std::string, std::size_t, std::less<>> indexes_;
};

bool is_uops_info_header(const CsvRecord& record) {
  bool has_name = false;
  bool has_figure = false;
  for (const std::string& field : record.fields) {
    const std::string title = column_title(field);
    has_name |= title == "published_name" || title == "form";
    has_figure |= title == "throughput" || title == "max_latency" || title == "ports";
  }
  return has_name && has_figure;
}

// uops.info closes a chain between register files with a second instruction, and can then only
// bound each one's share.
bool crosses_register_files(const Form& form) {
  std::set<RegisterFile> files;
  if ((form.flags_read | form.flags_written) != 0) {
    files.insert(RegisterFile::gpr);
  }
  for (const Operand& operand : form.operands) {
    if (operand.is_register()) {
      files.insert(operand.file());
    }
    if (operand.is_memory() && operand.written) {
      return true;
    }
  }
  return files.size() > 1;
}

// "op1>op1=1 op2.base>op1=5"
std::vector<Latency> tsv_latency_pairs(std::string_view text, const RowReader& reader) {
  std::vector<Latency> pairs;
  for (const std::string_view pair : split_words(text)) {
    const std::size_t arrow = pair.find('>');
    const std::size_t equals = pair.find('=');
    if (arrow == 0 || equals == std::string_view::npos || equals <= arrow + 1 || arrow > equals) {
      reader.report_junk("latency", pair);
    } else if (const auto cycles = reader.figure("latency", pair.substr(equals + 1))) {
      pairs.push_back({to_lower(pair.substr(0, arrow)),
                       to_lower(pair.substr(arrow + 1, equals - arrow - 1)), cycles});
    }
  }
  return pairs;
}

// The column leaves out the paths from an address or through memory.
void add_max_latency(Figures& figures, const Form& form, std::optional<double> cycles) {
  if (!cycles) {
    return;
  }
  Latency latency{.cycles = cycles, .upper_bound = crosses_register_files(form)};
  if (std::ranges::any_of(form.operands, &Operand::is_memory)) {
    latency.from = any_register_input;
    latency.to = any_output;
  }
  const bool repeats_a_pair = std::ranges::any_of(figures.latency, [&](const Latency& pair) {
    return pair.cycles == cycles && !contains(pair.from, ".");
  });
  if (!repeats_a_pair) {
    figures.latency.push_back(std::move(latency));
  }
}

class TsvImporter {
 public:
  TsvImporter(const CsvRecord& header, const Microarchitecture& uarch)
      : columns_(header),
        uarch_(uarch),
        builder_(uarch, {.kind = SourceKind::published,
                         .name = "uops.info-tsv",
                         .details = {{"credit", std::string(uops_info_credit)}}}) {}

  void read(const CsvRecord& record) {
    const std::string_view published = columns_.field(record, "published_name");
    const std::string_view ours = columns_.field(record, "form");
    const std::string row =
        fmt::format("line {}: {}", record.line, published.empty() ? ours : published);
    NameMatch match = match_form_name(published, Dialect::uops_info);
    if (match.forms.size() != 1) {
      match = match_form_name(ours);
    }
    if (match.forms.size() != 1) {
      report_unmatched(imported_, row, "no such form");
      return;
    }
    Figures& figures = figures_for(builder_.entry_for(*match.forms[0]), match.variant);
    if (has_figures(figures)) {
      report_unmatched(imported_, row, "repeats an earlier row");
      return;
    }
    ++imported_.matched;
    figures = figures_in(record, *match.forms[0], RowReader(imported_, row));
  }

  Imported finish() && {
    imported_.tables.push_back(std::move(builder_).finish());
    return std::move(imported_);
  }

 private:
  [[nodiscard]] Figures figures_in(const CsvRecord& record, const Form& form,
                                   const RowReader& reader) const {
    const auto field = [&](std::string_view title) { return columns_.field(record, title); };
    Figures figures{.latency = tsv_latency_pairs(field("latency"), reader),
                    .throughput = {reader.throughput("throughput", field("throughput"))},
                    .ports = reader.ports("ports", field("ports"))};
    add_max_latency(figures, form, reader.figure("max_latency", field("max_latency")));
    plain_uop_count(figures.uops, uarch_) = reader.figure("uops", field("uops"));
    if (const auto usage = parse_port_usage(figures.ports); usage && !usage->empty()) {
      figures.throughput.from_ports = implied_throughput(*usage);
    }
    return figures;
  }

  TsvColumns columns_;
  const Microarchitecture& uarch_;
  TableBuilder builder_;
  Imported imported_;
};

}  // namespace

std::optional<Imported> import_uops_info_tsv(std::string_view text, std::string_view name,
                                             const Microarchitecture* uarch) {
  std::optional<CsvTable> csv = find_csv_table(text, is_uops_info_header);
  if (!csv) {
    return std::nullopt;
  }
  if (uarch == nullptr) {
    uarch = find_microarchitecture(name);
  }
  if (uarch == nullptr) {
    throw Error(ExitStatus::bad_input,
                fmt::format("its name {} is not a known microarchitecture; say which one it is for "
                            "with --uarch",
                            in_quotes(name)));
  }
  TsvImporter importer(csv->header, *uarch);
  CsvRecord record;
  CsvRecord last = csv->header;
  while (csv->rows.next(record)) {
    if (!is_uops_info_header(record)) {
      importer.read(record);
    }
    std::swap(last, record);
  }
  if (last.fields.size() < csv->header.fields.size() && !text.ends_with('\n') &&
      !text.ends_with('\r')) {
    throw Error(ExitStatus::bad_input,
                fmt::format("it is truncated: line {} breaks off after {} of {} columns", last.line,
                            last.fields.size(), csv->header.fields.size()));
  }
  return std::move(importer).finish();
}

}  // namespace uopscope

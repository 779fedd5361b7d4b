#include "instr_db/import/row_reader.h"

#include <fmt/format.h>

#include "instr_db/port_usage.h"
#include "instr_db/reader_limits.h"
#include "instr_db/table_entries.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Spreadsheets write "0,25" in much of the world. "1,250" could be either, so it is not a number.
std::optional<double> published_number(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos || (text.size() - comma == 4 && !text.starts_with("0,"))) {
    return parse_number(text);
  }
  return parse_number(std::string(text).replace(comma, 1, "."));
}

constexpr InputLimit unmatched_rows_limit{200'000, "rows that match no form"};
constexpr InputLimit junk_values_limit{1'000'000, "junk values"};

// Each problem holds a copy.
std::string row_label(std::string_view row) {
  return std::string(row.substr(0, name_length_limit.most));
}

}  // namespace

void report_unmatched(Imported& imported, std::string_view row, std::string reason) {
  imported.unmatched.push_back({row_label(row), std::move(reason)});
  unmatched_rows_limit.enforce(imported.unmatched.size());
}

RowReader::RowReader(Imported& imported, std::string_view row)
    : imported_(imported), row_(row_label(row)) {}

std::optional<double> RowReader::figure(std::string_view name, std::string_view text) const {
  text = trim(text);
  if (text.empty()) {
    return std::nullopt;
  }
  const auto value = published_number(text);
  if (value && *value >= 0 && *value <= largest_possible_figure) {
    return value;
  }
  report_junk(name, text);
  return std::nullopt;
}

std::optional<double> RowReader::throughput(std::string_view name, std::string_view text) const {
  const auto value = figure(name, text);
  if (value != 0.0) {
    return value;
  }
  report_junk(name, text);
  return std::nullopt;
}

std::string RowReader::ports(std::string_view name, std::string_view text) const {
  if (trim(text).empty()) {
    return "";
  }
  if (const auto usage = parse_port_usage(text)) {
    return to_string(*usage);
  }
  report_junk(name, text);
  return "";
}

void RowReader::report_junk(std::string_view name, std::string_view text) const {
  imported_.junk.push_back({row_, fmt::format("{} is {}", name, in_quotes(text))});
  junk_values_limit.enforce(imported_.junk.size());
}

Entry& TableBuilder::entry_for(const Form& form) {
  const auto [position, is_new] = positions_.emplace(&form, table_.forms.size());
  if (is_new) {
    table_.forms.push_back({form.name});
  }
  Entry& entry = table_.forms[position->second];
  enforce_entry_limits(entry);
  return entry;
}

Table TableBuilder::finish() && {
  for (Entry& entry : table_.forms) {
    enforce_entry_limits(entry);
    std::erase_if(entry.variants, [](const Variant& item) { return !has_figures(item.figures); });
  }
  std::erase_if(table_.forms, [](const Entry& entry) {
    return !has_figures(entry.figures) && entry.variants.empty();
  });
  table_.forms.shrink_to_fit();
  return std::move(table_);
}

std::optional<double>& plain_uop_count(Uops& uops, const Microarchitecture& uarch) {
  return uarch.vendor == Vendor::amd ? uops.slots : uops.executed;
}

}  // namespace uopscope

#include "support/csv.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/input_limit.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr InputLimit csv_row_limit{65536, "bytes in a row"};

// A title need not be valid CSV.
std::optional<CsvRecord> record_if_valid(CsvReader reader) try {
  CsvRecord record;
  return reader.next(record) ? std::optional(std::move(record)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

bool CsvReader::next(CsvRecord& record) {
  while (!rest_.empty()) {
    record.line = line_;
    record.fields.clear();
    const std::size_t start = rest_.size();
    do {
      read_field(record.fields.emplace_back());
      csv_row_limit.enforce(start - rest_.size(), record.line);
    } while (take_prefix(rest_, {&separator_, 1}));
    take_line_ending(rest_);
    ++line_;
    if (!std::ranges::all_of(record.fields, &std::string::empty)) {
      return true;
    }
  }
  return false;
}

void CsvReader::read_field(std::string& field) {
  while (separator_ != ' ' && rest_.starts_with(' ')) {
    rest_.remove_prefix(1);
  }
  if (rest_.starts_with('"')) {
    read_quoted(field);
  }
  const auto ends_field = [this](char c) { return c == separator_ || c == '\n' || c == '\r'; };
  const std::string_view plain(rest_.begin(), std::ranges::find_if(rest_, ends_field));
  rest_.remove_prefix(plain.size());
  field += plain;
  if (const std::string_view trimmed = trim(field); trimmed.size() != field.size()) {
    field = std::string(trimmed);
  }
}

void CsvReader::read_quoted(std::string& field) {
  while (rest_.starts_with('"')) {
    const std::size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) {
      throw Error(ExitStatus::bad_input, fmt::format("line {}: a quote is never closed", line_));
    }
    field += rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    if (rest_.starts_with('"')) {
      field += '"';
    }
  }
  line_ += std::ranges::count(field, '\n');
}

std::optional<CsvTable> find_csv_table(std::string_view text,
                                       const std::function<bool(const CsvRecord&)>& is_header) {
  constexpr std::size_t most_title_lines = 100;
  for (std::size_t number = 1; number <= most_title_lines && !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.size() > csv_row_limit.most) {
      continue;
    }
    const std::string names = to_lower(line);
    for (const char separator : {'\t', ',', ';', '|'}) {
      const auto header = record_if_valid(CsvReader(names, separator, number));
      if (header && is_header(*header)) {
        return CsvTable{.header = *header, .rows = CsvReader(text, separator, number + 1)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace uopscope

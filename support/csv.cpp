#include "support/csv.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Removes one character, or the two of CRLF.
void drop_delimiter(std::string_view& text) {
  text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
}

}  // namespace

bool CsvReader::next(CsvRecord& record) {
  while (!rest_.empty()) {
    record.line = line_;
    record.fields.clear();
    for (bool more = true; more; drop_delimiter(rest_)) {
      read_field(record.fields.emplace_back());
      more = rest_.starts_with(separator_);
    }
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
  constexpr std::size_t longest_header = 65536;
  for (std::size_t number = 1; number <= most_title_lines && !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    drop_delimiter(text);
    if (line.size() > longest_header) {
      continue;
    }
    // A title need not be valid CSV, and no column's name holds a quote.
    std::string names = to_lower(line);
    std::erase(names, '"');
    for (const char separator : {'\t', ',', ';', '|'}) {
      CsvRecord header;
      if (CsvReader(names, separator, number).next(header) && is_header(header)) {
        return CsvTable{.header = header, .rows = CsvReader(text, separator, number + 1)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace uopscope

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uopscope {

struct CsvRecord {
  std::size_t line = 0;  // Where the record starts, from 1.
  // Unquoted and trimmed.
  std::vector<std::string> fields;

  // Empty past the record's end, as spreadsheets leave trailing empty cells out.
  [[nodiscard]] std::string_view field(std::size_t index) const {
    return index < fields.size() ? std::string_view(fields[index]) : std::string_view();
  }
};

// Reads RFC 4180 records with any separator and line ending. It does not copy the text.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator, std::size_t first_line = 1)
      : rest_(text), separator_(separator), line_(first_line) {}

  // Fills in the next record that has a non-empty field; false at the end. Throws Error with
  // "line N: ..." if a quote is never closed or a record is too long.
  bool next(CsvRecord& record);

  [[nodiscard]] char separator() const { return separator_; }

 private:
  void read_field(std::string& field);
  void read_quoted(std::string& field);

  std::string_view rest_;
  char separator_;
  std::size_t line_;
};

struct CsvTable {
  // Its fields are in lower case.
  CsvRecord header;
  CsvReader rows;
};

// Finds the first of the leading 100 lines that `is_header` accepts when split at tabs, commas,
// semicolons or bars. Whatever stands above it, such as a title, is passed over.
[[nodiscard]] std::optional<CsvTable> find_csv_table(
    std::string_view text, const std::function<bool(const CsvRecord&)>& is_header);

}  // namespace uopscope

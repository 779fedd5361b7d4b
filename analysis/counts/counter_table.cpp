#include "analysis/counts/counter_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "analysis/counts/count_reader.h"
#include "analysis/counts/event_meanings.h"
#include "support/csv.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Also the order of the columns in a table without a header.
constexpr auto standard_count_columns =
    std::to_array<std::string_view>({"name", "cycles", "instructions", "branches", "branch-misses",
                                     "loads", "l1-misses", "llc-misses"});

constexpr auto name_column_titles = std::to_array<std::string_view>(
    {"name", "kernel", "kernel-name", "benchmark", "program", "function"});

struct CountColumn {
  std::size_t index = 0;
  std::string title;
  EventMeaning meaning;
};

struct CountColumns {
  std::optional<std::size_t> name;
  std::vector<CountColumn> counts;
  std::vector<std::string> unused;
};

// "# name" and "cycles:u" are titles too.
std::string count_column_key(std::string_view title) {
  return event_key(split(title.substr(title.starts_with('#') ? 1 : 0), ':').front());
}

CountColumns count_columns_of(const CsvRecord& header) {
  CountColumns columns;
  for (std::size_t index = 0; index < header.fields.size(); ++index) {
    const std::string& title = header.fields[index];
    const std::string key = count_column_key(title);
    if (const auto meaning = meaning_of_event(key)) {
      columns.counts.push_back({.index = index, .title = title, .meaning = *meaning});
    } else if (!columns.name && std::ranges::count(name_column_titles, key) != 0) {
      columns.name = index;
    } else if (!key.empty()) {
      columns.unused.push_back(in_quotes(title));
    }
  }
  // Failing a known title, a first column that holds no count names the kernels.
  if (!columns.name && !columns.counts.empty() && columns.counts.front().index > 0) {
    columns.name = 0;
    std::erase(columns.unused, in_quotes(header.fields[0]));
  }
  return columns;
}

// A line of `perf stat -x` names an event too, but after a count.
bool is_count_header(const CsvRecord& record) {
  const auto is_count = [](const std::string& field) {
    return !field.empty() && (is_digit(field[0]) || field[0] == '<' || field[0] == '-');
  };
  const CountColumns columns = count_columns_of(record);
  const bool has_name =
      columns.name &&
      std::ranges::count(name_column_titles, count_column_key(record.fields[*columns.name])) != 0;
  return std::ranges::none_of(record.fields, is_count) &&
         columns.counts.size() >= (has_name ? 1 : 2);
}

std::optional<CsvTable> find_headless_counts(std::string_view text) {
  const auto is_row = [](const CsvRecord& record) {
    const auto is_count = [](const std::string& f) { return !f.empty() && is_digit(f.back()); };
    return record.fields.size() == standard_count_columns.size() &&
           std::all_of(record.fields.begin() + 1, record.fields.end(), is_count);
  };
  const auto found = find_csv_table(text, is_row);
  if (!found) {
    return std::nullopt;
  }
  return CsvTable{
      .header = {.fields = {standard_count_columns.begin(), standard_count_columns.end()}},
      .rows = CsvReader(text, found->rows.separator())};
}

void refuse_twin_columns(const CountColumns& columns, std::size_t line) {
  std::array<const CountColumn*, counted_kinds> seen{};
  for (const CountColumn& column : columns.counts) {
    if (!column.meaning.counted) {
      continue;
    }
    if (const CountColumn* twin =
            std::exchange(seen.at(static_cast<std::size_t>(*column.meaning.counted)), &column)) {
      refuse_line(line, fmt::format("the columns {} and {} count the same thing; keep one",
                                    in_quotes(twin->title), in_quotes(column.title)));
    }
  }
}

// Comments, Markdown's rule under the header, and the header again where tables were joined.
bool is_table_decoration(const CsvRecord& row, const CountColumn& first_count) {
  const std::string_view cell = row.field(first_count.index);
  const bool is_count = !cell.empty() && is_digit(cell[0]);
  const bool is_rule = cell.size() > 2 && cell.find_first_not_of("-:") == std::string_view::npos;
  return !is_count &&
         (row.field(0).starts_with('#') || is_rule || to_lower(cell) == first_count.title);
}

KernelCounts kernel_in_row(const CsvRecord& row, const CountColumns& columns,
                           const CountReader& numbers) {
  KernelCounts kernel{.name = std::string(columns.name ? row.field(*columns.name) : "")};
  if (kernel.name.empty()) {
    kernel.name = fmt::format("line {}", row.line);
  }
  for (const CountColumn& column : columns.counts) {
    const auto count = numbers.read(row.field(column.index), row.line, column.title);
    if (column.meaning.counted) {
      kernel[*column.meaning.counted] = count;
    } else if (count) {
      kernel.ports.emplace_back(*column.meaning.port).uops = *count;
    }
  }
  if (kernel[Counted::cycles] == 0) {
    refuse_line(row.line, in_quotes(kernel.name) + " has zero cycles");
  }
  return kernel;
}

void refuse_overlong_row(const CsvRecord& row, const CsvRecord& header) {
  const std::size_t width = std::min(header.fields.size(), row.fields.size());
  if (!std::ranges::all_of(std::span(row.fields).subspan(width), &std::string::empty)) {
    refuse_line(row.line, fmt::format("there are {} fields for {} columns, which is ambiguous. Put "
                                      "quotes around a number or a name that holds the separator.",
                                      row.fields.size(), header.fields.size()));
  }
}

// As for a footnote, a row of units or a spreadsheet's totals.
std::optional<std::string_view> why_not_a_kernel(const KernelCounts& kernel, double cycles_so_far) {
  if (kernel.ports.empty() && kernel.counts == KernelCounts().counts) {
    return "it has no counts";
  }
  if (kernel[Counted::cycles] == cycles_so_far && contains(to_lower(kernel.name), "total")) {
    return "it adds up the rows above";
  }
  return std::nullopt;
}

}  // namespace

std::optional<CounterTable> read_counter_table(std::string_view text) {
  auto csv = find_csv_table(text, is_count_header);
  if (!csv) {
    csv = find_headless_counts(text);
  }
  if (!csv) {
    return std::nullopt;
  }
  const CountColumns columns = count_columns_of(csv->header);
  counted_events_limit.enforce(columns.counts.size(), csv->header.line);
  refuse_twin_columns(columns, csv->header.line);

  // Where commas separate the fields, they do not start fractions.
  CountReader numbers(csv->rows.separator() == ',' ? "," : "");
  CsvRecord row;
  std::size_t kernels = 0;
  for (CsvReader rows = csv->rows; rows.next(row);) {
    if (is_table_decoration(row, columns.counts.front())) {
      continue;
    }
    kernels_limit.enforce(++kernels, row.line);
    for (const CountColumn& column : columns.counts) {
      numbers.observe(row.field(column.index));
    }
  }

  CounterTable table;
  if (!columns.unused.empty()) {
    table.warnings.push_back("these columns are not used: " + join(columns.unused, ", "));
  }
  double cycles_so_far = 0;
  while (csv->rows.next(row)) {
    if (is_table_decoration(row, columns.counts.front())) {
      continue;
    }
    refuse_overlong_row(row, csv->header);
    KernelCounts kernel = kernel_in_row(row, columns, numbers);
    if (const auto reason = why_not_a_kernel(kernel, cycles_so_far)) {
      table.warnings.push_back(fmt::format("line {} is left out: {}", row.line, *reason));
    } else {
      cycles_so_far += kernel[Counted::cycles].value_or(0);
      table.kernels.push_back(std::move(kernel));
    }
  }
  return table;
}

}  // namespace uopscope

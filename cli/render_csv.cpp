#include "cli/render.h"
#include "cli/terminal_text.h"
#include "support/text.h"

namespace uopscope {
namespace {

// A spreadsheet would run such a cell as a formula. A signed figure such as "-3%" is safe.
bool looks_like_formula(std::string_view cell) {
  cell = trim(cell);
  if (cell.empty() || !contains("=+-@", cell.substr(0, 1))) {
    return false;
  }
  return !parse_number(cell.ends_with('%') ? cell.substr(0, cell.size() - 1) : cell);
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (looks_like_formula(cell)) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of(",;\"\n") == std::string::npos) {
    return cell;
  }
  return '"' + join(split(cell, '"'), "\"\"") + '"';
}

std::string csv_of(const Grid& grid) {
  std::string text;
  const auto add_row = [&](const std::vector<std::string>& row) {
    for (std::size_t i = 0; i < grid.columns.size(); ++i) {
      text.append(i < row.size() ? csv_cell(row[i]) : "");
      text += i + 1 < grid.columns.size() ? ',' : '\n';
    }
  };
  std::vector<std::string> titles;
  titles.reserve(grid.columns.size());
  for (const Column& column : grid.columns) {
    titles.push_back(column.title);
  }
  add_row(titles);
  for (const auto& row : grid.rows) {
    add_row(row);
  }
  return text;
}

}  // namespace

std::string render_csv(const View& view) {
  if (view.csv) {
    return csv_of(*view.csv);
  }
  Grid all_facts{.columns = {{.title = "name"}, {.title = "value"}}};
  for (const Block& block : view.blocks) {
    if (const auto* grid = std::get_if<Grid>(&block)) {
      return csv_of(*grid);
    }
    if (const auto* facts = std::get_if<Facts>(&block)) {
      for (const auto& [key, value] : facts->items) {
        all_facts.rows.push_back({key, value});
      }
    }
  }
  return csv_of(all_facts);
}

}  // namespace uopscope

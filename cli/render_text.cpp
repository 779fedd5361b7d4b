#include <algorithm>
#include <numeric>
#include <span>

#include "cli/render.h"
#include "cli/terminal_text.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t column_gap = 2;

// One column of a grid as it is laid out.
struct TextColumn {
  std::size_t index = 0;
  Align align = Align::left;
  std::size_t width = 0;
  // It wraps words, and titles over figures, but never a figure.
  std::size_t least_width = 0;
};

std::string shown_cell(const std::vector<std::string>& row, const TextColumn& column) {
  if (column.index >= row.size()) {
    return "";
  }
  const std::string& cell = row[column.index];
  return cell.empty() && column.align == Align::right ? "-" : printable(cell);
}

TextColumn natural_column(const Grid& grid, std::size_t index) {
  constexpr std::size_t narrowest_prose = 14;
  constexpr std::size_t widest_figure = 24;
  TextColumn column{.index = index, .align = grid.columns[index].align};
  for (const auto& row : grid.rows) {
    column.width = std::max(column.width, display_width(shown_cell(row, column)));
  }
  column.least_width =
      std::min(column.width, column.align == Align::left ? narrowest_prose : widest_figure);
  const std::string title = printable(grid.columns[index].title);
  for (const std::string_view word : split_words(title)) {
    column.least_width = std::max(column.least_width, std::min(display_width(word), widest_figure));
  }
  column.width = std::max(column.width, display_width(title));
  return column;
}

std::size_t total_width(std::span<const TextColumn> columns, std::size_t TextColumn::* width) {
  return std::accumulate(columns.begin(), columns.end(), column_gap * (columns.size() - 1),
                         [&](std::size_t sum, const TextColumn& c) { return sum + c.*width; });
}

// Wraps the titles over figures first, and then whichever column is widest.
void narrow_to_fit(std::vector<TextColumn>& columns, std::size_t room) {
  const auto readiness = [room](const TextColumn& column) {
    const std::size_t rank = column.width + (column.align == Align::right ? room : 0);
    return column.width > column.least_width ? rank : 0;
  };
  for (TextColumn& column : columns) {
    column.width = std::min(column.width, room);
  }
  while (total_width(columns, &TextColumn::width) > room) {
    TextColumn& column = *std::ranges::max_element(columns, {}, readiness);
    if (readiness(column) == 0) {
      return;
    }
    --column.width;
  }
}

// Columns that cannot fit side by side go in several bands, each led by the first column.
std::vector<std::vector<TextColumn>> lay_out_bands(const Grid& grid, std::size_t room) {
  const TextColumn first = natural_column(grid, 0);
  std::vector<std::vector<TextColumn>> bands{{first}};
  for (std::size_t index = 1; index < grid.columns.size(); ++index) {
    const TextColumn column = natural_column(grid, index);
    const std::size_t used = total_width(bands.back(), &TextColumn::least_width);
    if (bands.back().size() > 1 && used + column_gap + column.least_width > room) {
      bands.push_back({first});
    }
    bands.back().push_back(column);
  }
  for (auto& band : bands) {
    narrow_to_fit(band, room);
  }
  return bands;
}

class TextRenderer {
 public:
  explicit TextRenderer(const TextStyle& style)
      : style_(style), room_(style.width - style.indent) {}

  void operator()(const Heading& heading) {
    start_block();
    const std::string text = printable(heading.text);
    for (const std::string_view line : wrap_text(text, room_)) {
      add_line(line, style_.bold_headings);
    }
    after_heading_ = true;
  }

  void operator()(const Paragraph& paragraph) {
    if (paragraph.text.empty()) {
      return;
    }
    start_block();
    const std::string text = printable(paragraph.text);
    for (const std::string_view line : wrap_text(text, room_)) {
      add_line(line);
    }
  }

  void operator()(const Preformatted& block) {
    start_block();
    for (const std::string_view line : split_lines(block.text)) {
      add_line("  " + printable(line));
    }
  }

  void operator()(const Facts& facts) {
    if (facts.items.empty()) {
      return;
    }
    Grid grid{.columns = std::vector<Column>(2)};
    for (const auto& [key, value] : facts.items) {
      grid.rows.push_back({key, value});
    }
    start_block();
    const auto bands = lay_out_bands(grid, room_);
    for (const auto& row : grid.rows) {
      add_row(row, bands.front());
    }
  }

  void operator()(const Grid& grid) {
    if (grid.columns.empty()) {
      return;
    }
    for (const auto& band : lay_out_bands(grid, room_)) {
      std::vector<std::string> titles(grid.columns.size());
      std::vector<std::string> rules(grid.columns.size());
      for (const TextColumn& column : band) {
        const std::string& title = grid.columns[column.index].title;
        titles[column.index] = title.empty() ? " " : title;  // No title is not an unknown figure.
        rules[column.index].assign(column.width, '-');
      }
      start_block();
      add_row(titles, band, style_.bold_headings);
      add_row(rules, band);
      for (const auto& row : grid.rows) {
        add_row(row, band);
      }
    }
  }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  void start_block() {
    if (!text_.empty() && !after_heading_) {
      text_ += '\n';
    }
    after_heading_ = false;
  }

  void add_line(std::string_view line, bool bold = false) {
    line = line.substr(0, line.find_last_not_of(' ') + 1);
    if (!line.empty()) {
      text_.append(style_.indent, ' ').append(bold ? "\x1b[1m" : "");
      text_.append(line).append(bold ? "\x1b[0m" : "");
    }
    text_ += '\n';
  }

  void add_row(const std::vector<std::string>& row, std::span<const TextColumn> band,
               bool bold = false) {
    std::vector<std::string> lines;
    std::size_t start = 0;
    for (const TextColumn& column : band) {
      const std::string cell = shown_cell(row, column);
      const auto pieces = wrap_text(cell, column.width);
      lines.resize(std::max(lines.size(), pieces.size()));
      for (std::size_t i = 0; i < pieces.size(); ++i) {
        const std::size_t spare = column.width - std::min(column.width, display_width(pieces[i]));
        const std::size_t position = start + (column.align == Align::right ? spare : 0);
        lines[i].append(position - std::min(position, display_width(lines[i])), ' ');
        lines[i].append(pieces[i]);
      }
      start += column.width + column_gap;
    }
    for (const std::string& line : lines) {
      add_line(line, bold);
    }
  }

  TextStyle style_;
  std::size_t room_;
  std::string text_;
  bool after_heading_ = false;
};

}  // namespace

std::string render_text(const View& view, const TextStyle& style) {
  TextRenderer renderer(style);
  for (const Block& block : view.blocks) {
    std::visit(renderer, block);
  }
  return renderer.take();
}

}  // namespace uopscope

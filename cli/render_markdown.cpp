#include <algorithm>

#include "cli/render.h"
#include "cli/terminal_text.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Text that GitHub's Markdown shows as it is, on one line of source.
std::string markdown_inline(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '\n') {
      escaped += "<br>";
    } else if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else if (c == '&') {
      escaped += "&amp;";
    } else {
      escaped.append(contains("\\`*_[]|~#$", std::string_view(&c, 1)) ? 1 : 0, '\\') += c;
    }
  }
  return escaped;
}

// At the start of a line, "- ", "1. " and "---" mean something too.
std::string markdown_line(std::string_view text) {
  std::string line = markdown_inline(trim(text));
  const std::size_t mark = line.find_first_not_of("0123456789");
  if (line.starts_with('-') || line.starts_with('+')) {
    line.insert(0, 1, '\\');
  } else if (mark != 0 && mark != std::string::npos &&
             (line.compare(mark, 2, ". ") == 0 || line.compare(mark, 2, ") ") == 0)) {
    line.insert(mark, 1, '\\');
  }
  return line;
}

std::string markdown_of(const Heading& heading) {
  return std::string(heading.level + 1, '#') + ' ' + markdown_inline(heading.text) + '\n';
}

std::string markdown_of(const Paragraph& paragraph) {
  return paragraph.text.empty() ? "" : markdown_line(paragraph.text) + '\n';
}

std::string markdown_of(const Preformatted& block) {
  std::size_t longest_run = 2;
  std::size_t run = 0;
  for (const char c : block.text) {
    run = c == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  const std::string fence = std::string(longest_run + 1, '`') + '\n';
  return fence + printable(join(split_lines(block.text), "\n")) + '\n' + fence;
}

std::string markdown_of(const Facts& facts) {
  std::string list;
  for (const auto& [key, value] : facts.items) {
    list.append("- ").append(key.empty() ? markdown_line(value)
                                         : markdown_line(key) + ": " + markdown_inline(value));
    list += '\n';
  }
  return list;
}

std::string markdown_of(const Grid& grid) {
  std::string table = "|";
  std::string rule = "|";
  for (const Column& column : grid.columns) {
    table.append(" ").append(markdown_inline(column.title)).append(" |");
    rule += column.align == Align::right ? "---:|" : "---|";
  }
  table.append("\n").append(rule).append("\n");
  for (const auto& row : grid.rows) {
    table += '|';
    for (std::size_t i = 0; i < grid.columns.size(); ++i) {
      table.append(" ").append(i < row.size() ? markdown_inline(row[i]) : "").append(" |");
    }
    table += '\n';
  }
  return grid.columns.empty() ? "" : table;
}

}  // namespace

std::string render_markdown(const View& view) {
  std::string document;
  for (const Block& block : view.blocks) {
    const std::string text = std::visit([](const auto& b) { return markdown_of(b); }, block);
    document.append(document.empty() || text.empty() ? "" : "\n").append(text);
  }
  return document;
}

}  // namespace uopscope

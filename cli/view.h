#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// What a command has to show, before a format is chosen. Every string is plain text: the renderers
// escape it, so it may come from a user's file.
namespace uopscope {

struct Heading {
  std::string text;
  int level = 1;
};

// Wrapped to fit; a newline starts a new line.
struct Paragraph {
  std::string text;
};

// Shown as it is, without wrapping: assembly, diagrams, commands to paste.
struct Preformatted {
  std::string text;
};

struct Facts {
  std::vector<std::pair<std::string, std::string>> items;

  void add(std::string key, std::string value) {
    items.emplace_back(std::move(key), std::move(value));
  }
};

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string title;
  // Right is for figures. An unknown one is an empty cell, which text shows as "-".
  Align align = Align::left;
};

struct Grid {
  std::vector<Column> columns;
  // A short row ends in empty cells.
  std::vector<std::vector<std::string>> rows;
};

using Block = std::variant<Heading, Paragraph, Preformatted, Facts, Grid>;

struct View {
  std::vector<Block> blocks;
  // What CSV shows. Without it, CSV shows the first grid, or failing that all the facts.
  std::optional<Grid> csv;
  // The whole JSON document. It is needed only when Output::format() is json.
  std::string json;

  void heading(std::string text, int level = 1) {
    blocks.emplace_back(Heading{.text = std::move(text), .level = level});
  }
  // An empty paragraph is not shown.
  void paragraph(std::string text) { blocks.emplace_back(Paragraph{std::move(text)}); }
  void preformatted(std::string text) { blocks.emplace_back(Preformatted{std::move(text)}); }
  void add(Block block) { blocks.push_back(std::move(block)); }
};

// A cell for a figure: "3.00", or empty if it is unknown.
[[nodiscard]] std::string figure_cell(std::optional<double> value, int decimals = 2);

}  // namespace uopscope

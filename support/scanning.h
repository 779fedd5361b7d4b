#pragma once

#include <algorithm>
#include <string_view>

// Taking a text apart from its ends, without copying it or listing its pieces.
namespace uopscope {

// Names and code that were copied from a web page have it.
inline constexpr std::string_view no_break_space = "\u00A0";

// Each removes the part, and says whether it was there.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

constexpr bool take_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

// LF, CRLF or CR.
constexpr bool take_line_ending(std::string_view& text) {
  return take_prefix(text, "\n") || take_prefix(text, "\r\n") || take_prefix(text, "\r");
}

// Removes the first line, and returns it without its ending.
constexpr std::string_view take_line(std::string_view& text) {
  const std::string_view line(
      text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  take_line_ending(text);
  return line;
}

}  // namespace uopscope

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// ASCII text handling that does not depend on the locale. Returned views point into the argument.
namespace uopscope {

[[nodiscard]] constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
[[nodiscard]] constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
[[nodiscard]] constexpr bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Keeps empty pieces: "a,,b" gives three, and "" gives one.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
// The runs of characters between white space.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);
// Lines without their endings, which may be LF, CRLF or CR.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);

template <typename Strings>
[[nodiscard]] std::string join(const Strings& pieces, std::string_view separator) {
  std::string joined;
  std::string_view between;
  for (const auto& piece : pieces) {
    joined.append(between).append(piece);
    between = separator;
  }
  return joined;
}

// The whole text, apart from surrounding space, as a finite number with a decimal point.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);

// Insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
[[nodiscard]] std::size_t edit_distance(std::string_view a, std::string_view b);
// Up to `limit` of the names that `typed` could be a misspelling of, nearest first.
[[nodiscard]] std::vector<std::string> nearest_names(std::string_view typed,
                                                     std::span<const std::string_view> names,
                                                     std::size_t limit = 3);
// " Did you mean 'a' or 'b'?", to end a message with; empty if no name is near.
[[nodiscard]] std::string did_you_mean(std::string_view typed,
                                       std::span<const std::string_view> names);

// A user's text in quotes for a message, cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);
// One word of a shell command that a user can paste.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace uopscope

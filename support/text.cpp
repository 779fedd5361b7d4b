#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/scanning.h"

namespace uopscope {
namespace {

// std::from_chars takes neither surrounding space nor a plus sign.
template <typename Number, typename... Base>
std::optional<Number> parse_whole_text(std::string_view text, Base... base) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  if (error != std::errc() || end != text.end()) {
    return std::nullopt;
  }
  return value;
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (char& c : shifted) {
    if (c >= from && c <= from + ('z' - 'a')) {
      c = static_cast<char>(c - from + to);
    }
  }
  return shifted;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string to_lower(std::string_view text) {
  return shift_letters(text, 'A', 'a');
}

std::string to_upper(std::string_view text) {
  return shift_letters(text, 'a', 'A');
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.begin(), std::ranges::find_if(text, is_space));
  }
  return words;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take_line(text));
  }
  return lines;
}

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_whole_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  return parse_whole_text<std::int64_t>(text, base);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::vector<std::string> nearest_names(std::string_view typed,
                                       std::span<const std::string_view> names, std::size_t limit) {
  const std::string wanted = to_lower(typed);
  const std::size_t reach = std::clamp<std::size_t>((wanted.size() + 2) / 3, 1, 8);
  std::vector<std::pair<std::size_t, std::string_view>> near;
  for (const std::string_view name : names) {
    if (name.size() > wanted.size() + reach || wanted.size() > name.size() + reach) {
      continue;
    }
    if (const auto distance = edit_distance(wanted, to_lower(name)); distance <= reach) {
      near.emplace_back(distance, name);
    }
  }
  std::ranges::sort(near);
  std::vector<std::string> nearest;
  for (const auto& [distance, name] : near) {
    if (nearest.size() < limit && distance <= near.front().first + 1) {
      nearest.emplace_back(name);
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names) {
  const auto nearest = nearest_names(typed, names);
  return nearest.empty() ? "" : " Did you mean '" + join(nearest, "' or '") + "'?";
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::size_t shown = std::min(text.size(), longest);
  // Not in the middle of a UTF-8 character.
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) {
    --shown;
  }
  return std::string("'").append(text.substr(0, shown)) + (shown < text.size() ? "...'" : "'");
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || contains("_-+=.,/:@%", std::string_view(&c, 1));
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return std::string(text);
  }
  return std::string("'").append(join(split(text, '\''), "'\\''")) + "'";
}

}  // namespace uopscope

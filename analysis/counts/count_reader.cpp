#include "analysis/counts/count_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Marks that only ever group digits: spaces (also no-break, narrow and thin), apostrophes, the
// Arabic thousands separator and the underscore.
constexpr auto grouping_only_marks = std::to_array<std::string_view>(
    {" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019", "\u066C", "_"});

constexpr auto unknown_count_spellings = std::to_array<std::string_view>(
    {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown",
     "<not counted>", "<not supported>", "not counted", "not supported"});

// 2^64: no counter holds more.
constexpr double largest_count = 18446744073709551616.0;
// Counts may be averages, but ratios of them must stay finite.
constexpr double smallest_count = 1e-30;

struct WrittenNumber {
  std::string digits;  // For parse_number, with any doubtful mark as a decimal point.
  char grouping = 0;
  char decimal = 0;
  char doubtful = 0;  // A mark that may be either.
};

// Threes, or twos as in India or fours as in Taiwan; the first may be short but not start with 0.
bool is_well_grouped(std::string_view whole, char mark) {
  const auto groups = split(whole, mark);
  const std::size_t last = groups.back().size();
  const auto fits = [last](std::string_view group) {
    return group.size() == last || (group.size() == 2 && last == 3);
  };
  return (last == 3 || (last == 4 && groups.size() > 2)) && !groups[0].empty() &&
         groups[0].size() <= last && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), fits);
}

std::string with_plain_spaces(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return is_digit(c) || c == ',' || c == '.'; })) {
    return std::string(text);
  }
  std::string plain;
  while (!text.empty()) {
    const auto* mark = std::ranges::find_if(
        grouping_only_marks, [text](std::string_view m) { return text.starts_with(m); });
    const bool found = mark != grouping_only_marks.end();
    plain += found ? ' ' : text.front();
    text.remove_prefix(found ? mark->size() : 1);
  }
  return std::string(trim(plain));
}

std::optional<WrittenNumber> take_number_apart(std::string_view text) {
  if (std::ranges::all_of(text, is_digit)) {
    return WrittenNumber{.digits = std::string(text)};
  }
  WrittenNumber number{.digits = with_plain_spaces(text)};
  std::string& digits = number.digits;
  const std::size_t first = digits.find_first_of("., ");
  if (first == std::string::npos) {
    return number;
  }
  const std::size_t last = digits.find_last_of("., ");
  const bool has_fraction = digits[last] != ' ' && (first == last || digits[first] != digits[last]);
  if (has_fraction) {
    const bool may_group = first == last && is_well_grouped(digits, digits[last]) &&
                           std::ranges::none_of(digits, is_letter);
    (may_group ? number.doubtful : number.decimal) = digits[last];
  }
  if (!has_fraction || first != last) {
    number.grouping = digits[first];
    if (!is_well_grouped(std::string_view(digits).substr(0, has_fraction ? last : digits.size()),
                         number.grouping)) {
      return std::nullopt;
    }
    std::erase(digits, number.grouping);
  }
  std::ranges::replace(digits, ',', '.');
  return parse_number(digits) ? std::optional(number) : std::nullopt;
}

}  // namespace

void CountReader::observe(std::string_view text) {
  if (const auto number = take_number_apart(text)) {
    saw_decimal_point_ |= number->decimal == '.' || number->grouping == ',';
    saw_decimal_comma_ |= number->decimal == ',' || number->grouping == '.';
  }
}

bool CountReader::is_surely_grouping(char mark) const {
  if (mark == '.' ? saw_decimal_point_ : saw_decimal_comma_) {
    return false;
  }
  return saw_decimal_point_ || saw_decimal_comma_ || contains(assumed_grouping_, {&mark, 1});
}

std::optional<double> CountReader::read(std::string_view text, std::size_t line,
                                        std::string_view what) const {
  const auto refuse = [&](std::string_view problem) {
    refuse_line(line, fmt::format("{} for {} {}", in_quotes(text), what, problem));
  };
  if ((text.empty() || !is_digit(text[0])) &&
      std::ranges::count(unknown_count_spellings, to_lower(text)) != 0) {
    return std::nullopt;
  }
  if (text.starts_with('-') || text.starts_with("\u2212")) {
    refuse("is negative, which a count cannot be");
  }
  auto number = take_number_apart(text);
  if (number && number->doubtful != 0) {
    // Even among fractions it is not taken for one: that guess could be wrong a thousandfold.
    if (!is_surely_grouping(number->doubtful)) {
      refuse(
          fmt::format("is ambiguous: the '{}' may group digits or start a fraction. Write it "
                      "without grouping, or with other than three decimals.",
                      number->doubtful));
    }
    std::erase(number->digits, '.');
  }
  const auto count = number ? parse_number(number->digits) : std::nullopt;
  if (!count || *count < 0) {
    refuse("is not a count");
  }
  if (*count > largest_count) {
    refuse("is more than a counter can hold");
  }
  if (*count != 0 && *count < smallest_count) {
    refuse(fmt::format("is too small for a count: the limit is {}", smallest_count));
  }
  return count;
}

std::optional<double> parse_decimal(std::string_view text) {
  std::string digits(text);
  std::ranges::replace(digits, ',', '.');
  return parse_number(digits);
}

void refuse_line(std::size_t line, const std::string& problem) {
  throw Error(ExitStatus::bad_input, fmt::format("line {}: {}", line, problem));
}

}  // namespace uopscope

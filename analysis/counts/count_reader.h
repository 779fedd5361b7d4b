#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/input_limit.h"

namespace uopscope {

// Reads counts with any locale's digit grouping. "1.234" is a thousand and more in German and
// little over one in English, so show it all the numbers of a file before reading any.
class CountReader {
 public:
  // `grouping` holds the marks, of '.' and ',', to take as grouping where no number tells.
  explicit CountReader(std::string_view grouping) : assumed_grouping_(grouping) {}

  void observe(std::string_view text);

  // Nothing for an empty cell, "<not counted>", "n/a" and the like. Throws Error, naming `line`
  // and `what`, for a count that is negative, ambiguous or malformed.
  [[nodiscard]] std::optional<double> read(std::string_view text, std::size_t line,
                                           std::string_view what) const;

 private:
  [[nodiscard]] bool is_surely_grouping(char mark) const;

  std::string_view assumed_grouping_;
  bool saw_decimal_point_ = false;
  bool saw_decimal_comma_ = false;
};

// A number without grouping, such as a percentage, with a decimal point or comma.
[[nodiscard]] std::optional<double> parse_decimal(std::string_view text);

[[noreturn]] void refuse_line(std::size_t line, const std::string& problem);

inline constexpr InputLimit kernels_limit{200'000, "kernels in a file"};
inline constexpr InputLimit counted_events_limit{200, "events of use for one kernel"};

}  // namespace uopscope

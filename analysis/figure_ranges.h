#pragma once

#include <optional>
#include <string>
#include <vector>

#include "instr_db/form.h"
#include "instr_db/table.h"

// What two entries say about the same thing. Sources differ in what they record: a figure for each
// pair of operands or one for the form, an exact figure or a bound, fast operand values or slow.
// Each figure therefore becomes the range that the truth lies in, and only a gap between two ranges
// is a difference. Unstable figures count as unknown.
namespace uopscope {

struct FigureRange {
  double low = 0;
  double high = low;  // May be infinite.

  [[nodiscard]] bool is_exact() const { return low == high; }
  friend bool operator==(const FigureRange&, const FigureRange&) = default;
};

// "3", "<=7", ">=3" or "10..17".
[[nodiscard]] std::string to_string(const FigureRange& range);

// The ends of the ranges that face each other; equal if the ranges overlap.
[[nodiscard]] std::pair<double, double> nearest_ends(const FigureRange& a, const FigureRange& b);

// Figures agree if they differ by no more than either amount.
struct Margin {
  double absolute = 0;
  double relative = 0;  // Of the larger.

  [[nodiscard]] bool covers(double a, double b) const;
  [[nodiscard]] bool covers(const FigureRange& a, const FigureRange& b) const;
};

[[nodiscard]] std::optional<FigureRange> throughput_range(const Entry& entry);

struct SharedLatency {
  // As in Latency: both empty for the slowest pair.
  std::string from;
  std::string to;
  FigureRange a;
  FigureRange b;
  bool through_memory = false;
};

// The latencies that both entries speak of. `form` is null for a name that the catalogue lacks.
[[nodiscard]] std::vector<SharedLatency> shared_latencies(const Entry& a, const Entry& b,
                                                          const Form* form);

}  // namespace uopscope

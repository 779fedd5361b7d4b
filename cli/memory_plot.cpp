#include "cli/memory_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/byte_size.h"

namespace uopscope {
namespace {

constexpr int plot_rows = 16;
constexpr double most_plot_columns = 72;
constexpr int columns_between_ticks = 12;

class CurvePlot {
 public:
  explicit CurvePlot(std::span<const CurvePoint> curve)
      : curve_(curve),
        first_octave_(octave_of(curve.front())),
        lowest_(std::ranges::min(curve, {}, &CurvePoint::cycles).cycles),
        // A flat curve must not have its noise blown up to fill the plot.
        highest_(std::max(std::ranges::max(curve, {}, &CurvePoint::cycles).cycles, 4 * lowest_)) {
    const double octaves = octave_of(curve.back()) - first_octave_;
    while (columns_an_octave_ > 1 && octaves * columns_an_octave_ > most_plot_columns) {
      --columns_an_octave_;
    }
    columns_ = static_cast<int>(std::lround(octaves * columns_an_octave_)) + 1;
  }

  [[nodiscard]] std::string draw(double core_ghz) const {
    std::vector<std::string> rows(plot_rows, std::string(columns_, ' '));
    for (int column = 0; column < columns_; ++column) {
      const CurvePoint point = point_at(column);
      rows[row_of(point.cycles - point.tlb_cycles)][column] = '.';
      rows[row_of(point.cycles)][column] = '*';
    }
    std::string text = fmt::format("{:>6} {:>6}\n", "cycles", "ns");
    for (int row = plot_rows - 1; row >= 0; --row) {
      const double cycles = lowest_ * std::pow(highest_ / lowest_, row / (plot_rows - 1.0));
      text += row % 3 == 0 ? fmt::format("{:6.0f} {:6.1f} +", cycles, cycles / core_ghz)
                           : fmt::format("{:>15}", "|");
      text += rows[row] + "\n";
    }
    return text + size_axis();
  }

 private:
  static double octave_of(const CurvePoint& point) {
    return std::log2(static_cast<double>(point.bytes));
  }

  [[nodiscard]] double octave_at(int column) const {
    return first_octave_ + static_cast<double>(column) / columns_an_octave_;
  }

  // Between two measured points, on the straight line that joins them.
  [[nodiscard]] CurvePoint point_at(int column) const {
    const auto above = std::ranges::lower_bound(curve_, octave_at(column), {}, octave_of);
    if (above == curve_.begin()) {
      return curve_.front();
    }
    if (above == curve_.end()) {
      return curve_.back();
    }
    const CurvePoint& below = *std::prev(above);
    const double part =
        (octave_at(column) - octave_of(below)) / (octave_of(*above) - octave_of(below));
    return {.cycles = std::lerp(below.cycles, above->cycles, part),
            .tlb_cycles = std::lerp(below.tlb_cycles, above->tlb_cycles, part)};
  }

  [[nodiscard]] std::size_t row_of(double cycles) const {
    const double part =
        std::log(std::max(cycles, lowest_) / lowest_) / std::log(highest_ / lowest_);
    return std::clamp<long>(std::lround(part * (plot_rows - 1)), 0, plot_rows - 1);
  }

  [[nodiscard]] std::string size_axis() const {
    std::string line(columns_, '-');
    std::string labels;
    for (int column = 0; column < columns_; column += columns_between_ticks) {
      line[column] = '+';
      labels.resize(column, ' ');
      labels += byte_size_text(std::llround(std::exp2(octave_at(column))));
    }
    return fmt::format("{0:15}{1}\n{0:15}{2}\n", "", line, labels);
  }

  std::span<const CurvePoint> curve_;
  double first_octave_;
  double lowest_;
  double highest_;
  int columns_an_octave_ = 4;
  int columns_ = 0;
};

}  // namespace

std::string plot_latency_curve(std::span<const CurvePoint> curve, double core_ghz) {
  return curve.empty() ? "" : CurvePlot(curve).draw(core_ghz);
}

}  // namespace uopscope

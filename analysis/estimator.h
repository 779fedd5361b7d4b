#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/samples.h"

// From samples to a figure. Most kernels give the same reading on every visit, and two visits
// settle them. The rest are noisy, start slowly, or change as a predictor learns; for those the
// figure is the middle of several readings.
namespace uopscope {

// A sibling thread takes up to half the dispatch slots; the probe's own noise is about 4%.
inline constexpr double contention_margin = 1.12;

enum class SampleFault : std::uint8_t { none, contended, clock_moved };

// `quiet_nop_cycles` is what the contention probe reads when the core is not shared.
[[nodiscard]] SampleFault fault_of(const Sample& sample, double quiet_nop_cycles);

struct Middle {
  // Of all but the outliers. Unlike a median, it is not drawn to the time stamp counter's steps.
  double mean = 0;
  // Without the lowest and highest quarter.
  double range = 0;
};

[[nodiscard]] Middle middle_of(std::vector<double> values);

// Which of a kernel's runs stand for it.
enum class Runs : std::uint8_t {
  typical,
  // Some vector code falls into one of a few rhythms at the start of each run, and keeps it. A mean
  // would be a speed that it never has, and a fast run less a slow one a speed that it cannot have.
  fastest,
};

// Of the visit's sound samples; nothing if there are too few.
[[nodiscard]] std::optional<Middle> reading_of(const Visit& visit, double quiet_nop_cycles,
                                               Runs runs = Runs::typical);

enum class Doubt : std::uint8_t { none, contended, clock_moved, readings_disagree };

// Why a figure is unstable, for users; empty for Doubt::none.
[[nodiscard]] std::string_view describe(Doubt doubt);

struct Estimate {
  double cycles = 0;
  // Half the range of the readings behind it.
  double spread = 0;
  Doubt doubt = Doubt::none;
  int readings = 0;
};

// How far apart two readings may be and still confirm each other.
struct Tolerance {
  double relative = 0.012;
  double absolute = 0.008;
};

// With `readings_needed` above 2, the visits are of a kernel known to be restless.
[[nodiscard]] Estimate estimate_from(std::span<const Visit> visits, double quiet_nop_cycles,
                                     const Tolerance& tolerance = {}, int readings_needed = 2,
                                     Runs runs = Runs::typical);

// Learns what the contention probe reads on a core that is not shared.
class QuietLevel {
 public:
  // A core that is always shared never shows its quiet level, so `ceiling` caps it.
  explicit QuietLevel(double ceiling) : ceiling_(ceiling) {}

  void observe(const Sample& sample);
  [[nodiscard]] double nop_cycles() const;

 private:
  static constexpr double bin_width = 0.002;

  double ceiling_;
  std::vector<std::int64_t> histogram_ = std::vector<std::int64_t>(1000);
  std::int64_t observed_ = 0;
};

}  // namespace uopscope

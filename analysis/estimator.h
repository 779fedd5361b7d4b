#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/samples.h"

// From samples to a figure. Disturbances make a kernel slower, and seldom by the same amount
// twice, so the figure is the lowest reading that a visit at another time confirms.
namespace uopscope {

enum class SampleFault : std::uint8_t { none, contended, clock_moved };

// `quiet_nop_cycles` is what the contention probe reads when the core is not shared.
[[nodiscard]] SampleFault fault_of(const Sample& sample, double quiet_nop_cycles);

// Nothing if too few of its samples are sound.
[[nodiscard]] std::optional<double> reading_of(const Visit& visit, double quiet_nop_cycles);

enum class Doubt : std::uint8_t {
  none,
  contended,
  clock_moved,
  readings_disagree,
  // Two readings agree, but a lower one has yet to be repeated or outvoted.
  lower_reading,
};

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

[[nodiscard]] Estimate estimate_from(std::span<const Visit> visits, double quiet_nop_cycles,
                                     const Tolerance& tolerance = {});

// The mean of the middle half. Unlike a median it is not drawn to the time stamp counter's steps.
[[nodiscard]] double middle_mean(std::vector<double> values);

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

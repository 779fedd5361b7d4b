#include "analysis/estimator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace uopscope {
namespace {

// The two chains around a sample differ by up to 2% through the counter's steps alone.
constexpr double clock_margin = 0.035;
// One step of the time stamp counter, as a share of a short run.
constexpr double counter_step = 0.015;
constexpr std::size_t sound_samples_needed = 3;
// In units of the tolerance.
constexpr double scatter_allowance = 3;
constexpr double restless_allowance = 1.5;
// Runs in one rhythm differ by less than this, through the counter's steps and the clock chains.
constexpr double rhythm_width = 0.045;

bool clocks_agree(const Sample& sample) {
  return std::abs(sample.before.ticks_per_cycle / sample.after.ticks_per_cycle - 1) <= clock_margin;
}

// Those of the values that are within `width` of the least.
Middle lowest_of(std::vector<double> values, double width) {
  const double limit = std::ranges::min(values) + width;
  std::erase_if(values, [&](double value) { return value > limit; });
  return middle_of(std::move(values));
}

// The lowest of the readings that two others confirm, unless there are several below those.
Middle lowest_confirmed(std::vector<double> readings) {
  constexpr std::ptrdiff_t confirming = 3;
  std::ranges::sort(readings);
  const std::ptrdiff_t may_be_lower = std::ssize(readings) / 8;
  for (auto low = readings.begin(); low <= readings.begin() + may_be_lower; ++low) {
    const auto end = std::ranges::upper_bound(readings, *low * (1 + rhythm_width));
    if (end - low >= confirming) return middle_of({low, end});
  }
  return {middle_of({readings.begin(), readings.begin() + confirming}).mean,
          readings[confirming - 1] - readings[0]};
}

// With too few readings: the best that can be said, and why it is no better.
Estimate estimate_without_readings(std::span<const Visit> visits, double quiet_nop_cycles,
                                   const std::vector<double>& readings) {
  std::vector<Sample> samples;
  int contended = 0;
  int clock_moved = 0;
  for (const Visit& visit : visits) {
    for (const Sample& sample : visit) {
      const SampleFault fault = fault_of(sample, quiet_nop_cycles);
      contended += static_cast<int>(fault == SampleFault::contended);
      clock_moved += static_cast<int>(fault == SampleFault::clock_moved);
      samples.push_back(sample);
    }
  }
  std::vector<double> values = readings;
  if (readings.empty()) {
    // The quietest third comes nearest.
    std::ranges::sort(samples, {}, [](const Sample& sample) {
      return sample.before.cycles_per_nop() + sample.after.cycles_per_nop();
    });
    samples.resize((samples.size() + 2) / 3);
    for (const Sample& sample : samples) values.push_back(sample.cycles());
  }
  const Middle middle = middle_of(std::move(values));
  return {.cycles = std::max(middle.mean, 0.0),
          .spread = middle.range / 2,
          .doubt = contended >= clock_moved ? Doubt::contended : Doubt::clock_moved,
          .readings = static_cast<int>(readings.size())};
}

}  // namespace

Middle middle_of(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t dropped = (values.size() + 1) / 4;
  const double low = values[dropped];
  const double high = values[values.size() - 1 - dropped];
  const double fence = std::max(high - low, counter_step * std::abs(low));
  const auto first = std::ranges::lower_bound(values, low - fence);
  const auto last = std::ranges::upper_bound(values, high + fence);
  return {std::accumulate(first, last, 0.0) / static_cast<double>(last - first), high - low};
}

SampleFault fault_of(const Sample& sample, double quiet_nop_cycles) {
  const double nop_cycles = std::max(sample.before.cycles_per_nop(), sample.after.cycles_per_nop());
  if (nop_cycles > quiet_nop_cycles * contention_margin) return SampleFault::contended;
  return sample.counted_cycles || clocks_agree(sample) ? SampleFault::none
                                                       : SampleFault::clock_moved;
}

std::optional<Middle> reading_of(const Visit& visit, double quiet_nop_cycles, Runs runs) {
  std::vector<double> differences;
  std::vector<double> shorts;
  std::vector<double> longs;
  for (const Sample& sample : visit) {
    if (fault_of(sample, quiet_nop_cycles) != SampleFault::none) continue;
    differences.push_back(sample.cycles());
    shorts.push_back(sample.short_cycles());
    longs.push_back(differences.back() + shorts.back());
  }
  if (differences.size() < sound_samples_needed) return std::nullopt;
  if (runs == Runs::typical) return middle_of(std::move(differences));
  const double width = rhythm_width * std::ranges::min(longs);
  return Middle{lowest_of(longs, width).mean - lowest_of(std::move(shorts), width).mean,
                middle_of(longs).range};
}

std::string_view describe(Doubt doubt) {
  switch (doubt) {
    case Doubt::none:
      return "";
    case Doubt::contended:
      return "another thread kept sharing the core";
    case Doubt::clock_moved:
      return "the clock rate kept changing";
    case Doubt::readings_disagree:
      break;
  }
  return "readings at different times disagree";
}

Estimate estimate_from(std::span<const Visit> visits, double quiet_nop_cycles,
                       const Tolerance& tolerance, int readings_needed, Runs runs) {
  std::vector<double> readings;
  double scatter = 0;
  for (const Visit& visit : visits) {
    if (const auto reading = reading_of(visit, quiet_nop_cycles, runs)) {
      readings.push_back(reading->mean);
      scatter = std::max(scatter, reading->range);
    }
  }
  if (std::ssize(readings) < readings_needed) {
    return estimate_without_readings(visits, quiet_nop_cycles, readings);
  }
  const Middle middle = runs == Runs::fastest && readings_needed > 2 ? lowest_confirmed(readings)
                                                                     : middle_of(readings);
  const double reach = std::max(tolerance.absolute, tolerance.relative * middle.mean);
  // Two readings of a restless kernel can agree by luck, but then their samples scatter.
  const bool agree = readings_needed <= 2
                         ? middle.range <= reach && scatter <= scatter_allowance * reach
                         : middle.range <= restless_allowance * reach;
  return {.cycles = std::max(middle.mean, 0.0),
          .spread = middle.range / 2,
          .doubt = agree && middle.mean > 0 ? Doubt::none : Doubt::readings_disagree,
          .readings = static_cast<int>(readings.size())};
}

void QuietLevel::observe(const Sample& sample) {
  // A disturbed clock chain makes the probe look fast.
  if (!clocks_agree(sample)) return;
  const double bin = sample.after.cycles_per_nop() / bin_width;
  if (!(bin >= 0)) return;
  ++histogram_[static_cast<std::size_t>(std::min(bin, static_cast<double>(histogram_.size() - 1)))];
  ++observed_;
}

double QuietLevel::nop_cycles() const {
  constexpr std::int64_t one_in = 20;
  std::int64_t below = 0;
  for (std::size_t bin = 0; bin < histogram_.size(); ++bin) {
    below += histogram_[bin];
    if (below * one_in > observed_)
      return std::min(ceiling_, static_cast<double>(bin + 1) * bin_width);
  }
  return ceiling_;
}

}  // namespace uopscope

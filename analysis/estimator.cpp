#include "analysis/estimator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace uopscope {
namespace {

// A sibling thread takes up to half the dispatch slots; the probe's own noise is about 4%.
constexpr double contention_margin = 1.12;
// The two chains around a sample differ by up to 2% through the counter's steps alone.
constexpr double clock_margin = 0.035;
constexpr std::size_t sound_samples_needed = 3;
// So many agreeing readings outvote a lower one that never came back.
constexpr std::ptrdiff_t readings_to_outvote = 4;

bool clocks_agree(const Sample& sample) {
  return std::abs(sample.before.ticks_per_cycle / sample.after.ticks_per_cycle - 1) <= clock_margin;
}

// With nothing confirmed, the best that can be said, and why it is no better.
Estimate unconfirmed_estimate(std::span<const Visit> visits, double quiet_nop_cycles,
                              const std::vector<double>& readings) {
  std::vector<double> values = readings;
  Doubt doubt = Doubt::readings_disagree;
  if (readings.size() < 2) {
    int contended = 0;
    int clock_moved = 0;
    for (const Visit& visit : visits) {
      for (const Sample& sample : visit) {
        const SampleFault fault = fault_of(sample, quiet_nop_cycles);
        contended += static_cast<int>(fault == SampleFault::contended);
        clock_moved += static_cast<int>(fault == SampleFault::clock_moved);
        if (readings.empty()) values.push_back(sample.cycles());
      }
    }
    if (contended + clock_moved > 0) {
      doubt = contended >= clock_moved ? Doubt::contended : Doubt::clock_moved;
    }
  }
  if (values.empty()) return {.doubt = doubt};
  std::ranges::sort(values);
  const std::size_t quarter = values.size() / 4;
  return {.cycles = std::max(middle_mean(values), 0.0),
          .spread = (values[values.size() - 1 - quarter] - values[quarter]) / 2,
          .doubt = doubt,
          .readings = static_cast<int>(readings.size())};
}

}  // namespace

double middle_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto dropped = static_cast<std::ptrdiff_t>((values.size() + 1) / 4);
  return std::accumulate(values.begin() + dropped, values.end() - dropped, 0.0) /
         static_cast<double>(std::ssize(values) - 2 * dropped);
}

SampleFault fault_of(const Sample& sample, double quiet_nop_cycles) {
  const double nop_cycles = std::max(sample.before.cycles_per_nop(), sample.after.cycles_per_nop());
  if (nop_cycles > quiet_nop_cycles * contention_margin) return SampleFault::contended;
  return clocks_agree(sample) ? SampleFault::none : SampleFault::clock_moved;
}

std::optional<double> reading_of(const Visit& visit, double quiet_nop_cycles) {
  std::vector<double> sound;
  for (const Sample& sample : visit) {
    if (fault_of(sample, quiet_nop_cycles) == SampleFault::none) sound.push_back(sample.cycles());
  }
  if (sound.size() < sound_samples_needed) return std::nullopt;
  return middle_mean(std::move(sound));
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
    case Doubt::lower_reading:
      break;
  }
  return "readings at different times disagree";
}

Estimate estimate_from(std::span<const Visit> visits, double quiet_nop_cycles,
                       const Tolerance& tolerance) {
  std::vector<double> readings;
  for (const Visit& visit : visits) {
    if (const auto reading = reading_of(visit, quiet_nop_cycles)) readings.push_back(*reading);
  }
  std::ranges::sort(readings);
  const auto reach = [&](double cycles) {
    return std::max(tolerance.absolute, tolerance.relative * cycles);
  };
  const auto first = std::ranges::adjacent_find(
      readings, [&](double low, double high) { return low > 0 && high - low <= reach(low); });
  if (first == readings.end()) return unconfirmed_estimate(visits, quiet_nop_cycles, readings);

  const auto last = std::upper_bound(first, readings.end(), *first + 2 * reach(*first));
  const bool lower_exists = *first - readings.front() > 2 * reach(*first);
  const bool outvoted = last - first >= readings_to_outvote * (first - readings.begin());
  return {.cycles = middle_mean({first, last}),
          .spread = (*(last - 1) - *first) / 2,
          .doubt = lower_exists && !outvoted ? Doubt::lower_reading : Doubt::none,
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

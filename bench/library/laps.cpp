#include "bench/library/laps.h"

#include "analysis/estimator.h"

namespace uopscope {
namespace {

// Starting and stopping the first few laps costs about 1% of this.
constexpr double fewest_cycles_timed = 100'000;
constexpr double least_sound_share = 0.05;

struct LapTotal {
  double amount = 0;
  double iterations = 0;

  void add(double more, const MeterLap& lap) {
    amount += more;
    iterations += static_cast<double>(lap.iterations);
  }
  [[nodiscard]] std::optional<double> each() const {
    return iterations > 0 ? std::optional(amount / iterations) : std::nullopt;
  }
};

struct LapTotals {
  LapTotal timed_cycles;
  std::array<LapTotal, counted_kinds> counts;

  void add(const MeterLap& lap, double cycles) {
    timed_cycles.add(cycles, lap);
    for (std::size_t kind = 0; kind < counted_kinds; ++kind) {
      if (const auto& count = lap.counts.at(kind)) counts.at(kind).add(*count, lap);
    }
  }
};

// An interrupt spoils a checkpoint now and then, which their middle ignores.
double usual_ticks_per_cycle(std::span<const MeterLap> laps) {
  std::vector<double> rates;
  for (const MeterLap& lap : laps) {
    rates.push_back(lap.sample.before.ticks_per_cycle);
    rates.push_back(lap.sample.after.ticks_per_cycle);
  }
  return middle_of(std::move(rates)).mean;
}

void add_counted_figures(CycleReading& reading, const LapTotals& totals, const CostModel& model) {
  KernelCounts kernel;
  for (std::size_t kind = 0; kind < counted_kinds; ++kind) {
    kernel.counts.at(kind) = totals.counts.at(kind).each();
  }
  if (kernel[Counted::cycles].value_or(0) <= 0) return;
  const Classification classification = classify(kernel, model);
  reading.cycles = kernel[Counted::cycles];
  reading.ipc = classification.ipc;
  reading.bottleneck = to_string(classification.verdict());
}

}  // namespace

CycleReading reading_of_laps(std::span<const MeterLap> laps, double quiet_nop_cycles,
                             const CostModel& model) {
  LapTotals all;
  LapTotals sound;
  int contended = 0;
  int clock_moved = 0;
  const double usual_rate = laps.empty() ? 1 : usual_ticks_per_cycle(laps);
  for (const MeterLap& lap : laps) {
    const SampleFault fault = fault_of(lap.sample, quiet_nop_cycles);
    all.add(lap, lap.sample.ticks / usual_rate);
    if (fault == SampleFault::none) sound.add(lap, lap.sample.cycles());
    contended += static_cast<int>(fault == SampleFault::contended);
    clock_moved += static_cast<int>(fault == SampleFault::clock_moved);
  }
  if (all.timed_cycles.amount < fewest_cycles_timed) {
    return {.warning = "too short to count cycles"};
  }
  const bool is_sound =
      sound.timed_cycles.iterations >= least_sound_share * all.timed_cycles.iterations;
  const LapTotals& totals = is_sound ? sound : all;
  CycleReading reading{.cycles = totals.timed_cycles.each()};
  if (!is_sound) {
    reading.warning = describe(contended >= clock_moved ? Doubt::contended : Doubt::clock_moved);
  }
  add_counted_figures(reading, totals, model);
  return reading;
}

}  // namespace uopscope

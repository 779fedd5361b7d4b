#include <uopscope/cycle_meter.h>

#include <algorithm>

#include "bench/library/lap_counters.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

constexpr double quiet_probe = 0.25;

// A lap of 100,000 iterations.
MeterLap lap_at(double cycles_each, double ticks_per_cycle, double probe = quiet_probe) {
  constexpr std::int64_t iterations = 100'000;
  const Checkpoint checkpoint{ticks_per_cycle, probe * ticks_per_cycle};
  return {iterations, {checkpoint, checkpoint, cycles_each * ticks_per_cycle * iterations}};
}

CycleReading reading_for(const std::vector<MeterLap>& laps) {
  return reading_of_laps(laps, quiet_probe, {});
}

TEST(Laps, FollowTheClockAsItChanges) {
  const CycleReading reading = reading_for({lap_at(3, 0.7), lap_at(3, 1.4)});
  EXPECT_NEAR(reading.cycles.value(), 3, 1e-9);
  EXPECT_EQ(reading.warning, "");
  EXPECT_FALSE(reading.ipc);
  EXPECT_EQ(reading.bottleneck, "");
}

TEST(Laps, CountRareSlowIterations) {
  EXPECT_NEAR(reading_for({lap_at(2, 1), lap_at(2, 1), lap_at(2, 1), lap_at(42, 1)}).cycles.value(),
              12, 1e-9);
}

TEST(Laps, LeaveOutASharedCoreOrElseWarn) {
  const MeterLap shared = lap_at(6, 1, 2 * quiet_probe);
  EXPECT_NEAR(reading_for({shared, lap_at(3, 1), shared}).cycles.value(), 3, 1e-9);
  const CycleReading doubtful = reading_for({shared, shared});
  EXPECT_NEAR(doubtful.cycles.value(), 6, 1e-9);
  EXPECT_THAT(doubtful.warning, testing::HasSubstr("sharing the core"));
}

TEST(Laps, GiveNoFigureForTooLittleWork) {
  for (const auto& laps : {std::vector<MeterLap>{}, {lap_at(0.01, 1)}}) {
    EXPECT_FALSE(reading_for(laps).cycles);
    EXPECT_THAT(reading_for(laps).warning, testing::HasSubstr("too short"));
  }
}

TEST(Laps, PutTogetherEventsThatTookTurns) {
  const auto counting = [](std::initializer_list<std::pair<Counted, double>> each_iteration) {
    MeterLap lap = lap_at(9, 1);
    for (const auto& [what, count] : each_iteration) {
      lap.counts.at(static_cast<std::size_t>(what)) = count * static_cast<double>(lap.iterations);
    }
    return lap;
  };
  const CycleReading reading = reading_for(
      {counting({{Counted::cycles, 10}, {Counted::instructions, 5}, {Counted::branches, 1}}),
       counting({{Counted::cycles, 10}, {Counted::branch_misses, 0.5}, {Counted::llc_misses, 0}})});
  EXPECT_EQ(reading.cycles, 10);
  EXPECT_EQ(reading.ipc, 0.5);
  EXPECT_EQ(reading.bottleneck, to_string(CounterVerdict::branch_bound));
}

// The kernel's own events stand in for a PMU's.
TEST(LapCounters, GiveEachEventItsMeaning) {
  const auto events = std::to_array<CountedEvent>(
      {{Counted::cycles, generic_event(GenericEvent::task_clock)},
       {Counted::stores, {.name = "no such event", .type = 1, .config = 9999}},
       {Counted::loads, generic_event(GenericEvent::page_faults)}});
  std::optional<LapCounters> counters;
  try {
    counters.emplace(events);
  } catch (const CounterError& error) {
    GTEST_SKIP() << error.what();
  }
  MeterLap lap;
  counters->start();
  counters->stop(lap);
  const KernelCounts counts{.counts = lap.counts};
  EXPECT_GT(counts[Counted::cycles], 0);
  EXPECT_TRUE(counts[Counted::loads]);
  EXPECT_FALSE(counts[Counted::stores]);
}

#ifdef __x86_64__
double cycles_of_a_thousand_additions() {
  CycleMeter meter;
  std::uint64_t sum = 1;  // NOLINT(misc-const-correctness): the assembly writes it.
  for (int lap = 0; lap < 20; ++lap) {
    const std::int64_t count = meter.lap_iterations();
    meter.start_lap();
    for (std::int64_t i = 0; i < count; ++i)
      asm volatile(".rept 1000; add %0, %0; .endr" : "+r"(sum));
    meter.stop_lap(count);
  }
  return meter.reading().cycles.value_or(0);
}

TEST(CycleMeter, CountsCoreCycles) {
  std::vector<double> readings(9);
  std::ranges::generate(readings, cycles_of_a_thousand_additions);
  EXPECT_THAT(readings, testing::Contains(testing::DoubleNear(1000, 150)));
}
#endif

}  // namespace
}  // namespace uopscope

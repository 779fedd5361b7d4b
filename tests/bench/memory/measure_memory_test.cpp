#include "bench/memory/measure_memory.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace uopscope {
namespace {

// Caches of 48 KiB, 1.25 MiB and 24 MiB, at most 12 loads under way, and a TLB that covers 4 MiB
// and misses so slowly that it looks like another level.
class ModelMemoryMachine final : public Machine {
 public:
  explicit ModelMemoryMachine(double jitter) : jitter_(jitter) {
    cpu_.uarch = microarchitecture_named("skylake-x");
    cpu_.features = cpu_.uarch.features();
  }

  [[nodiscard]] const CpuIdentity& cpu() const override { return cpu_; }
  [[nodiscard]] Duration now() const override { return now_; }
  [[nodiscard]] bool has_counters() const override { return false; }

  [[nodiscard]] std::vector<JobResult> run(std::span<const Job> jobs) override {
    std::vector<JobResult> results;
    noise_ = 1 + jitter_ * (++rounds_ % 5);
    for (const Job& job : jobs) {
      now_ += job.warm_up + std::chrono::microseconds(500);
      // Half a tick a cycle.
      const Checkpoint quiet{0.5, 0.125};
      const Sample sample{quiet, quiet, noise_ * cycles_of(job.kernel->plan.working_set) / 2};
      results.push_back({.samples = Visit(job.samples, sample), .trips = 1});
    }
    return results;
  }

 private:
  static double cycles_of(const WorkingSet& set) {
    if (set.chains == 0) {
      return set.bytes <= 48 * std::uint64_t{1024} ? 16 : 64;
    }
    const bool is_sparse = set.nodes == ChaseNodes::words_of_a_line_a_page;
    const std::uint64_t cached = is_sparse ? set.bytes / 64 : set.bytes;
    double cycles = 5;
    if (cached > 48 * std::uint64_t{1024}) {
      cycles = 15;
    }
    if (cached > 5 * mebibyte / 4) {
      cycles = 60;
    }
    if (cached > 24 * mebibyte) {
      cycles = 400;
    }
    if (set.bytes > 4 * mebibyte) {
      cycles += 70;
    }
    return cycles / std::min(set.chains, 12U);
  }

  CpuIdentity cpu_;
  double jitter_;
  double noise_ = 1;
  int rounds_ = 0;
  Duration now_{};
};

TEST(MeasureMemory, RecoversAModelledHierarchy) {
  ModelMemoryMachine machine(0);
  Sampler sampler(machine);
  const MemoryResults results =
      measure_memory(sampler, {.max_bytes = 256 * mebibyte, .tsc_hertz = 2e9});
  ASSERT_EQ(results.levels.size(), 4U);
  EXPECT_DOUBLE_EQ(results.core_ghz, 4);
  EXPECT_EQ(results.vector_bytes, 64);
  const MemoryLevel& l1 = results.levels[0];
  EXPECT_DOUBLE_EQ(l1.latency->cycles, 5);
  EXPECT_NEAR(static_cast<double>(*l1.measured_bytes) / 1024, 48, 2);
  EXPECT_NEAR(static_cast<double>(*results.levels[1].measured_bytes) / 1024, 1280, 50);
  EXPECT_NEAR(static_cast<double>(*results.levels[2].measured_bytes) / mebibyte, 24, 3);
  EXPECT_EQ(l1.useful_chains, 12);
  EXPECT_EQ(l1.bandwidth.front(), (Bandwidth{"read", 128}));
  EXPECT_EQ(results.levels[3].latency, (CurvePoint{256 * mebibyte, 470, 70}));
  EXPECT_TRUE(l1.parallelism.back().upper_bound);
}

TEST(MeasureMemory, MarksFiguresThatNeverSettleAndEndsOnTime) {
  ModelMemoryMachine machine(0.2);
  Sampler sampler(machine);
  const MemoryResults results =
      measure_memory(sampler, {.max_bytes = 256 * mebibyte, .tsc_hertz = 2e9});
  EXPECT_TRUE(results.curve.front().unstable);
  EXPECT_TRUE(results.forwarding.front().latency.unstable);
  EXPECT_LT(machine.now(), std::chrono::seconds(4));
}

TEST(MeasureMemory, GoesWellPastTheLastCacheButStaysUnderAGibibyte) {
  const auto size_for = [](std::uint64_t cache) {
    return default_max_working_set(std::vector<ReportedCache>{{3, cache * mebibyte}}) / mebibyte;
  };
  EXPECT_EQ(size_for(8), 256U);
  EXPECT_EQ(size_for(96), 576U);
  EXPECT_EQ(size_for(504), 768U);
}

}  // namespace
}  // namespace uopscope

#include "bench/sampler.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "bench/measure_forms.h"
#include "instr_db/catalogue.h"

namespace uopscope {
namespace {

using namespace std::chrono_literals;

constexpr double true_cycles = 3.15;

// What the core is doing at one moment.
struct Weather {
  double ticks_per_cycle = 0.75;
  bool is_shared = false;
  // A slowdown that the probe does not see.
  double slowdown = 1;
};

// Gives samples of one kernel from a script over time, with the counter's steps as noise.
class ScriptedMachine final : public Machine {
 public:
  explicit ScriptedMachine(std::function<Weather(Duration)> script) : script_(std::move(script)) {
    cpu_.uarch = microarchitecture_named("zen3");
    cpu_.features = cpu_.uarch.features();
  }

  [[nodiscard]] const CpuIdentity& cpu() const override { return cpu_; }
  [[nodiscard]] Duration now() const override { return now_; }
  [[nodiscard]] bool has_counters() const override { return false; }

  [[nodiscard]] std::vector<JobResult> run(std::span<const Job> jobs) override {
    std::vector<JobResult> results;
    for (const Job& job : jobs) {
      now_ += job.warm_up;
      JobResult& result = results.emplace_back(JobResult{.trips = 1});
      for (int i = 0; i < job.samples; ++i) {
        const Checkpoint before = checkpoint();
        const Weather weather = script_(now_ += 3us * job.stretch);
        const double ticks = true_cycles * weather.ticks_per_cycle * weather.slowdown *
                             (weather.is_shared ? 1.6 : 1);
        result.samples.push_back({before, checkpoint(), ticks * step_(random_)});
      }
    }
    return results;
  }

 private:
  Checkpoint checkpoint() {
    const Weather weather = script_(now_ += 1us);
    return {weather.ticks_per_cycle * step_(random_),
            weather.ticks_per_cycle / (weather.is_shared ? 3 : 6) * step_(random_)};
  }

  std::function<Weather(Duration)> script_;
  CpuIdentity cpu_;
  Duration now_{};
  std::mt19937 random_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> step_{0.994, 1.006};
};

Trial measured_under(std::function<Weather(Duration)> script) {
  ScriptedMachine machine(std::move(script));
  return Sampler(machine).measure(Kernel{});
}

void expect_the_truth(const Trial& trial) {
  EXPECT_NEAR(trial.cycles(), true_cycles, 0.02);
  EXPECT_EQ(trial.unstable(), "");
}

TEST(Sampler, NeedsOnlyTwoVisitsOnAQuietCoreAndSnapsNothing) {
  const Trial trial = measured_under([](Duration /*now*/) { return Weather{}; });
  expect_the_truth(trial);
  EXPECT_EQ(trial.visits.size(), 2);
}

TEST(Sampler, FollowsAClockThatDriftsAndJumps) {
  expect_the_truth(measured_under([](Duration now) {
    const double drift = 0.1 * std::sin(static_cast<double>(now.count()) / 4e5);
    return Weather{.ticks_per_cycle = 0.75 + drift + (now / 70us % 2 == 0 ? 0.1 : 0)};
  }));
}

TEST(Sampler, OutlastsBurstsOfContention) {
  expect_the_truth(
      measured_under([](Duration now) { return Weather{.is_shared = now % 70ms < 65ms}; }));
}

TEST(Sampler, DoesNotBelieveASlowStart) {
  expect_the_truth(
      measured_under([](Duration now) { return Weather{.slowdown = now < 400us ? 2.2 : 1}; }));
}

TEST(Sampler, OutvotesADisturbanceThatTheProbeMisses) {
  expect_the_truth(measured_under(
      [](Duration now) { return Weather{.slowdown = now > 1ms && now < 4ms ? 1.2 : 1}; }));
}

TEST(Sampler, EndsInBoundedTimeOnACoreThatIsNeverQuietAndSaysSo) {
  ScriptedMachine machine([](Duration /*now*/) { return Weather{.is_shared = true}; });
  Sampler sampler(machine);
  for (int figure = 0; figure < 100; ++figure) {
    EXPECT_EQ(sampler.measure(Kernel{}).unstable(), "another thread kept sharing the core");
  }
  EXPECT_LT(machine.now(), 5s);
  EXPECT_EQ(sampler.contended_share(), 1);
}

TEST(Sampler, ASweepReturnsToTheFormsOfALongBurst) {
  // The burst outlasts the sampler's patience, and is over before the last pass.
  bool has_given_up = false;
  ScriptedMachine machine([&](Duration /*now*/) { return Weather{.is_shared = !has_given_up}; });
  Sampler sampler(machine);
  const MeasureOptions options{.keep_going = [&](std::size_t /*done*/) {
    has_given_up = sampler.trials_given_up() > 0;
    return true;
  }};
  const Table table = measure_forms(sampler, std::array{&form_named("nop")}, options).table;
  EXPECT_TRUE(has_given_up);
  ASSERT_EQ(table.forms.size(), 1);
  EXPECT_EQ(table.forms[0].figures.throughput.unstable, "");
  EXPECT_THAT(table.forms[0].figures.throughput.loop,
              testing::Optional(testing::DoubleNear(true_cycles, 0.02)));
}

TEST(Sampler, ASweepThatIsStoppedWaitsNoLongerAndLeavesItsFormsPending) {
  ScriptedMachine machine([](Duration /*now*/) { return Weather{.is_shared = true}; });
  Sampler sampler(machine);
  const MeasureOptions options{
      .keep_going = [&](std::size_t /*done*/) { return machine.now() < 50ms; }};
  const Table table = measure_forms(sampler, std::array{&form_named("nop")}, options).table;
  EXPECT_LT(machine.now(), 100ms);
  EXPECT_THAT(table.pending, testing::ElementsAre("nop"));
}

TEST(Sampler, MarksAFigureThatNeverSettles) {
  const Trial trial = measured_under(
      [](Duration now) { return Weather{.slowdown = 1 + static_cast<double>(now.count()) / 2e7}; });
  EXPECT_EQ(trial.unstable(), "readings at different times disagree");
  EXPECT_GT(trial.estimate.spread, 0.1);
}

// Each run takes 2 or 3 cycles an instance, by chance. The long one has twice the instances.
TEST(Estimator, ReadsTheFastestRhythmAndNeverOneThatMixesTwo) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::bernoulli_distribution is_fast(0.45);
  const Checkpoint quiet{1, 1.0 / 6};
  std::vector<Visit> visits(11);
  for (Visit& visit : visits) {
    for (int sample = 0; sample < 16; ++sample) {
      const double short_run = is_fast(random) ? 2 : 3;
      const double long_run = is_fast(random) ? 4 : 6;
      visit.push_back({quiet, quiet, long_run - short_run, {}, short_run});
    }
  }
  const Estimate estimate = estimate_from(visits, 1.0 / 6, {}, 5, Runs::fastest);
  EXPECT_NEAR(estimate.cycles, 2, 1e-9);
  EXPECT_EQ(estimate.doubt, Doubt::none);
}

TEST(Estimator, IsNotDrawnToTheCountersSteps) {
  EXPECT_NEAR(middle_of({100, 100, 100, 100, 101, 100, 100, 100, 100, 101, 900}).mean, 100.2, 1e-9);
}

}  // namespace
}  // namespace uopscope

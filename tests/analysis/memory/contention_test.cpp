#include "analysis/memory/contention.h"

#include <gmock/gmock.h>

namespace uopscope {
namespace {

// On a 2 GHz core.
std::vector<Lap> laps_of_cycles(std::initializer_list<double> all_cycles) {
  std::vector<Lap> laps;
  for (const double cycles : all_cycles) {
    laps.push_back({cycles, cycles / 2});
  }
  return laps;
}

Contention summary_of_senders(const std::vector<SenderLaps>& senders) {
  Contention contention;
  summarise_contention(contention, senders, 1000);
  return contention;
}

TEST(Contention, SendersSlowedByTheSameFactorAreTreatedFairly) {
  const Contention result =
      summary_of_senders({{1, laps_of_cycles({60'000}), laps_of_cycles({20'000})},
                          {5, laps_of_cycles({120'000}), laps_of_cycles({40'000})}});
  EXPECT_THAT(result.senders, testing::ElementsAre(SenderResult{1, {60'000, 0}, 20'000},
                                                   SenderResult{5, {120'000, 0}, 40'000}));
  EXPECT_DOUBLE_EQ(result.senders[1].delay_cycles(), 80'000);
  EXPECT_DOUBLE_EQ(result.fairness.value, 1);
  // 2,000 messages, until the slower is done after 60 microseconds.
  EXPECT_DOUBLE_EQ(result.messages_per_us.value, 2000.0 / 60);
}

TEST(Contention, AFavouredSenderLowersFairness) {
  const std::vector<Lap> alone = laps_of_cycles({10'000});
  const Contention result = summary_of_senders({{1, laps_of_cycles({10'000}), alone},
                                                {2, laps_of_cycles({40'000}), alone},
                                                {3, laps_of_cycles({40'000}), alone}});
  EXPECT_DOUBLE_EQ(result.fairness.value, 1.5 * 1.5 / (3 * 1.125));
  EXPECT_DOUBLE_EQ(result.messages_per_us.value, 150);
}

TEST(Contention, TakingTurnsToStarveEachOtherIsNotFair) {
  const std::vector<Lap> alone = laps_of_cycles({10'000});
  const Contention result = summary_of_senders(
      {{1, laps_of_cycles({10'000, 30'000}), alone}, {2, laps_of_cycles({30'000, 10'000}), alone}});
  EXPECT_EQ(result.senders[0].cycles, result.senders[1].cycles);
  EXPECT_DOUBLE_EQ(result.fairness.value, 0.8);
}

TEST(Contention, AnInterruptedRepeatMovesNeitherFigureNorSpread) {
  const Repeated figure = over_repeats({98, 100, 102, 99, 101, 100, 9000, 100, 100});
  EXPECT_NEAR(figure.value, 100, 0.5);
  EXPECT_DOUBLE_EQ(figure.spread, 0.5);
}

TEST(JainIndex, RunsFromOneOverNToOne) {
  EXPECT_DOUBLE_EQ(jain_index(std::vector{3.0, 3.0, 3.0, 3.0}), 1);
  EXPECT_DOUBLE_EQ(jain_index(std::vector{3.0, 0.0, 0.0, 0.0}), 0.25);
}

}  // namespace
}  // namespace uopscope

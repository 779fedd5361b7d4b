#include "analysis/memory/level_finder.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

namespace uopscope {
namespace {

using testing::ElementsAre;
using testing::Field;

constexpr double kib = 1024;
constexpr double mib = 1024 * kib;

struct ModelStep {
  double bytes;
  double extra_cycles;
};

struct ModelHierarchy {
  double first_cycles = 4;
  std::vector<ModelStep> caches{{32 * kib, 8}, {512 * kib, 35}, {16 * mib, 300}};
  std::vector<ModelStep> tlbs;
  // Whether the curve says what the TLBs cost.
  bool has_controls = false;
  // Of a cache's loads, the share that miss at so many times its size.
  double (*miss_share)(double) = [](double fill) { return fill > 1 ? 1.0 : 0.0; };
  double max_bytes = 256 * mib;

  [[nodiscard]] std::vector<CurvePoint> curve() const {
    std::vector<CurvePoint> points;
    for (int step = 0; 4 * kib * std::exp2(step / 4.0) <= max_bytes; ++step) {
      const double bytes = 4 * kib * std::exp2(step / 4.0);
      double cycles = first_cycles;
      double tlb = 0;
      for (const ModelStep& cache : caches) {
        cycles += cache.extra_cycles * miss_share(bytes / cache.bytes);
      }
      for (const ModelStep& reach : tlbs) {
        tlb += reach.extra_cycles * std::max(0.0, 1 - reach.bytes / bytes);
      }
      points.push_back({static_cast<std::uint64_t>(bytes), cycles + tlb, has_controls ? tlb : 0});
    }
    return points;
  }
};

double soft_knee(double fill) {
  return 1 / (1 + std::pow(fill, -5));
}

double random_replacement(double fill) {
  return std::max(0.0, 1 - 1 / (fill * fill));
}

void expect_model_found(const ModelHierarchy& model, std::span<const CurvePoint> curve) {
  const std::vector<Plateau> plateaus = find_plateaus(curve);
  ASSERT_EQ(plateaus.size(), model.caches.size() + 1);
  for (std::size_t i = 0; i < model.caches.size(); ++i) {
    EXPECT_NEAR(static_cast<double>(plateaus[i].capacity.value_or(0)) / model.caches[i].bytes, 1,
                0.25)
        << "level " << i + 1;
  }
  EXPECT_FALSE(plateaus.back().capacity);
}

std::vector<ReportedCache> three_reported_caches() {
  return {{1, 32 << 10}, {2, 512 << 10}, {3, 32 << 20}};
}

auto level_named(const char* name) {
  return Field(&MemoryLevel::name, name);
}

TEST(LevelFinder, FindsSharpSteps) {
  const ModelHierarchy model;
  expect_model_found(model, model.curve());
  const auto latency = [](double cycles) {
    return Field(&Plateau::typical, Field(&CurvePoint::cycles, cycles));
  };
  EXPECT_THAT(find_plateaus(model.curve()),
              ElementsAre(latency(4), latency(12), latency(47), latency(347)));
}

TEST(LevelFinder, FindsSoftKnees) {
  for (const auto knee : {soft_knee, random_replacement}) {
    const ModelHierarchy model{.miss_share = knee};
    expect_model_found(model, model.curve());
  }
}

TEST(LevelFinder, FindsAShortLastLevel) {
  const ModelHierarchy model{.first_cycles = 5,
                             .caches = {{48 * kib, 11}, {2 * mib, 80}, {7 * mib, 300}}};
  expect_model_found(model, model.curve());
}

TEST(LevelFinder, TakesNoTlbStepForALevel) {
  ModelHierarchy model{.caches = {{32 * kib, 10}, {2 * mib, 50}, {32 * mib, 250}},
                       .tlbs = {{256 * kib, 7}, {8 * mib, 25}},
                       .max_bytes = 512 * mib};
  expect_model_found(model, model.curve());
  // A nested page walk costs as much as a level, and only the controls tell them apart.
  model.tlbs = {{128 * kib, 7}, {4 * mib, 120}};
  model.has_controls = true;
  expect_model_found(model, model.curve());
}

TEST(LevelFinder, SeesThroughNoiseAndBursts) {
  const ModelHierarchy model{
      .tlbs = {{256 * kib, 7}, {8 * mib, 40}}, .has_controls = true, .miss_share = soft_knee};
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<CurvePoint> curve = model.curve();
    for (CurvePoint& point : curve) {
      point.cycles *= 0.95 + static_cast<double>(random() % 100) / 1000;
    }
    // A burst over three neighbours in L2, and one wild low reading in L3.
    const std::size_t burst = 17 + random() % 4;
    for (std::size_t i = burst; i < burst + 3; ++i) {
      curve[i].cycles *= 3;
    }
    curve[36 + random() % 6].cycles /= 4;
    expect_model_found(model, curve);
  }
}

// From 16 MiB on, in the half-octave steps that the real curve takes there.
TEST(LevelFinder, TakesASlowClimbToMemoryForNeitherALevelNorNothing) {
  for (const auto& climb :
       {std::vector{155.0, 172.0, 178.0, 228.0, 242.0, 329.0, 312.0, 353.0, 365.0},
        std::vector{60.0, 80.0, 105.0, 135.0, 170.0, 210.0, 260.0, 310.0, 370.0}}) {
    std::vector<CurvePoint> curve = ModelHierarchy{.max_bytes = 15 * mib}.curve();
    double bytes = 16 * mib;
    for (const double cycles : climb) {
      curve.push_back({static_cast<std::uint64_t>(bytes), cycles});
      bytes *= std::numbers::sqrt2;
    }
    EXPECT_THAT(find_levels(curve, three_reported_caches()),
                ElementsAre(level_named("L1d"), level_named("L2"), level_named("L3"),
                            level_named("memory")));
  }
}

// From a Zen 4 guest, whose control chase outgrew the curve itself and then read low at the end.
TEST(LevelFinder, TakesMemoryForNoCacheWhenTheControlReadsHigh) {
  std::vector<CurvePoint> curve =
      ModelHierarchy{.caches = {{32 * kib, 10}, {1 * mib, 36}}, .max_bytes = 4 * mib}.curve();
  double bytes = 4 * mib;
  for (const auto& [cycles, tlb_cycles] : std::vector<std::pair<double, double>>{{467, 41},
                                                                                 {545, 116},
                                                                                 {526, 178},
                                                                                 {563, 269},
                                                                                 {536, 356},
                                                                                 {547, 391},
                                                                                 {591, 384},
                                                                                 {595, 430},
                                                                                 {638, 521},
                                                                                 {719, 579},
                                                                                 {786, 620},
                                                                                 {850, 316}}) {
    bytes *= std::numbers::sqrt2;
    curve.push_back({static_cast<std::uint64_t>(bytes), cycles, tlb_cycles});
  }
  limit_tlb_cycles(curve);
  EXPECT_THAT(
      find_levels(curve, three_reported_caches()),
      ElementsAre(level_named("L1d"), level_named("L2"), level_named("L3"), level_named("memory")));
  EXPECT_EQ(curve[curve.size() - 2].tlb_cycles, 786 - (467 - 41));
}

TEST(LevelFinder, KeepsATlbPartThatFitsTheCurve) {
  const std::vector<CurvePoint> curve =
      ModelHierarchy{.tlbs = {{128 * kib, 7}, {4 * mib, 120}}, .has_controls = true}.curve();
  std::vector<CurvePoint> limited = curve;
  limit_tlb_cycles(limited);
  for (std::size_t i = 0; i < curve.size(); ++i) {
    EXPECT_NEAR(limited[i].tlb_cycles, curve[i].tlb_cycles, 1e-9) << curve[i].bytes;
  }
}

TEST(LevelFinder, FindsAFourthCacheThatIsOnlyTwiceAsFastAsMemory) {
  const ModelHierarchy model{
      .caches = {{32 * kib, 8}, {256 * kib, 25}, {6 * mib, 90}, {128 * mib, 120}},
      .max_bytes = 768 * mib};
  expect_model_found(model, model.curve());
}

TEST(LevelFinder, CopesWithCurvesThatShowNothing) {
  EXPECT_TRUE(find_plateaus({}).empty());
  EXPECT_TRUE(find_plateaus(std::vector<CurvePoint>{{4096, 4}}).empty());
  EXPECT_EQ(find_plateaus(ModelHierarchy{.caches = {}}.curve()).size(), 1U);
}

TEST(LevelFinder, ReportsChangeNoMeasuredFigure) {
  const auto curve = ModelHierarchy{}.curve();
  const std::vector<ReportedCache> false_reports{{1, 64 << 10}, {2, 4 << 20}, {3, 16 << 20}};
  const auto plateaus = find_plateaus(curve);
  for (const auto& reports :
       {three_reported_caches(), false_reports, std::vector<ReportedCache>{}}) {
    const auto levels = find_levels(curve, reports);
    ASSERT_THAT(levels, ElementsAre(level_named("L1d"), level_named("L2"), level_named("L3"),
                                    level_named("memory")));
    for (std::size_t i = 0; i < levels.size(); ++i) {
      EXPECT_EQ(levels[i].measured_bytes, plateaus[i].capacity);
    }
  }
}

TEST(LevelFinder, GivesNoLatencyForACacheThatOthersHaveTaken) {
  const ModelHierarchy model{.caches = {{32 * kib, 8}, {512 * kib, 400}}};
  const auto levels = find_levels(model.curve(), three_reported_caches());
  ASSERT_EQ(levels.size(), 4U);
  EXPECT_TRUE(levels[2].reported);
  EXPECT_FALSE(levels[2].latency);
  EXPECT_TRUE(levels[0].measured_bytes);
  EXPECT_FALSE(levels[1].measured_bytes);
  EXPECT_EQ(levels[3].latency->cycles, 412);
}

TEST(LevelFinder, DoesNotCallTheLastCacheMemoryWhenTheCurveStopsShort) {
  const auto levels =
      find_levels(ModelHierarchy{.max_bytes = 8 * mib}.curve(), three_reported_caches());
  ASSERT_THAT(levels, ElementsAre(level_named("L1d"), level_named("L2"), level_named("L3")));
  EXPECT_EQ(levels[2].latency->cycles, 47);
  EXPECT_FALSE(levels[2].measured_bytes);
}

TEST(UsefulChains, IsWhereMoreStopHelping) {
  EXPECT_EQ(
      useful_chains(std::vector<ParallelismPoint>{{1, 400}, {8, 52}, {12, 37}, {16, 35}, {32, 36}}),
      12);
  EXPECT_EQ(useful_chains({}), std::nullopt);
}

}  // namespace
}  // namespace uopscope

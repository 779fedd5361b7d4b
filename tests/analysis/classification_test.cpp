#include "analysis/counts/classification.h"

#include <rapidcheck.h>

#include <algorithm>

#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr CostModel round_costs{.width = 4, .llc_penalty = 100, .branch_penalty = 10};

KernelCounts kernel_with(const std::map<Counted, double>& counts) {
  KernelCounts kernel;
  for (const auto& [counted, count] : counts) {
    kernel[counted] = count;
  }
  return kernel;
}

// In 10,000 cycles.
Classification classify_usual(double instructions, double branch_misses, double llc_misses) {
  return classify(kernel_with({{Counted::cycles, 10'000},
                               {Counted::instructions, instructions},
                               {Counted::branch_misses, branch_misses},
                               {Counted::llc_misses, llc_misses}}),
                  round_costs);
}

TEST(Classify, EachVerdictStartsAtItsBoundary) {
  EXPECT_EQ(classify_usual(30'000, 200, 30).verdict(), CounterVerdict::memory_bound);
  EXPECT_EQ(classify_usual(30'000, 200, 29).verdict(), CounterVerdict::branch_bound);
  EXPECT_EQ(classify_usual(30'000, 199, 29).verdict(), CounterVerdict::well_parallelised);
  EXPECT_EQ(classify_usual(29'999, 199, 29).verdict(), CounterVerdict::mixed);
  EXPECT_EQ(classify_usual(16'000, 100, 10).verdict(), CounterVerdict::dependency_bound);
  EXPECT_EQ(classify_usual(16'001, 100, 10).verdict(), CounterVerdict::mixed);
}

TEST(Classify, ABoundaryIsExactWhereADivisionWouldRound) {
  const auto kernel = kernel_with({{Counted::cycles, 15},
                                   {Counted::instructions, 21},
                                   {Counted::branch_misses, 2},
                                   {Counted::llc_misses, 0}});
  EXPECT_EQ(classify(kernel, {.width = 3, .branch_penalty = 1}).verdict(),
            CounterVerdict::dependency_bound);
}

TEST(Classify, SharesAreCapped) {
  const Classification all_memory = classify_usual(1000, 500, 500);
  EXPECT_EQ(all_memory.memory.known(), 1);
  EXPECT_EQ(all_memory.branch.known(), 0);
  const Classification rest_branch = classify_usual(1000, 5000, 25);
  EXPECT_EQ(rest_branch.branch.known(), 0.75);
  EXPECT_EQ(rest_branch.other.known(), 0);
}

TEST(Classify, ARateWithoutADenominatorIsZeroButAnUnknownOneIsNot) {
  using enum Counted;
  const Classification result = classify(kernel_with({{cycles, 8},
                                                      {instructions, 16},
                                                      {branches, 0},
                                                      {branch_misses, 0},
                                                      {loads, 0},
                                                      {l1_misses, 0}}),
                                         round_costs);
  EXPECT_EQ(result.ipc, 2);
  EXPECT_EQ(result.efficiency, 0.5);
  EXPECT_EQ(result.misses_per_branch, 0);
  EXPECT_EQ(result.l1_misses_per_load, 0);
  EXPECT_EQ(result.llc_misses_per_l1_miss, std::nullopt);
}

TEST(Classify, ATieGoesToTheFirst) {
  const std::vector<Classification> results{{}, {.ipc = 1}, {.ipc = 3}, {.ipc = 3}, {.ipc = 1}};
  EXPECT_EQ(ipc_extremes(results).value().highest, 2);
  EXPECT_EQ(ipc_extremes(results).value().lowest, 1);
  EXPECT_FALSE(ipc_extremes(std::vector<Classification>(2)));
}

TEST(Classify, AMissingCounterLeavesVerdictsOpen) {
  using enum Counted;
  const Classification result = classify(
      kernel_with({{cycles, 1000}, {instructions, 3600}, {branch_misses, 1}}), round_costs);
  EXPECT_EQ(result.verdict(), CounterVerdict::undetermined);
  EXPECT_THAT(result.possible,
              ElementsAre(CounterVerdict::memory_bound, CounterVerdict::well_parallelised));
  EXPECT_EQ(result.memory.known(), std::nullopt);
  EXPECT_EQ(result.branch.known(), 0.01);
  EXPECT_EQ(classify(kernel_with({{cycles, 1000}, {llc_misses, 3}}), round_costs).verdict(),
            CounterVerdict::memory_bound);
  EXPECT_EQ(classify({}, round_costs).possible.size(), 5);
}

TEST(Classify, HidingCountersNeverRulesOutTheTrueVerdict) {
  EXPECT_TRUE(rc::check([](std::uint8_t hidden) {
    const auto below = [](int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); };
    KernelCounts kernel = kernel_with({{Counted::cycles, 10'000},
                                       {Counted::instructions, below(40'000)},
                                       {Counted::branch_misses, below(300)},
                                       {Counted::llc_misses, below(40)}});
    const CounterVerdict truth = classify(kernel, round_costs).verdict();
    for (std::size_t i = 0; i < 8; ++i) {
      if (((hidden >> i) & 1U) != 0) {
        kernel.counts.at(i).reset();
      }
    }
    return std::ranges::count(classify(kernel, round_costs).possible, truth) == 1;
  }));
}

TEST(Classify, TopDownStallsAndPortsCanSettleIt) {
  using enum Counted;
  const auto settled = [](std::map<Counted, double> counts, std::vector<PortCount> ports = {}) {
    counts.insert({{cycles, 1000}, {instructions, 1000}});
    KernelCounts kernel = kernel_with(counts);
    kernel.ports = std::move(ports);
    return classify(kernel, round_costs);
  };
  EXPECT_EQ(settled({{slots, 4000}, {memory_slots, 2000}}).verdict(), CounterVerdict::memory_bound);
  EXPECT_EQ(settled({{slots, 4000}, {back_end_slots, 400}, {speculation_slots, 1000}}).verdict(),
            CounterVerdict::branch_bound);
  EXPECT_EQ(settled({{llc_stalls, 300}}).verdict(), CounterVerdict::memory_bound);
  EXPECT_EQ(settled({{back_end_stalls, 200}, {branch_misses, 0}}).verdict(),
            CounterVerdict::dependency_bound);
  const Classification one_port = settled({}, {{"p5", 1, 980}, {"p23", 2, 1000}});
  EXPECT_EQ(one_port.verdict(), CounterVerdict::dependency_bound);
  EXPECT_THAT(one_port.notes,
              Contains(HasSubstr("p5 98.0%, p23 50.0%. The busiest port is the limit")));
  EXPECT_THAT(settled({{llc_misses, 9}, {llc_stalls, 100}}).notes,
              Contains(HasSubstr("the misses overlap")));
}

TEST(Classify, CacheMissesOnlyBoundMemoryOnAmd) {
  const auto kernel = kernel_with({{Counted::cycles, 1000}, {Counted::cache_misses, 5}});
  EXPECT_EQ(classify(kernel, round_costs).memory.known(), 0.5);
  const CycleShare on_amd = classify(kernel, {.llc_penalty = 100, .vendor = Vendor::amd}).memory;
  EXPECT_EQ(std::pair(on_amd.least, on_amd.most), std::pair(0.0, 0.5));
}

}  // namespace
}  // namespace uopscope

#include "bench/memory/measure_cores.h"

#include <set>

#include "bench/host.h"
#include "jit/memory/message_plans.h"
#include "tests/bench/memory/synthetic_topology.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

// A hop takes 20 ns within a group of four CPUs and 80 ns between groups. A message takes 10
// cycles, and 50 more for each other CPU on its line; CPU 2 takes twice as long in company.
class ScriptedTeam final : public CoreTeam {
 public:
  [[nodiscard]] const FeatureSet& target() const override { return target_; }

  [[nodiscard]] std::vector<std::vector<Lap>> run(std::span<const TeamMember> members,
                                                  int repeats) override {
    std::set<int> cpus;
    std::vector<std::vector<Lap>> laps;
    for (const TeamMember& member : members) {
      EXPECT_TRUE(cpus.insert(member.cpu).second) << "two kernels on CPU " << member.cpu;
      const double each = member.kernel.plan.body.back().form->mnemonic == "jnz"
                              ? round_trip_ns(members)
                              : message_cycles(member, members);
      const double time = each * static_cast<double>(member.trips);
      laps.emplace_back(repeats, Lap{time, time});
    }
    return laps;
  }

 private:
  static double round_trip_ns(std::span<const TeamMember> pair) {
    return pair[0].cpu / 4 == pair[1].cpu / 4 ? 40 : 160;
  }

  static double message_cycles(const TeamMember& sender, std::span<const TeamMember> members) {
    const auto rivals = std::ranges::count_if(members, [&](const TeamMember& other) {
      return &other != &sender && other.kernel.code == sender.kernel.code;
    });
    const double cycles = 10 + 50 * static_cast<double>(rivals + (members.back().listens ? 1 : 0));
    return sender.cpu == 2 && rivals > 0 ? 2 * cycles : cycles;
  }

  FeatureSet target_ = microarchitecture_named("zen3").features();
};

CoresResults scripted_cores(const CoresOptions& options) {
  ScriptedTeam team;
  return measure_cores(team, synthetic_topology("package:1 l3:8 core:4 pu:1"), options);
}

auto contention_of(std::size_t senders, bool shared_line, std::optional<int> receiver) {
  return testing::FieldsAre(shared_line, receiver, testing::SizeIs(senders), testing::_,
                            testing::_);
}

TEST(MeasureCores, ShowsWhichOfTwoSendersIsSlowedMore) {
  const CoresResults results = scripted_cores({.cpus = {0, 1, 2}, .repeats = 3});
  ASSERT_THAT(results.contention,
              testing::ElementsAre(contention_of(1, true, 0), contention_of(2, true, 0),
                                   contention_of(2, false, 0)));
  const Contention& shared = results.contention[1];
  EXPECT_THAT(shared.senders, testing::ElementsAre(SenderResult{1, {110'000, 0}, 60'000},
                                                   SenderResult{2, {220'000, 0}, 60'000}));
  EXPECT_DOUBLE_EQ(shared.fairness.value, 0.9);
  EXPECT_EQ(results.contention[2].senders[1].delay_cycles(), 0);
  EXPECT_TRUE(results.not_run.empty());
}

TEST(MeasureCores, RunsWhatTwoCpusAllowAndSaysWhatNeedsMore) {
  const CoresResults results =
      scripted_cores({.cpus = {4, 3}, .separate_lines = false, .repeats = 1});
  EXPECT_THAT(results.contention, testing::ElementsAre(contention_of(1, true, 4),
                                                       contention_of(2, true, std::nullopt)));
  EXPECT_THAT(results.not_run, testing::ElementsAre(testing::HasSubstr("need 3 CPUs")));
  EXPECT_EQ(results.latency_ns, (decltype(results.latency_ns){{{}, 80}, {80, {}}}));
}

TEST(MeasureCores, SamplesALargeMachinesPairsUnlessAskedForAll) {
  CoresOptions options{.cpus = first_cpus(20), .repeats = 1};
  const CoresResults sampled = scripted_cores(options);
  EXPECT_THAT(sampled.groups, testing::ElementsAre(PairGroup{"share L3", 30, 24, 20, 20, 20},
                                                   PairGroup{"same package", 160, 24, 80, 80, 80}));
  EXPECT_THAT(sampled.contention.back(), contention_of(8, false, 0));
  options.all_pairs = true;
  EXPECT_EQ(scripted_cores(options).groups.back().measured_pairs, 160);
}

TEST(MeasureCores, RefusesTooFewCpus) {
  EXPECT_THAT([] { scripted_cores({.cpus = {3}}); },
              fails_with(ExitStatus::unsupported, "only CPU 3 may be used"));
  EXPECT_THAT(([] { scripted_cores({.cpus = {0, 1}, .senders = 3}); }),
              fails_with(ExitStatus::unsupported, "3 senders need 3 CPUs"));
}

TEST(HostTeam, NeverPutsTwoKernelsOnOneCpu) {
  if (!host_is_x86_64) {
    GTEST_SKIP();
  }
  HostTeam team(host_cpu().features, 1e9);
  const std::vector<TeamMember> members(
      2, {allowed_cpus().front(), emit_loop(plan_sender(0, team.target()), 1), 1});
  EXPECT_THAT([&] { (void)team.run(members, 1); },
              fails_with(ExitStatus::bad_input, "two kernels"));
}

}  // namespace
}  // namespace uopscope

#include "bench/perf_events.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>

#include "bench/counter_check.h"
#include "bench/event_names.h"
#include "bench/host.h"
#include "bench/program_counts.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

// Runs perf_event_open for real, with the events that the kernel counts without a PMU.
class SoftwareEvents : public testing::Test {
 protected:
  void SetUp() override {
    try {
      const EventGroup trial({&clock, 1});
    } catch (const CounterError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static void fault_in_pages(std::size_t pages) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    auto* memory = static_cast<volatile char*>(
        mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(const_cast<char*>(memory), pages * page, MADV_NOHUGEPAGE);
    for (std::size_t i = 0; i < pages; ++i) {
      memory[i * page] = 1;
    }
    munmap(const_cast<char*>(memory), pages * page);
  }

  PerfEvent clock = generic_event(GenericEvent::task_clock);
  PerfEvent faults = generic_event(GenericEvent::page_faults);
};

TEST_F(SoftwareEvents, AGroupCountsOnlyWhileStarted) {
  const EventGroup group(std::array{clock, faults});
  const auto before = group.read();
  fault_in_pages(300);
  group.start();
  fault_in_pages(100);
  group.stop();
  fault_in_pages(300);
  const auto counts = counts_between(before, group.read()).value_or(EventGroup::Counts{});
  EXPECT_GT(counts[0], 0);
  EXPECT_GE(counts[1], 100);
  EXPECT_LT(counts[1], 400);
}

TEST(EventGroups, CountAgainAfterASpellOffThePmu) {
  using Reading = EventGroup::Reading;
  const Reading first{.totals = {10, 1}};
  const Reading after_a_gap{.totals = {25, 2}, .missed_ns = 7};
  const Reading later{.totals = {45, 5}, .missed_ns = 7};
  EXPECT_EQ(counts_between(first, after_a_gap), std::nullopt);
  EXPECT_EQ(counts_between(after_a_gap, later), (EventGroup::Counts{20, 3}));
  EXPECT_EQ(counts_between(later, std::nullopt), std::nullopt);
}

TEST_F(SoftwareEvents, ACounterThatOpensAndReadsZeroIsNotWorking) {
  const PerfEvent silent{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
  EXPECT_EQ(working_counters(clock, silent), 0);
}

TEST_F(SoftwareEvents, AreSplitIntoGroupsThatFit) {
  using testing::SizeIs;
  EXPECT_THAT(split_into_groups(clock, std::vector(5, faults), 2),
              testing::ElementsAre(SizeIs(3), SizeIs(3), SizeIs(2)));
  const PerfEvent absent{.name = "absent", .type = PERF_TYPE_SOFTWARE, .config = 9999};
  EXPECT_THAT([&] { return split_into_groups(clock, std::array{faults, absent}, 4); },
              fails_with(ExitStatus::unsupported, "'absent'"));
}

TEST_F(SoftwareEvents, CountAProgramAndItsChildren) {
  const PerfEvent absent{.name = "absent", .type = PERF_TYPE_SOFTWARE, .config = 9999};
  const std::vector<PmuRequest> requests{
      {.events = {{Counted::cycles, clock}, {Counted::loads, faults}, {Counted::stores, absent}}}};
  const ProgramCounts alone = count_program({"sh", "-c", "exit 4"}, requests);
  const ProgramCounts family =
      count_program({"sh", "-c", "for i in 1 2 3 4 5 6; do sh -c :; done"}, requests);
  EXPECT_EQ(alone.exit_status, 4);
  EXPECT_GT(alone.kernels.at(0)[Counted::loads], 0);
  EXPECT_GT(family.kernels.at(0)[Counted::loads], 3 * *alone.kernels.at(0)[Counted::loads]);
  EXPECT_EQ(alone.kernels.at(0)[Counted::stores], std::nullopt);
}

TEST(HardwareEvents, CountAProgramWhereThereAreCounters) {
  const CounterStatus status = check_counters();
  if (!status.usable || !host_is_x86_64) {
    GTEST_SKIP() << status.reason;
  }
  const ProgramCounts counts = count_program({"sh", "-c", ":"}, classification_events(host_cpu()));
  EXPECT_GT(counts.kernels.at(0)[Counted::cycles], 0);
}

TEST(HardwareEvents, ClassifyUsesTheCoresOwnEventForMemory) {
  const auto zen = classification_events({.uarch = microarchitecture_named("zen4")});
  ASSERT_EQ(zen.size(), 1);
  EXPECT_EQ(zen[0].events.back().event.config, 0x4843);
  const auto hybrid = classification_events(
      {.kind = CoreKind::efficiency, .uarch = microarchitecture_named("adl-e")});
  ASSERT_EQ(hybrid.size(), 2);
  EXPECT_EQ(hybrid[0].events.back().event.name, "mem_load_retired.l3_miss");
  EXPECT_EQ(hybrid[1].events.back().event.name, "LLC-load-misses");
}

TEST(CounterCheck, SaysWhatWouldEnableTheCounters) {
  using testing::HasSubstr;
  const auto remedy = [](const CounterEvidence& seen) { return diagnose_counters(seen).remedy; };
  EXPECT_THAT(remedy({.open_error = ENOENT, .hypervisor = "KVM"}), HasSubstr("virtual PMU"));
  EXPECT_THAT(remedy({.open_error = EACCES, .paranoid = 3, .hypervisor = "KVM"}),
              HasSubstr("virtual PMU"));
  EXPECT_THAT(remedy({.open_error = EACCES, .kernel_has_pmu = true, .paranoid = 3}),
              HasSubstr("perf_event_paranoid=2"));
  EXPECT_THAT(remedy({.open_error = EPERM, .kernel_has_pmu = true}), HasSubstr("PERFMON"));
  EXPECT_THAT(remedy({.kernel_has_pmu = true}), HasSubstr("other profilers"));
  EXPECT_FALSE(diagnose_counters({.scheduled = true}).usable);
  EXPECT_TRUE(diagnose_counters({.scheduled = true, .counted = true}).usable);
}

TEST(EventNames, AreBuiltInOrRaw) {
  const CoreDesign& core = microarchitecture_named("skx").core;
  EXPECT_EQ(event_named("IDQ.MS_UOPS", core).config, 0x3079);
  EXPECT_EQ(event_named("r01c2", core).config, 0x01C2);
  EXPECT_THAT([&] { return event_named("idq.ms_uosp", core); },
              fails_with(ExitStatus::bad_input, "Did you mean 'idq.ms_uops'"));
}

TEST_F(SoftwareEvents, AreFoundThroughLibpfm) {
  const PerfEvent event = event_named("page-faults", {});
  EXPECT_EQ(event.type, faults.type);
  EXPECT_EQ(event.config, faults.config);
}

TEST_F(SoftwareEvents, AreNotCountedInUserModeUnderAnotherModesName) {
  EXPECT_EQ(event_named("page-faults:u", {}).config, faults.config);
  for (const char* name : {"page-faults:k", "page-faults:u:k"}) {
    EXPECT_THAT([&] { return event_named(name, {}); },
                fails_with(ExitStatus::bad_input, "in user mode"));
  }
}

}  // namespace
}  // namespace uopscope

#include "bench/parallel_sweep.h"

#include "bench/host.h"
#include "instr_db/catalogue.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

TEST(ParallelSweep, TakesOneThreadOfEachCoreOfTheSameKind) {
  constexpr CoreKind fast = CoreKind::performance;
  const Topology hybrid{.cpus = {{0, 0, fast, {1}},
                                 {1, 0, fast, {0}},
                                 {2, 0, fast, {3}},
                                 {3, 0, fast, {2}},
                                 {4, 0, fast, {5}},
                                 {5, 0, fast, {4}},
                                 {6, 0, CoreKind::efficiency, {}}}};
  const std::array allowed{0, 1, 2, 3, 5, 6};
  EXPECT_THAT(other_cores(hybrid, allowed, 1, 2), testing::ElementsAre(2, 5));
  EXPECT_THAT([&] { return other_cores(hybrid, allowed, 1, 3); },
              fails_with(ExitStatus::unsupported, "only 3"));
}

TEST(ParallelSweep, GivesEveryFormInTheOrderAskedFor) {
  if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
  HostSession session;
  const std::vector forms{&form_named("not r64"), &form_named("hlt"), &form_named("neg r64"),
                          &form_named("bswap r32")};
  try {
    const Table table = measure_on_cores(session, {}, 2, forms, {}).table;
    EXPECT_THAT(table.forms, testing::ElementsAre(testing::Field(&Entry::form, "not r64"),
                                                  testing::Field(&Entry::form, "neg r64"),
                                                  testing::Field(&Entry::form, "bswap r32")));
    EXPECT_EQ(table.skipped.size(), 1);
  } catch (const Error& error) {
    ASSERT_THAT(error.what(), testing::HasSubstr("physical cores"));
    GTEST_SKIP() << error.what();
  }
}

}  // namespace
}  // namespace uopscope

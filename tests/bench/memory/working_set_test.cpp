#include <gmock/gmock.h>

#include "bench/host.h"
#include "bench/host_session.h"
#include "jit/memory/chase_plan.h"
#include "jit/memory_layout.h"
#include "jit/plan_builder.h"
#include "support/error.h"

namespace uopscope {
namespace {

class WorkingSetOnHost : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) {
      GTEST_SKIP();
    }
    session.emplace();
  }

  std::optional<Fault> fault_of_plan(Plan plan) {
    return session->sampler().measure(emit_loop(std::move(plan), 64), Effort::glance).fault;
  }

  // Follows the pointer in the working set's last word.
  Plan follow_last_word(const WorkingSet& working_set) {
    PlanBuilder builder(session->cpu().features, {});
    builder.plan().working_set = working_set;
    const Register last =
        builder.constant(RegisterClass::r64, {layout::working_set + working_set.bytes - 8});
    builder.add(builder.make("mov r64, m64", {{rax}, {last}}));
    builder.add(builder.make("mov r64, m64", {{rax}, {rax}}));
    return std::move(builder.plan());
  }

  std::optional<HostSession> session;
};

TEST_F(WorkingSetOnHost, ChasesStayInsideAsTheSetGrowsAndShrinks) {
  for (const std::uint64_t bytes : {0x1000, 0x30'0040, 0x40}) {
    for (const std::uint32_t chains : {1, 32, 3}) {
      EXPECT_FALSE(
          fault_of_plan(plan_chase({.bytes = bytes, .chains = chains}, session->cpu().features)));
    }
  }
}

TEST_F(WorkingSetOnHost, IsFilledToItsEndAndAgainAfterAFault) {
  const WorkingSet pointers{.bytes = 0x20'0040, .pattern = {0, layout::spare}};
  EXPECT_FALSE(fault_of_plan(follow_last_word(pointers)));
  EXPECT_TRUE(fault_of_plan(follow_last_word({.bytes = pointers.bytes})));
  EXPECT_FALSE(fault_of_plan(follow_last_word(pointers)));
}

TEST_F(WorkingSetOnHost, RefusesASetThatCannotFit) {
  EXPECT_THAT([&] { fault_of_plan(follow_last_word({.bytes = std::uint64_t{1} << 50U})); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("1 PiB does not fit")));
}

}  // namespace
}  // namespace uopscope

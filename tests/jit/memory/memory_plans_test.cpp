#include <gmock/gmock.h>

#include <set>

#include "instr_db/microarchitecture.h"
#include "jit/kernel.h"
#include "jit/memory/bandwidth_plan.h"
#include "jit/memory/chase_order.h"
#include "jit/memory/chase_plan.h"
#include "jit/memory/message_plans.h"

namespace uopscope {
namespace {

FeatureSet memory_plan_target(const char* uarch = "zen3") {
  return microarchitecture_named(uarch).features();
}

TEST(ChasePlan, GivesEachChainARegisterThatSurvivesTheClock) {
  const Plan plan = plan_chase({.bytes = 4096, .chains = 12}, memory_plan_target());
  std::set<Register> pointers{rax, rdx};
  ASSERT_EQ(plan.body.size(), 12U);
  for (const Instruction& load : plan.body) {
    EXPECT_EQ(load.arguments[0].reg, load.arguments[1].reg);
    EXPECT_TRUE(pointers.insert(load.arguments[0].reg).second);
  }
  EXPECT_FALSE(plan.includes_helpers);
  EXPECT_TRUE(plan_chase({.bytes = 4096, .chains = 13}, memory_plan_target()).includes_helpers);
}

TEST(ChaseLayout, PutsTheControlsLinesInEveryPageAndEverySet) {
  const ChaseLayout nodes(
      {.bytes = 128 * std::uint64_t{4096}, .nodes = ChaseNodes::words_of_a_line_a_page});
  std::set<std::uint64_t> lines;
  std::set<std::uint64_t> pages;
  std::set<std::uint64_t> sets;
  for (std::uint64_t node = 0; node < nodes.count(); ++node) {
    const std::uint64_t address = nodes.address_of(node);
    ASSERT_EQ(nodes.node_at(address), node);
    lines.insert(address / 64);
    pages.insert(address / 4096);
    sets.insert(address / 64 % 64);
  }
  EXPECT_EQ(lines.size(), 128U);
  EXPECT_EQ(pages.size(), 128U);
  EXPECT_EQ(sets.size(), 64U);
}

TEST(BandwidthPlan, MovesAWholeBlockWithTheWidestVectors) {
  for (const auto& [uarch, width] : {std::pair("zen3", 32), std::pair("skylake-x", 64)}) {
    for (const StreamAccess& access : stream_accesses) {
      const Kernel kernel = emit_loop(plan_bandwidth(access, 8192, memory_plan_target(uarch)), 1);
      std::uint32_t loaded = 0;
      std::uint32_t stored = 0;
      for (const Instruction& instruction : kernel.plan.body) {
        for (const Operand& operand : instruction.form->operands) {
          if (!operand.is_memory()) {
            continue;
          }
          EXPECT_EQ(operand.bits, 8 * width);
          (operand.written ? stored : loaded) += operand.bits / 8;
        }
      }
      EXPECT_EQ(loaded, access.loads ? stream_block_bytes : 0);
      EXPECT_EQ(stored, access.stores ? stream_block_bytes : 0);
    }
  }
}

TEST(PingPongPlan, RetriesFromTheStartOfItsBody) {
  const Kernel kernel = emit_loop(plan_ping_pong(1, memory_plan_target()), 1);
  EXPECT_EQ(static_cast<std::int8_t>(kernel.code[kernel.body_end - 1]),
            -static_cast<int>(kernel.body_end - kernel.body_begin));
}

}  // namespace
}  // namespace uopscope

#include "analysis/snippet/verdict.h"

#include <gmock/gmock.h>

namespace uopscope {
namespace {

using enum LimitKind;

TEST(SnippetVerdict, NamesTheOneKindThatExplainsTheTime) {
  const Verdict verdict =
      verdict_of(4, {{front_end, 1}, {ports, 3.5}, {ports, 3.9}, {dependency, 0}});
  EXPECT_EQ(verdict.kind_name(), "ports");
  EXPECT_EQ(verdict.limits.size(), 2);
  EXPECT_EQ(verdict.others.size(), 1);
}

TEST(SnippetVerdict, IsMixedWithSeveralKindsOrNone) {
  EXPECT_EQ(verdict_of(4, {{front_end, 3.5}, {dependency, 4}}).kind_name(), "mixed");
  const Verdict unexplained = verdict_of(4, {{front_end, 1}, {dependency, 3}});
  EXPECT_EQ(unexplained.kind_name(), "mixed");
  EXPECT_DOUBLE_EQ(unexplained.unexplained_cycles, 1);
}

TEST(SnippetVerdict, WeighsMissesByWhatRemovingThemSaves) {
  const auto kind_at = [](double cycles) {
    return verdict_with({memory}, cycles, 4, verdict_of(4, {{dependency, 4}})).kind_name();
  };
  EXPECT_EQ(kind_at(4.2), "dependency");
  EXPECT_EQ(kind_at(5), "mixed");
  EXPECT_EQ(kind_at(12), "memory");
}

TEST(SnippetVerdict, LetsAnOverloadOverruleTheModel) {
  const Limit chain{dependency, 10};
  EXPECT_DOUBLE_EQ(checked_cycles(chain, {.added_cycles = 6, .cycles = 16}, 10, true), 10);
  // Nothing moved, so the chain has at least that much slack.
  EXPECT_DOUBLE_EQ(checked_cycles(chain, {.added_cycles = 6, .cycles = 10}, 10, true), 4);
  EXPECT_DOUBLE_EQ(checked_cycles({dependency, 5}, {.added_cycles = 6, .cycles = 15}, 10, false),
                   9);
}

}  // namespace
}  // namespace uopscope

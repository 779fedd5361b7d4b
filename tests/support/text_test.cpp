#include "support/text.h"

#include <array>

#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Text, SplitsAndTrims) {
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(to_lower("Zen 4 \u00C9@["), "zen 4 \u00C9@[");
  EXPECT_EQ(to_upper("avx-512`{"), "AVX-512`{");
  EXPECT_THAT(split("a,,b,", ','), ElementsAre("a", "", "b", ""));
  EXPECT_THAT(split_words("  a \t b "), ElementsAre("a", "b"));
  EXPECT_THAT(split_lines("a\r\nb\rc\n\nd"), ElementsAre("a", "b", "c", "", "d"));
  EXPECT_THAT(split_lines(""), IsEmpty());
  EXPECT_EQ(join(split(",a,", ','), "-"), "-a-");
}

TEST(Text, ParsesOnlyWholeFiniteNumbers) {
  EXPECT_EQ(parse_number(" +1.5e3 "), 1500);
  EXPECT_EQ(parse_integer("-12"), -12);
  EXPECT_EQ(parse_integer("1c2", 16), 0x1C2);
  for (const char* bad : {"", "1,5", "1 2", "nan", "inf", "1e999", "+-1", "3x"}) {
    EXPECT_EQ(parse_number(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(parse_integer("1.0"), std::nullopt);
  EXPECT_EQ(parse_integer("99999999999999999999"), std::nullopt);
}

TEST(Text, FindsTheNearestNames) {
  EXPECT_EQ(edit_distance("kitten", "sitting"), 3);
  EXPECT_EQ(edit_distance("vpsadbw", "vpsabdw"), 1);
  EXPECT_EQ(edit_distance("", "abc"), 3);
  constexpr std::array<std::string_view, 3> names{"measure", "merge", "memory"};
  EXPECT_THAT(nearest_names("MESURE", names), ElementsAre("measure"));
  EXPECT_EQ(did_you_mean("memroy", names), " Did you mean 'memory'?");
  EXPECT_EQ(did_you_mean("xyz", names), "");
}

TEST(Text, AShellReadsAWordBackUnchanged) {
  for (const std::string word : {"plain", "", "a b", "it's", "$(x) `y` \"z\" *;\n~"}) {
    EXPECT_EQ(run_program({.command = {"sh", "-c", "printf %s " + shell_word(word)}}).out, word);
  }
}

TEST(Text, CutsALongQuotationBetweenCharacters) {
  const std::string start(119, 'a');
  EXPECT_EQ(in_quotes(start + "\u00e9"), "'" + start + "...'");
}

}  // namespace
}  // namespace uopscope

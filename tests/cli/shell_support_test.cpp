#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/man_page.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

std::string completed(const std::vector<std::string>& words) {
  return join(completions(all_commands(), words), "|");
}

TEST(Completion, OffersCommandsOptionsAndChoices) {
  EXPECT_EQ(completed({"mea"}), "measure");
  EXPECT_EQ(completed({"measure", "--expl"}), "--explain");
  EXPECT_EQ(completed({"list", "--format", "j"}), "json");
  EXPECT_EQ(completed({"list", "--format", "=", "c"}), "csv");
  EXPECT_EQ(completed({"list", "--isa", "bmi"}), "bmi1|bmi2");
}

TEST(Completion, OffersMnemonicsAndInQuotesWholeForms) {
  EXPECT_EQ(completed({"measure", "--no-ports", "VPSAD"}), "vpsadbw");
  EXPECT_EQ(completed({"show", "'vpsadbw zmm, zmm, z"}), "vpsadbw zmm, zmm, zmm");
  EXPECT_EQ(completed({"compare", "--format", "csv", "skx", "zen4", "vpsad"}), "vpsadbw");
}

TEST(Completion, LeavesFilesToTheShell) {
  EXPECT_EQ(completed({"measure", "-o", ""}), "");
  EXPECT_EQ(completed({"classify", "--", "-"}), "");
  EXPECT_EQ(completed({"nonsense", ""}), "");
}

TEST(Completion, OffersStoredTables) {
  EXPECT_EQ(run_uopscope({"--complete", "compare", "zen4", "skx:ll"}).out, "skx:llvm");
}

TEST(ManPage, KeepsACommandsTextLiteral) {
  const std::array commands{Command{.name = "try",
                                    .summary = ".Starts like a request",
                                    .examples = {R"(uopscope try --x 'a\n')"}}};
  EXPECT_THAT(man_page(commands),
              testing::AllOf(testing::HasSubstr("\n\\&.Starts like a request.\n"),
                             testing::HasSubstr(R"(uopscope try \-\-x \(aqa\en\(aq)"),
                             testing::HasSubstr(R"(\-\-format FORMAT)")));
}

}  // namespace
}  // namespace uopscope

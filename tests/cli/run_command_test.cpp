#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::HasSubstr;

nlohmann::json run_as_json(std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.insert(arguments.begin(), {"run", "--format", "json"});
  const ProgramResult result = run_uopscope(std::move(arguments), input);
  EXPECT_EQ(result.exit_status, 0) << result.err;
  return nlohmann::json::parse(result.out);
}

TEST(RunCommand, MeasuresAChainThatEveryCoreRunsAlike) {
  if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
  const nlohmann::json result = run_as_json({"--hex", "48 01 d8 48 01 c3 48 01 d8 48 01 c3"});
  EXPECT_EQ(result["code"][1]["text"], "add rbx, rax");
  EXPECT_EQ(result["instructions"], 4);
  EXPECT_TRUE(result["bottleneck"]["kind"].is_string());
  if (result.contains("unstable")) GTEST_SKIP() << "the core is not quiet";
  EXPECT_NEAR(result["cycles"].get<double>(), 4, 1.5);
}

TEST(RunCommand, MeasuresEachLoopAndSaysWhyNotTheOthers) {
  if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
  const std::string text = read_file(UOPSCOPE_SOURCE_DIR "/tests/fixtures/loops/prefix_sum.s") +
                           "\nother:\n.L9: call puts\ndecq %rbx\njne .L9\n";
  const nlohmann::json kernels = run_as_json({"-f", "-", "--no-verdict"}, text)["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0]["name"], "psum .L39");
  EXPECT_TRUE(kernels[0]["cycles"].is_number());
  EXPECT_TRUE(kernels[1]["cycles"].is_null());
  EXPECT_THAT(kernels[1]["refused"].get<std::string>(), HasSubstr("'puts'"));
}

TEST(RunCommand, PredictsThatLoadsLimitZen4AtEitherWidth) {
  const ScratchFolder folder;
  const std::string narrow = UOPSCOPE_SOURCE_DIR "/tests/fixtures/loops/sad.s";
  const std::string wide = folder.write(
      "wide.s", "vmovdqu64 zmm1, [rdi]\nvpsadbw zmm1, zmm1, [rsi]\nvpaddq zmm0, zmm0, zmm1\n");
  const nlohmann::json kernels =
      run_as_json({"-f", wide, "-f", narrow, "--uarch", "zen4:llvm"})["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  for (const nlohmann::json& kernel : kernels) {
    EXPECT_EQ(kernel["predicted"], true);
    EXPECT_EQ(kernel["cycles"], 2);
    EXPECT_THAT(kernel["bottleneck"]["limits"].dump(), HasSubstr("vector load"));
  }
}

TEST(RunCommand, RefusesBadOptionsByName) {
  for (const auto& [arguments, part] : std::map<std::vector<std::string>, std::string>{
           {{"run"}, "give some code"},
           {{"run", "nop", "--set", "xmm0=1"}, "--set"},
           {{"run", "nop", "--fill", "cheese"}, "--fill"},
           {{"run", "nop", "--working-set", "9T"}, "--working-set"},
           {{"run", "nop", "--uarch", "zen4", "--misalign", "4"}, "--misalign"},
           {{"run", "syscall"}, "system call"}}) {
    const ProgramResult result = run_uopscope(arguments);
    EXPECT_EQ(result.exit_status, 2) << part;
    EXPECT_THAT(result.err, HasSubstr(part));
    EXPECT_EQ(result.out, "");
  }
}

}  // namespace
}  // namespace uopscope

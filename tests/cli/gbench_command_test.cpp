#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

class GbenchCommand : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) GTEST_SKIP() << "not an x86-64 host";
  }

  static ProgramResult gbench(std::vector<std::string> words) {
    words.insert(words.begin(), {"gbench", "--no-ports"});
    return run_uopscope(std::move(words));
  }
};

TEST_F(GbenchCommand, RegistersThroughputAndEachPair) {
  const ProgramResult result = gbench({"bswap r32", "--benchmark_list_tests=true"});
  EXPECT_EQ(result.exit_status, 0);
  EXPECT_EQ(result.out,
            "bswap r32/throughput/manual_time\nbswap r32/latency/op1->op1/manual_time\n");
}

// The destination of pshufd is independent of itself, so that figure is 0 in every repetition.
TEST_F(GbenchCommand, WritesValidJsonWithRepetitions) {
  const ScratchFolder folder;
  const ProgramResult result =
      gbench({"pshufd xmm, xmm, i8", "--benchmark_filter=latency", "--benchmark_repetitions=2",
              "--benchmark_min_time=0.0001", "--benchmark_out=" + (folder / "out.json")});
  ASSERT_EQ(result.exit_status, 0) << result.err;
  const auto json = nlohmann::json::parse(read_file(folder / "out.json"));
  int checked = 0;
  for (const auto& run : json.at("benchmarks")) {
    EXPECT_EQ(run.at("cpu_time"), run.at("real_time"));
    const std::string name = run.at("name");
    EXPECT_FALSE(contains(name, "throughput"));
    if (!contains(name, "op2->op1") || run.at("run_type") != "iteration") continue;
    EXPECT_GT(run.at("cycles").get<double>(), 0);
    ++checked;
  }
  EXPECT_EQ(checked, 2);
}

TEST_F(GbenchCommand, FailsIfABenchmarkDoes) {
  const ProgramResult result = gbench({"hlt", "nop", "--benchmark_format=csv"});
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.out, testing::HasSubstr("privileged"));
}

TEST_F(GbenchCommand, RefusesBadFlags) {
  for (const char* flag : {"--benchmark_nonsense=1", "--benchmark_format=yaml",
                           "--benchmark_filter=matches-nothing"}) {
    EXPECT_EQ(gbench({"nop", flag}).exit_status, 2) << flag;
  }
}

}  // namespace
}  // namespace uopscope

#include <nlohmann/json.hpp>

#include "bench/counter_check.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::HasSubstr;

constexpr std::string_view three_kernels =
    "name,cycles,instructions,branches,branch-misses,loads,l1-misses,llc-misses\n"
    "chase,1000000,200000,20000,100,50000,20000,4000\n"
    "hash,1000000,1000000,10000,0,0,0,0\n"
    "\"=sum\"\"\",1000000,3500000,100000,100,900000,900,\n";

ProgramResult classify_input(std::string_view input, std::vector<std::string> options) {
  options.insert(options.begin(), {"classify", "-"});
  return run_uopscope(options, input);
}

std::string on_one_line(std::string_view text) {
  return join(split_words(text), " ");
}

TEST(ClassifyCommand, WritesJson) {
  const ProgramResult result = classify_input(
      three_kernels,
      {"--width", "4", "--llc-penalty", "200", "--branch-penalty", "15", "--format", "json"});
  EXPECT_EQ(result.err, "");
  const auto json = nlohmann::json::parse(result.out);
  const auto& chase = json["kernels"][0];
  EXPECT_EQ(chase["ipc"], 0.2);
  EXPECT_EQ(chase["memory_pct"], 80.0);
  EXPECT_EQ(chase["llc_misses_per_l1_miss"], 0.2);
  EXPECT_EQ(chase["verdict"], "memory bound");
  EXPECT_EQ(json["kernels"][1]["other_pct"], 75.0);
  const auto& sum = json["kernels"][2];
  EXPECT_EQ(sum["verdict"], "undetermined");
  EXPECT_TRUE(sum["memory_pct"].is_null());
  EXPECT_EQ(sum["possible_verdicts"], nlohmann::json::array({"memory bound", "well parallelised"}));
  EXPECT_EQ(json["highest_ipc"], "=sum\"");
}

TEST(ClassifyCommand, TextSaysWhatToDoNext) {
  const std::string text = on_one_line(classify_input(three_kernels, {"--uarch", "skx"}).out);
  EXPECT_THAT(text, HasSubstr("Issue width (peak IPC) 4 (skylake-x)"));
  EXPECT_THAT(text, HasSubstr("hash 1.00 25.0% 0.0% 0.0% 75.0% dependency bound"));
  EXPECT_THAT(text, HasSubstr("'uopscope run'"));
  EXPECT_THAT(text, HasSubstr("perf stat -e cycles,instructions,branch-misses,LLC-load-misses"));
  EXPECT_THAT(text, testing::EndsWith("Highest IPC =sum\" (3.50) Lowest IPC chase (0.20)"));
  EXPECT_THAT(classify_input(three_kernels, {"--uarch", "zen4", "--format", "csv"}).out,
              HasSubstr("\n\"'=sum\"\"\",undetermined,3.50,6,"));
}

TEST(ClassifyCommand, ExplainsOverlapAndWarnsOfHostDefaults) {
  const ProgramResult result = classify_input(
      "65,388,197 cycles\n61,571,150 L1-dcache-loads\n18,415,653 L1-dcache-stores\n", {});
  EXPECT_THAT(
      on_one_line(result.out),
      HasSubstr("61,571,150 loads and 18,415,653 stores in 65,388,197 cycles are 0.82 cycles "
                "per access, which is a throughput and not a latency: at 4 cycles a load, "
                "about 3.8 loads are in flight."));
  EXPECT_THAT(result.err, HasSubstr("this host's defaults"));
}

TEST(ClassifyCommand, GivesEachKindOfCoreItsOwnWidth) {
  const auto json = nlohmann::json::parse(classify_input("9 cpu_core/cycles/\n9 cpu_atom/cycles/",
                                                         {"--uarch", "adl", "--format", "json"})
                                              .out);
  EXPECT_EQ(json["kernels"][0]["peak_ipc"], 6);
  EXPECT_EQ(json["kernels"][1]["peak_ipc"], 5);
}

TEST(ClassifyCommand, RefusesBadInput) {
  const ProgramResult zero = classify_input("name,cycles\nk,0\n", {});
  EXPECT_EQ(zero.exit_status, 2);
  EXPECT_THAT(zero.err, HasSubstr("standard input, line 2"));
  EXPECT_THAT(classify_input("hello\n", {}).err, HasSubstr("holds no counts"));
  const ScratchFolder folder;
  const std::string counts = folder.write("counts.csv", three_kernels);
  EXPECT_EQ(run_uopscope({"classify", counts, "-o", counts}).exit_status, 2);
  EXPECT_EQ(read_file(counts), three_kernels);
}

TEST(ClassifyCommand, CountsAProgramOrPointsToRun) {
  const ProgramResult result = run_uopscope({"classify", "--", "true"});
  const bool usable = check_counters().usable;
  EXPECT_EQ(result.exit_status, usable ? 0 : 3);
  EXPECT_THAT(usable ? result.out : result.err, HasSubstr(usable ? "verdict" : "'uopscope run'"));
}

}  // namespace
}  // namespace uopscope

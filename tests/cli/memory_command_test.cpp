#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "cli/cores_view.h"
#include "cli/memory_json.h"
#include "cli/memory_store.h"
#include "cli/memory_summary.h"
#include "cli/memory_view.h"
#include "cli/render.h"
#include "support/text.h"
#include "tests/cli/memory_samples.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::HasSubstr;

std::string words_of_view(const View& view) {
  const std::string text = render_text(view);
  for (const std::string_view line : split_lines(text)) {
    EXPECT_LE(line.size(), 100U) << line;
  }
  return join(split_words(text), " ");
}

auto refusal_with(ExitStatus status, const char* message) {
  return testing::FieldsAre(static_cast<int>(status), "", HasSubstr(message));
}

TEST(MemoryView, AnswersHowLargeHowManyAndSharedByWhom) {
  const std::string text = words_of_view(memory_view(sample_memory_results()));
  EXPECT_THAT(text, HasSubstr("L1d 4.00 1.00 0 32.2 KiB 32 KiB CPUs 2-3 4 128 KiB"));
  EXPECT_THAT(text, HasSubstr("The curve shows no plateau for L2."));
  EXPECT_THAT(text, HasSubstr("4.00 cycles in L1d. Loads of independent chains overlap, and 12 of "
                              "them average 0.33."));
  EXPECT_THAT(text, HasSubstr("32 <=0.60? Helps up to 12"));
  EXPECT_THAT(text, HasSubstr("L1d 16 KiB 64.0 (256) 32.0? (128)"));
  EXPECT_THAT(text, HasSubstr("? marks a figure"));
  EXPECT_THAT(render_csv(memory_view(sample_memory_results())),
              HasSubstr("\ncurve,load,65536,1,12,cycles,\n"));
}

TEST(MemoryView, SaysWhenPagesWereSmallAndWhenLittleOfACacheIsUsable) {
  MemoryResults results = sample_memory_results();
  results.huge_page_share = 0;
  results.levels[0].measured_bytes = 8192;
  const std::string text = words_of_view(memory_view(results));
  EXPECT_THAT(text, HasSubstr("Huge pages could not be had"));
  EXPECT_THAT(text, HasSubstr("Only 8 KiB of the 32 KiB L1d was usable"));
}

TEST(CoresView, ShowsEachSendersDelay) {
  const std::string text = words_of_view(cores_view(sample_cores_results()));
  EXPECT_THAT(text, HasSubstr("2 senders on a shared line, towards CPU 0"));
  EXPECT_THAT(text, HasSubstr("CPU 1 60000 +/- 500 60.0 20000 40000 3.00x"));
  EXPECT_THAT(text, HasSubstr("fairness 0.900 +/- 0.010"));
  EXPECT_THAT(text, HasSubstr("--all-pairs"));
}

TEST(MemoryStore, PrefersTheUsersResultsToTheShippedOnes) {
  const ScratchFolder folder;
  const TableStore store(folder.path(), UOPSCOPE_SOURCE_DIR "/results", nullptr);
  EXPECT_GE(stored_memory_results(store, "zen3").value().levels.size(), 4U);
  EXPECT_EQ(stored_cores_results(store, "zen3").value().cpus.size(), 2U);
  EXPECT_FALSE(stored_memory_results(store, "no such core"));
  replace_file(store.system_file_to_write("zen3", "memory"), to_json(sample_memory_results()));
  EXPECT_EQ(stored_memory_results(store, "zen3"), sample_memory_results());
}

TEST(MemorySummary, NamesEachLevelAndItsSource) {
  const ScratchFolder folder;
  const TableStore store(folder.path(), "", nullptr);
  const Table table{"zen3"};
  View view;
  add_memory_summary(view, store, std::array{&table, &table});
  EXPECT_TRUE(view.blocks.empty());
  replace_file(store.system_file_to_write("zen3", "memory"), to_json(sample_memory_results()));
  add_memory_summary(view, store, std::array{&table, &table});
  EXPECT_THAT(words_of_view(view),
              testing::EndsWith("in L1 zen3 memory cycles for a dependent load: L1d 4 (32.2 KiB); "
                                "memory 400, unstable measured by timing: Test CPU"));
}

TEST(MemoryCommand, ShowsAFile) {
  const std::string json = to_json(sample_memory_results());
  EXPECT_EQ(run_uopscope({"memory", "--show", "-", "--format", "json"}, json).out, json);
  EXPECT_THAT(run_uopscope({"cores", "--show", "-"}, json),
              refusal_with(ExitStatus::bad_input, "as results of `uopscope cores`"));
  EXPECT_THAT(run_uopscope({"memory", "--show", "zen3", "--save"}),
              refusal_with(ExitStatus::bad_input, "takes no --save"));
}

TEST(MemoryCommand, RefusesSizesThatCannotWork) {
  EXPECT_THAT(run_uopscope({"memory", "--max-size", "256"}),
              refusal_with(ExitStatus::bad_input, "at least 256 KiB"));
  if (!host_is_x86_64) {
    GTEST_SKIP();
  }
  EXPECT_THAT(run_uopscope({"memory", "--max-size", "900T"}),
              refusal_with(ExitStatus::unsupported, "900 TiB does not fit"));
}

TEST(MemoryCommand, MeasuresThisMachine) {
  if (!host_is_x86_64) {
    GTEST_SKIP();
  }
  const ProgramResult result = run_uopscope({"memory", "--max-size", "256K", "--format", "json"});
  ASSERT_EQ(result.exit_status, 0) << result.err;
  const auto json = nlohmann::json::parse(result.out);
  EXPECT_EQ(json["curve"].back()["bytes"], 256 * 1024);
  EXPECT_GT(json["curve"].back()["cycles"], 0);
  EXPECT_EQ(json["crossing"].size(), 3U);
}

TEST(CoresCommand, RefusesCpusThatCannotWork) {
  const std::string first = std::to_string(allowed_cpus().front());
  EXPECT_THAT(run_uopscope({"cores", "--cpus", first}),
              refusal_with(ExitStatus::unsupported, "needs 2 CPUs"));
  EXPECT_THAT(run_uopscope({"cores", "--cpus", first + "," + first}),
              refusal_with(ExitStatus::bad_input, "twice"));
  EXPECT_THAT(run_uopscope({"cores", "--cpus", first + "-99999999999"}),
              refusal_with(ExitStatus::bad_input, "not among those allowed"));
  EXPECT_THAT(run_uopscope({"cores", "--cpus", "3-1"}),
              refusal_with(ExitStatus::bad_input, "0,4-7"));
}

TEST(CoresCommand, MeasuresTwoCpusOfThisMachine) {
  if (!host_is_x86_64 || allowed_cpus().size() < 2) {
    GTEST_SKIP();
  }
  const ProgramResult result =
      run_uopscope({"cores", "--cpus", cpu_list_text(std::span(allowed_cpus()).first(2)),
                    "--repeats", "5", "--format", "json"});
  if (contains(result.err, "too busy")) {
    GTEST_SKIP() << result.err;
  }
  ASSERT_EQ(result.exit_status, 0) << result.err;
  const auto json = nlohmann::json::parse(result.out);
  EXPECT_TRUE(json["latency_ns"][0][0].is_null());
  EXPECT_GT(json["latency_ns"][0][1], 0);
  EXPECT_EQ(json["contention"][1]["senders"].size(), 2U);
}

}  // namespace
}  // namespace uopscope

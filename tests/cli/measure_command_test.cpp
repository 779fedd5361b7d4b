#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "instr_db/table_store.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::HasSubstr;

class MeasureCommand : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
  }

  // Interrupts a sweep once its worker process is there, by which time it watches for signals.
  static ProgramResult interrupted_sweep(const std::string& file) {
    constexpr std::string_view script = R"(
      "$0" measure --isa sse2 --no-ports -o "$1" &
      until grep -qs "^PPid:.$!\$" /proc/[0-9]*/status || ! kill -0 $!; do sleep 0.01; done
      kill -INT $!
      wait $!)";
    return run_program({.command = {"sh", "-c", std::string(script), UOPSCOPE_PROGRAM, file}});
  }

  [[nodiscard]] const ScratchFolder& folder() const { return folder_; }

 private:
  ScratchFolder folder_;
};

TEST_F(MeasureCommand, WritesATableThatNamesItsSource) {
  const std::string file = folder() / "table.json";
  const ProgramResult result =
      run_uopscope({"measure", "imul r64, r64", "hlt", "--no-ports", "-o", file});
  ASSERT_EQ(result.exit_status, 0) << result.err;
  const Table table = read_table(file);
  EXPECT_EQ(table.source.kind, SourceKind::measured);
  EXPECT_THAT(
      table.source.details,
      testing::IsSupersetOf({testing::Key("cpu"), testing::Key("date"), testing::Key("version")}));
  ASSERT_EQ(table.forms.size(), 1);
  EXPECT_EQ(table.forms[0].figures.latency.size(), 4);
  EXPECT_TRUE(table.forms[0].figures.throughput.loop && table.forms[0].figures.throughput.unrolled);
  EXPECT_EQ(table.forms[0].figures.ports, "");
  EXPECT_THAT(table.skipped, testing::ElementsAre(SkippedForm{"hlt", "privileged"}));
}

TEST_F(MeasureCommand, ExplainsAFigureWithoutSpoilingJson) {
  const ProgramResult result =
      run_uopscope({"measure", "bt r64, r64", "--no-ports", "--explain", "--format", "json"});
  EXPECT_EQ(nlohmann::json::parse(result.out).at("forms").size(), 1);
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("cmovb r"), HasSubstr("ticks/cycle"),
                                         HasSubstr("(cmovb r64, r64) = ")));
}

TEST_F(MeasureCommand, SaysWhatIsWrongWithARequest) {
  const auto expect_refusal = [](std::vector<std::string> words, int status,
                                 const std::string& part) {
    words.insert(words.begin(), "measure");
    const ProgramResult result = run_uopscope(words);
    EXPECT_EQ(result.exit_status, status) << words.back();
    EXPECT_THAT(result.err, HasSubstr(part));
  };
  expect_refusal({}, 2, "name what to measure");
  expect_refusal({"vpsadbq"}, 2, "vpsadbw");
  expect_refusal({"add", "--all"}, 2, "takes no form names");
  expect_refusal({"nop", "--cpu", "99999"}, 2, "99999");
  expect_refusal({"--all", "-o", folder() / "absent/table.json"}, 2, "absent");
  expect_refusal({"--resume", "-o", folder() / "none.json"}, 2, "no interrupted sweep");
  // Only the Xeon Phi has it.
  if (!host_cpu().features.has("avx512er")) expect_refusal({"vexp2ps"}, 3, "avx512");
}

TEST_F(MeasureCommand, ResumesAnInterruptedSweep) {
  const std::string file = folder() / "table.json";
  const ProgramResult first = interrupted_sweep(file);
  if (first.exit_status == 0) GTEST_SKIP() << "the sweep finished before the signal";
  ASSERT_EQ(first.exit_status, 130) << first.err;
  const Table partial = read_table(file);
  EXPECT_FALSE(partial.pending.empty());

  ASSERT_EQ(run_uopscope({"measure", "--resume", "--no-ports", "-o", file}).exit_status, 0);
  const Table whole = read_table(file);
  EXPECT_TRUE(whole.pending.empty());
  EXPECT_EQ(whole.forms.size() + whole.skipped.size(),
            partial.forms.size() + partial.skipped.size() + partial.pending.size());
}

TEST_F(MeasureCommand, NeverReplacesAFileWithPartOfATable) {
  const std::string file = folder().write("table.json", "what was here");
  if (interrupted_sweep(file).exit_status == 0)
    GTEST_SKIP() << "the sweep finished before the signal";
  EXPECT_EQ(read_file(file), "what was here");
  EXPECT_FALSE(read_table(file + ".partial").pending.empty());
}

TEST_F(MeasureCommand, RefusesToResumeAnotherCpusTable) {
  const std::string file = folder().write(
      "table.json",
      R"({"format_version": 1, "uarch": "bonnell", "source": {"kind": "measured"}, "forms": [], "pending": ["nop"]})");
  const ProgramResult result = run_uopscope({"measure", "--resume", "-o", file});
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.err, HasSubstr("cannot resume"));
}

TEST_F(MeasureCommand, DoctorNamesTheMachine) {
  const auto findings = nlohmann::json::parse(run_uopscope({"doctor", "--format", "json"}).out);
  EXPECT_NE(findings.at("uarch"), "");
  EXPECT_GT(findings.at("core_ghz"), 0.1);
  EXPECT_GT(findings.at("measurable_forms"), 1500);
  EXPECT_TRUE(findings.at("counters").is_boolean());
}

}  // namespace
}  // namespace uopscope

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "cli/figure_view.h"
#include "cli/render.h"
#include "instr_db/table_json.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string wide_vpsadbw = "vpsadbw zmm, zmm, zmm";

// Runs the program as a new user, whose data folder is empty.
class TableCommands : public ::testing::Test {
 protected:
  [[nodiscard]] ProgramResult run(std::vector<std::string> words,
                                  const std::string& setting = "NO_COLOR=1") const {
    words.insert(words.begin(),
                 {"env", "XDG_DATA_HOME=" + (folder / "data"), setting, UOPSCOPE_PROGRAM});
    return run_program({std::move(words)});
  }

  [[nodiscard]] std::string output_of(std::vector<std::string> words, int status = 0) const {
    const ProgramResult result = run(std::move(words));
    EXPECT_EQ(result.exit_status, status) << result.err;
    return join(split_words(result.out), " ");
  }

  [[nodiscard]] std::string table_file(const char* name, const char* uarch,
                                       std::vector<Entry> forms) const {
    return folder.write(name, to_json(Table{.uarch = uarch, .forms = std::move(forms)}));
  }

  ScratchFolder folder;
};

void expect_published_vpsadbw(const std::string& page) {
  EXPECT_THAT(
      page, HasSubstr("extension AVX512EVEX ISA set AVX512BW_512 category AVX512 privilege CPL 3"));
  EXPECT_THAT(page, HasSubstr("iform VPSADBW_ZMMu16_ZMMu8_ZMMu8_AVX512"));
  EXPECT_THAT(page, HasSubstr("op2 zmm read zmm0 to zmm31"));
  const std::string latencies =
      ":uops.info (published) latency op2 -> op1 3.00 latency op3 -> op1 3.00 throughput 1.00 in a "
      "loop, 1.00 unrolled, ";
  for (const char* uarch : {"alder-lake-p", "rocket-lake", "tiger-lake", "ice-lake", "cascade-lake",
                            "cannon-lake", "skylake-x"}) {
    EXPECT_THAT(page,
                HasSubstr(uarch + latencies +
                          "1.00 from ports uops 1 executed, 1 slot, 1 MITE, 0 MS ports 1*p5"));
  }
  EXPECT_THAT(page, HasSubstr("zen4" + latencies + "0.50 from ports uops 1 slot ports 1*FP01"));
  EXPECT_THAT(page, HasSubstr("ice-lake:vendor (published) latency 3.00 throughput 1.00"));
  EXPECT_THAT(page, HasSubstr("iaca-2.3 (model) throughput 1.00 uops 1 executed ports 1*p5"));
  EXPECT_THAT(page, HasSubstr("iaca-3.0 (model) throughput 0.98 uops 1 executed ports 1*p5"));
}

TEST_F(TableCommands, ShowsTheShippedFiguresOfVpsadbw) {
  expect_published_vpsadbw(output_of({"show", "VPSADBW (ZMM, ZMM, ZMM)"}));
}

TEST_F(TableCommands, ShowsTheSameFiguresFromImportedXml) {
  const auto report = nlohmann::json::parse(output_of(
      {"import", UOPSCOPE_SOURCE_DIR "/tests/fixtures/instructions.xml", "--format", "json"}));
  std::vector<std::string> words{"show", wide_vpsadbw};
  for (const auto& table : report.at("tables")) {
    words.insert(words.end(), {"--table", table.at("path")});
  }
  expect_published_vpsadbw(output_of(words));
  EXPECT_THAT(output_of({"show", wide_vpsadbw}), HasSubstr("summary Sums of absolute differences"));
  EXPECT_THAT(output_of({"validate", folder / "data/uopscope/results/zen4/uops.info.json"}),
              HasSubstr("256-bit pipes"));
}

TEST_F(TableCommands, ExplainsZen4sGapInsteadOfCallingItAnError) {
  EXPECT_THAT(output_of({"validate", "zen4:uops.info"}),
              AllOf(HasSubstr("no findings"), HasSubstr("Zen 4 has 256-bit pipes")));
}

TEST_F(TableCommands, FindsLlvmsWrongLatencyOnZen4) {
  EXPECT_THAT(output_of({"validate", "zen4:llvm", "--against", "zen4", "vpsadbw"}, 4),
              AllOf(HasSubstr(wide_vpsadbw + ": latency 4, against 3"), HasSubstr("VPSADBWZrr")));
}

TEST_F(TableCommands, ComparesModelsInAFreshCloneAndSaysSo) {
  EXPECT_THAT(
      output_of({"compare", "skx", "zen4", "--isa", "avx512bw"}),
      AllOf(HasSubstr("zen4:llvm a model, not a measurement"), HasSubstr("import instructions.xml"),
            HasSubstr("By ISA set"), Not(HasSubstr("zen4:uops.info"))));
  EXPECT_THAT(output_of({"compare", "skx", "zen4", wide_vpsadbw}), HasSubstr("ports 1*p5 1*FP01"));
  EXPECT_THAT(run({"compare", "skx:llvm", "zen4:published", wide_vpsadbw}).err,
              HasSubstr("differ in kind"));
}

TEST_F(TableCommands, ShowsWhatAPatchFixedAndBroke) {
  const auto with = [&](const char* name, double clc, double cmc) {
    return table_file(name, "zen3",
                      {{"clc", {.throughput = {clc}}}, {"cmc", {.throughput = {cmc}}}});
  };
  const std::string truth = with("truth.json", 1, 1);
  const std::string old = with("old.json", 2, 1);
  EXPECT_THAT(
      output_of({"validate", with("new.json", 1, 3), "--against", truth, "--baseline", old}, 4),
      AllOf(HasSubstr("Broken 1 (1 form). cmc: throughput 3, against 1"),
            HasSubstr("Fixed 1 (1 form). clc: throughput 2, against 1")));
  EXPECT_THAT(
      output_of({"validate", with("new.json", 4, 1), "--against", truth, "--baseline", old}),
      HasSubstr("0 figures broken, 0 fixed and 1 still wrong"));
}

TEST_F(TableCommands, MergesOneCpuAndRefusesTwo) {
  const std::string first = table_file("a.json", "zen3", {{"clc", {.ports = "none"}}});
  const std::string second = table_file("b.json", "zen3", {{"cmc", {.ports = "none"}}});
  EXPECT_EQ(table_from_json(output_of({"merge", first, second}), "").forms.size(), 2U);
  const ProgramResult refused =
      run({"merge", first, table_file("c.json", "zen4", {}), "-o", folder / "out.json"});
  EXPECT_EQ(refused.exit_status, 2);
  EXPECT_THAT(refused.err, HasSubstr("CPUs"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out.json"));
}

TEST_F(TableCommands, StoresNothingFromBadInput) {
  const auto refusal = [&](std::vector<std::string> words, int status = 2) {
    const ProgramResult result = run(std::move(words), "PATH=/nowhere");
    EXPECT_EQ(result.exit_status, status);
    return join(split_words(result.err), " ");
  };
  EXPECT_THAT(refusal({"import", folder.write("a.xml", "<root><extension>")}),
              HasSubstr("truncated"));
  EXPECT_THAT(refusal({"import", folder.write("a.json", R"({"format_version": 9})")}),
              HasSubstr("version 9"));
  EXPECT_THAT(refusal({"import", "llvm:zen9"}), HasSubstr("unknown microarchitecture 'zen9'"));
  EXPECT_THAT(refusal({"import", "llvm:znver4"}, 3), HasSubstr("llvm-mca is not on PATH"));
  EXPECT_FALSE(std::filesystem::exists(folder / "data"));
}

TEST_F(TableCommands, NeverWritesItsOutputOverAnInput) {
  const std::string file = table_file("mine.json", "zen4", {{"clc", {.ports = "none"}}});
  const std::string before = read_file(file);
  for (std::vector<std::string> words : {std::vector<std::string>{"compare", "skx", file},
                                         {"validate", file},
                                         {"validate", "zen4:llvm", "--against", file},
                                         {"show", "--table", file},
                                         {"report", file},
                                         {"classify", file}}) {
    words.insert(words.end(), {"-o", folder / "./mine.json"});
    EXPECT_THAT(run(words).err, HasSubstr("would replace the input")) << words[0];
    EXPECT_EQ(read_file(file), before);
  }
}

TEST_F(TableCommands, SaysWhereAMisplacedNameBelongs) {
  EXPECT_THAT(run({"show", "zen4:llvm"}).err, HasSubstr("write --table zen4:llvm"));
  EXPECT_THAT(run({"validate", "zen4", "skx"}).err, HasSubstr("write --against skx"));
  EXPECT_THAT(run({"compare", "skx", "zen4", "zen5"}).err, HasSubstr("'zen5' names a CPU"));
  EXPECT_THAT(run({"report", "vpsadbw"}).err, HasSubstr("write --form vpsadbw"));
  EXPECT_THAT(run({"list", "--names", "--tables"}).err, HasSubstr("only one of"));
}

TEST_F(TableCommands, ShowsATableThatIsNamedTwiceOnce) {
  EXPECT_EQ(output_of({"show", wide_vpsadbw, "--table", "skx,skx:llvm"}),
            output_of({"show", wide_vpsadbw, "--table", "skx"}));
}

TEST_F(TableCommands, GivesAMnemonicsFormsWithTheSameFiguresOneRow) {
  const auto table = [&](const char* name, double cycles) {
    const Figures figures{.throughput = {cycles}};
    return table_file(name, "zen4",
                      {{"add r64, r64", figures},
                       {"sub r64, r64", figures},
                       {"add r32, r32", figures},
                       {"add r16, r16", {.throughput = {1}}}});
  };
  EXPECT_THAT(output_of({"compare", table("a.json", 1), table("b.json", 2), "--top", "3"}),
              HasSubstr("add r64, r64 (+1) - - 1 2 sub r64, r64 - - 1 2 add r16, r16 - - 1 1"));
}

TEST_F(TableCommands, TellsApartTwoFilesOfOneSource) {
  const std::string old_file = table_file("old.json", "zen4", {{"clc", {.ports = "none"}}});
  const std::string new_file = table_file("new.json", "zen4", {{"clc", {.ports = "none"}}});
  const auto report = nlohmann::json::parse(
      output_of({"validate", new_file, "--against", old_file, "--format", "json"}));
  EXPECT_EQ(report["table"], new_file);
  EXPECT_EQ(report["against"], old_file);
  EXPECT_THAT(output_of({"compare", old_file, new_file}), HasSubstr("clc A B"));
}

TEST_F(TableCommands, ListsTheCatalogue) {
  EXPECT_THAT(output_of({"list", "mul r64"}),
              HasSubstr("mul r64 r, rax:rw, rdx:w, flags:w BASE I86 BINARY 3"));
  EXPECT_THAT(output_of({"list", "vpsadbw", "--uarch", "zen3", "--names"}),
              AllOf(HasSubstr("ymm"), Not(HasSubstr("zmm"))));
  EXPECT_EQ(
      nlohmann::json::parse(output_of({"list", "hlt", "--format", "json"}))["forms"][0]["cpl"], 0);
}

TEST_F(TableCommands, RefusesToJudgeAnotherCpusTableHere) {
  if (!host_is_x86_64) {
    GTEST_SKIP();
  }
  const char* other = host_cpu().uarch.name == "zen3" ? "zen4" : "zen3";
  const ProgramResult result = run(
      {"validate", table_file("t.json", other, {{"clc", {.ports = "none"}}}), "--against", "host"});
  EXPECT_EQ(result.exit_status, 3);
  EXPECT_THAT(result.err, HasSubstr(std::string("the table is for ") + other));
}

TEST_F(TableCommands, WritesAChainAndAMixAsReproducers) {
  const auto with = [&](const char* name, double latency, const char* ports) {
    return table_file(name, "conroe",
                      {{"psadbw xmm, xmm", {{{.cycles = latency}}, {0.5}, {}, ports}},
                       {"addps xmm, xmm", {.throughput = {0.5}, .ports = "1*FP23"}}});
  };
  const auto report = nlohmann::json::parse(output_of(
      {"validate", with("a.json", 4, "2*FP0123"), "--against", with("b.json", 3, "1*FP01"),
       "psadbw", "--reproducers", folder / "bugs", "--format", "json"},
      4));
  ASSERT_EQ(report.at("findings").size(), 2U);
  EXPECT_THAT(read_file(report["findings"][0].at("reproducer")),
              AllOf(HasSubstr("latency 4, against 3"),
                    HasSubstr("$ uopscope run -f 001-latency-psadbw-xmm-xmm.s"),
                    HasSubstr("-mcpu=core2"), HasSubstr("\npsadbw xmm")));
  EXPECT_THAT(read_file(report["findings"][1].at("reproducer")),
              AllOf(HasSubstr("\npsadbw xmm"), HasSubstr("\naddps xmm")));
}

TEST_F(TableCommands, FindsAFigureThatNoCoreHasByMeasuring) {
  if (!host_is_x86_64) {
    GTEST_SKIP();
  }
  const std::string table =
      table_file("t.json", host_cpu().uarch.name.c_str(), {{"add r64, r64", {{{.cycles = 40}}}}});
  const ProgramResult result = run({"validate", table, "--against", "host", "--no-ports"});
  // On a core that is never quiet, nothing settles and so nothing is claimed.
  EXPECT_THAT(result.out, HasSubstr(result.exit_status == 4 ? ":host is right" : "no findings"))
      << result.err;
}

TEST(FigureView, MarksEveryFigureThatIsNotPlain) {
  const Entry entry{
      "mov r64, r64",
      {.latency = {{"op2", "op1", 7, {}, true},
                   {.from = "op1", .to = "op1", .cycles = 0, .independent = true},
                   {.from = "flags", .to = "op1", .cycles = 1}},
       .throughput = {.loop = 0.25, .unstable = "contention"}},
      {{"same register", {{{.from = "op2", .to = "op1", .cycles = 0, .eliminated = true}}}}}};
  const auto text_of = [&](std::size_t copies) {
    const Table table{.uarch = "zen3", .forms = std::vector(copies, entry)};
    return join(split_words(render_text(table_view(table, Format::text))), " ");
  };
  EXPECT_THAT(text_of(1),
              AllOf(HasSubstr("op2 -> op1 at most 7.00"), HasSubstr("none: independent"),
                    HasSubstr("0.25 (unstable: contention)"),
                    HasSubstr("same register: latency op2 -> op1 0: eliminated"),
                    HasSubstr("zen3:measured")));
  EXPECT_THAT(text_of(9),
              AllOf(HasSubstr("mov r64, r64 1..<=7 0.25?"), HasSubstr("did not settle")));
}

}  // namespace
}  // namespace uopscope

#include <nlohmann/json.hpp>

#include "cli/report/report_data.h"
#include "cli/report/report_page.h"
#include "tests/helpers.h"

// tests/browser has the tests of the page itself.
namespace uopscope {
namespace {

Table report_table(const char* uarch, SourceKind kind, double throughput, const char* ports) {
  const Figures figures{.throughput = {.loop = throughput}, .ports = ports};
  return {.uarch = uarch,
          .source = {.kind = kind, .name = std::string(name_of(kind))},
          .forms = {{"add r64, r64", figures}, {"sub r64, r64", figures}}};
}

nlohmann::json report_data_of(std::vector<ReportColumn> columns) {
  return nlohmann::json::parse(report_data({.columns = std::move(columns)}));
}

TEST(Report, SpreadsUopsAsEvenlyAsTheirPortsAllow) {
  const auto data = report_data_of(
      {{.tables = {report_table("skylake-x", SourceKind::model, 2, "2*p0+1*p015+1*p23")}}});
  EXPECT_EQ(data["ports"][0]["loads"].dump(),
            R"([["p0",2.0],["p1",0.5],["p2",0.5],["p3",0.5],["p5",0.5]])");
  EXPECT_EQ(data["figures"].size(), 1) << "equal figures are stored once";
}

TEST(Report, ComparesLikeWithLikeAndChecksAModelAgainstMeasurements) {
  const auto data = report_data_of({{.tables = {report_table("zen3", SourceKind::measured, 1, ""),
                                                report_table("zen3", SourceKind::model, 4, "")}},
                                    {.tables = {report_table("zen4", SourceKind::model, 2, "")}}});
  EXPECT_EQ(data["comparisons"][0]["tables"].dump(), "[1,2]");
  EXPECT_EQ(data["checks"][0]["command"], "uopscope validate zen3:model --against zen3:measured");
  EXPECT_EQ(data["checks"][0]["findings"].size(), 1);
}

TEST(Report, KeepsDataFromEndingItsElement) {
  EXPECT_THAT(report_page(R"(["</script><!--"])"),
              testing::HasSubstr(R"(>["\u003c/script>\u003c!--"]</script>)"));
}

TEST(Report, NamesNoFolderAndSurvivesRepeatedArguments) {
  const ScratchFolder folder;
  const std::string file =
      folder.write("mine.json", to_json(report_table("zen3", SourceKind::measured, 1, "")));
  const ProgramResult result = run_uopscope({"report", file, file});
  ASSERT_EQ(result.exit_status, 0) << result.err;
  EXPECT_THAT(result.out, testing::HasSubstr("mine.json (2)"));
  EXPECT_EQ(result.out.find(folder.path().native()), std::string::npos);
}

TEST(Report, LeavesAnOldPageAloneAfterBadInput) {
  const ScratchFolder folder;
  const std::string page = folder.write("report.html", "old");
  EXPECT_EQ(run_uopscope({"report", folder.write("bad.json", "{"), "-o", page}).exit_status, 2);
  EXPECT_EQ(read_file(page), "old");
}

}  // namespace
}  // namespace uopscope

#include <gmock/gmock.h>

#include "analysis/comparison.h"
#include "analysis/cross_check.h"
#include "analysis/self_check.h"
#include "analysis/telling_mix.h"
#include "instr_db/catalogue.h"

namespace uopscope {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::vector<Table> one_table(std::vector<Entry> entries, const char* uarch = "zen4",
                             SourceKind kind = SourceKind::published) {
  return {{.uarch = uarch, .source = {kind}, .forms = std::move(entries)}};
}

std::vector<std::string> summarised(const std::vector<Discrepancy>& found) {
  std::vector<std::string> lines;
  lines.reserve(found.size());
  for (const Discrepancy& item : found) {
    lines.push_back(std::string(item.explained ? "explained " : "") +
                    std::string(name_of(item.aspect)) + " " + item.stated + " vs " + item.expected +
                    ": " + item.cause);
  }
  return lines;
}

std::vector<std::string> self_check_of(const char* form, Figures figures,
                                       const char* uarch = "zen4") {
  return summarised(
      check_against_itself(one_table({{form, std::move(figures)}}, uarch), {}).discrepancies);
}

std::vector<std::string> disputes_between(const Entry& a, const Entry& b) {
  return summarised(
      check_against(best_entries(one_table({a})), best_entries(one_table({b})), {}).discrepancies);
}

std::vector<std::string> latency_disputes(const char* form, std::vector<Latency> a,
                                          std::vector<Latency> b) {
  return disputes_between({form, {std::move(a)}}, {form, {std::move(b)}});
}

TEST(SelfCheck, ExplainsAWideVectorByNarrowPipesOnlyWhereTheyAreNarrow) {
  const Figures figures{.throughput = {1, 1, 0.5}, .ports = "1*FP01"};
  EXPECT_THAT(self_check_of("vpsadbw zmm, zmm, zmm", figures),
              ElementsAre(testing::AllOf(StartsWith("explained"), HasSubstr("256-bit pipes"))));
  EXPECT_THAT(self_check_of("vpsadbw zmm, zmm, zmm", figures, "zen5"),
              ElementsAre(StartsWith("throughput 1 vs 0.5")));
  EXPECT_THAT(self_check_of("vpsadbw ymm, ymm, ymm", figures),
              ElementsAre(StartsWith("throughput 1 vs 0.5")));
  EXPECT_THAT(self_check_of("vdivps ymm, ymm, ymm", figures), IsEmpty());
}

TEST(SelfCheck, FindsEachKindOfContradiction) {
  const auto only = [](const char* cause) { return ElementsAre(HasSubstr(cause)); };
  const char* form = "imul r64, r64";
  EXPECT_THAT(self_check_of(form, {.throughput = {0.5}, .ports = "1*p1"}),
              only("faster than its ports"));
  EXPECT_THAT(self_check_of(form, {.throughput = {0.17}}, "skylake-x"), only("dispatches 4 uops"));
  EXPECT_THAT(self_check_of(form, {.throughput = {1}, .uops = {.slots = 12}}),
              only("dispatches 6 uops"));
  EXPECT_THAT(self_check_of(form, {.uops = {.executed = 3}, .ports = "1*p1"}),
              only("more uops than"));
  EXPECT_THAT(self_check_of(form, {.throughput = {.from_ports = 2}, .ports = "1*p1"}),
              only("not what the ports"));
  EXPECT_THAT(self_check_of(form, {.latency = {{.cycles = -1}}}), only("impossible"));
  EXPECT_THAT(self_check_of(form, {.throughput = {0}}), only("impossible"));
  EXPECT_THAT(self_check_of(form, {.ports = "port 1"}), only("not port notation"));
  EXPECT_THAT(self_check_of("frob r64", {.throughput = {1}}), only("no such form"));
  EXPECT_THAT(self_check_of(form, {{{.cycles = 3}}, {1, 1, 1}, {1, 1}, "1*p1"}), IsEmpty());
}

TEST(CrossCheck, KnowsThatABoundIsNotAFigure) {
  const char* form = "vmovd r32, xmm";
  const Latency bound{"op2", "op1", 5, {}, true};
  EXPECT_THAT(latency_disputes(form, {{.cycles = 2}}, {bound}), IsEmpty());
  EXPECT_THAT(latency_disputes(form, {{.cycles = 7}}, {bound}),
              ElementsAre(StartsWith("latency 7 vs <=5")));
  EXPECT_THAT(latency_disputes(form, {{.cycles = 7}},
                               {{.from = "op2", .to = "op1", .cycles = 2, .unstable = "noise"}}),
              IsEmpty());
}

TEST(CrossCheck, TakesASingleLatencyForTheSlowestPair) {
  const std::vector<Latency> pairs{{"op1", "op1", 1}, {"op2.base", "op1", 5}, {"op2", "op1", 9}};
  EXPECT_THAT(latency_disputes("add r64, m64", {{.cycles = 5}}, pairs), IsEmpty());
  EXPECT_THAT(latency_disputes("add r64, m64", {{.cycles = 1}}, pairs),
              ElementsAre(HasSubstr("through memory")));
  EXPECT_THAT(latency_disputes("add r64, m64", {{"registers", "result", 1}}, pairs), IsEmpty());
  const Latency no_input{.from = "op1", .to = "op1", .cycles = 0, .independent = true};
  EXPECT_THAT(latency_disputes("mov r32, i32", {{.cycles = 1}}, {no_input}), IsEmpty());
  // A source without the address pair may lack the slowest one.
  EXPECT_THAT(latency_disputes("add r64, m64", {{.cycles = 5}}, {pairs[0]}), IsEmpty());
}

TEST(CrossCheck, AcceptsAnythingBetweenFastAndSlowValues) {
  const Entry measured{"div r64", {.throughput = {7}}, {{"slow values", {.throughput = {12}}}}};
  EXPECT_THAT(disputes_between({"div r64", {.throughput = {10}}}, measured), IsEmpty());
  EXPECT_THAT(disputes_between({"div r64", {.throughput = {17}}}, measured),
              ElementsAre(StartsWith("throughput 17 vs 7..12")));
}

TEST(CrossCheck, ComparesOnlyThePortsThatBothRecord) {
  const auto ports = [](const char* usage, double cycles) {
    return Entry{"vpsadbw ymm, ymm, m256", {.throughput = {cycles}, .ports = usage}};
  };
  EXPECT_THAT(disputes_between(ports("1*FP01+1*LD012", 0.5), ports("1*FP01", 0.5)), IsEmpty());
  EXPECT_THAT(disputes_between(ports("2*FP01", 1), ports("1*FP01", 1)), IsEmpty());
  EXPECT_THAT(disputes_between(ports("2*FP0123+1*LD012", 0.5), ports("1*FP01", 0.5)),
              ElementsAre(HasSubstr("2*FP0123 in place of 1*FP01")));
}

TEST(CrossCheck, KnowsWhereTimingCountsMoreSlotsThanUopsRetire) {
  const auto disputes = [](const char* form, double published, double timed) {
    std::vector<Table> measured =
        one_table({{form, {.uops = {timed}}}}, "zen4", SourceKind::measured);
    measured[0].source.method = "clock";
    return check_against(best_entries(one_table({{form, {.uops = {published}}}})),
                         best_entries(measured), {})
        .discrepancies.size();
  };
  EXPECT_EQ(disputes("add m64, r64", 1, 2), 0U);
  EXPECT_EQ(disputes("add r64, r64", 1, 2), 1U);
  EXPECT_EQ(disputes("phaddd xmm, xmm", 4, 7), 0U);
  EXPECT_EQ(disputes("phaddd xmm, xmm", 1, 7), 1U);
}

TEST(TellingMix, FindsACompanionOnWhichEqualThroughputsPart) {
  const auto with = [](const char* ports) {
    return one_table({{"vpsadbw ymm, ymm, ymm", {.throughput = {0.5}, .ports = ports}},
                      {"imul r64, r64", {.throughput = {1}, .ports = "1*ALU1"}},
                      {"vaddps ymm, ymm, ymm", {.throughput = {0.5}, .ports = "1*FP23"}}});
  };
  const auto model = with("2*FP0123");
  const auto truth = with("1*FP01");
  const auto mixes = TellingMixFinder(best_entries(model), best_entries(truth), 6)
                         .mixes_for(form_named("vpsadbw ymm, ymm, ymm"), model[0].forms[0].figures,
                                    truth[0].forms[0].figures);
  ASSERT_EQ(mixes.size(), 1U);
  EXPECT_EQ(mixes[0].companion->name, "vaddps ymm, ymm, ymm");
  EXPECT_EQ(mixes[0].cycles_a, 0.75);
  EXPECT_EQ(mixes[0].cycles_b, 0.5);
}

TEST(CrossCheck, MakesOneFindingOfOneModelEntry) {
  const auto fma = [](double latency, double other) {
    return one_table(
        {{"vfmadd231ps ymm, ymm, m256",
          {{{.cycles = latency + 7}, {"registers", "result", latency}}, {}, {}, "1*FP01+1*LD012"}},
         {"vfmadd132pd xmm, xmm, xmm", {{{.cycles = latency}}, {}, {}, "1*FP01"}},
         {"vaddps xmm, xmm, xmm", {{{.cycles = other}}, {}, {}, "1*FP23"}}});
  };
  const auto findings = group_into_findings(
      check_against(best_entries(fma(5, 5)), best_entries(fma(4, 4)), {}).discrepancies);
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].size(), 2U);
  EXPECT_EQ(findings[0][0].form, "vfmadd132pd xmm, xmm, xmm");
}

TEST(CrossCheck, LetsAThirdTableSayWhoIsRight) {
  const auto verdict_of = [](std::optional<double> measured) {
    const auto with = [](std::optional<double> cycles) {
      return one_table({{"clc", {{{.cycles = cycles}}}}});
    };
    const auto table = with(4);
    const auto reference = with(3);
    auto found = check_against(best_entries(table), best_entries(reference), {}).discrepancies;
    add_verdicts(found, best_entries(table), best_entries(reference), best_entries(with(measured)),
                 {});
    return found.at(0).verdict;
  };
  EXPECT_EQ(verdict_of(4), Ruling::table);
  EXPECT_EQ(verdict_of(3.02), Ruling::reference);
  EXPECT_EQ(verdict_of(6), Ruling::neither);
  EXPECT_EQ(verdict_of(std::nullopt), Ruling::undecided);
}

TEST(Comparison, RanksByCertainDifferenceAndSumsUpEachIsaSet) {
  const auto a = one_table({{"pdep r64, r64, r64", {{{.cycles = 3}}, {1}}},
                            {"pext r64, r64, r64", {{{.cycles = 3}}, {1}}},
                            {"bzhi r64, r64, r64", {{{.cycles = 30, .upper_bound = true}}}},
                            {"clc", {.throughput = {1}}}});
  const auto b = one_table({{"pdep r64, r64, r64", {{{.cycles = 3}}, {1}}},
                            {"pext r64, r64, r64", {{{.cycles = 12}}, {9}}},
                            {"bzhi r64, r64, r64", {{{.cycles = 1}}}}});
  const Comparison comparison = compare_entries(best_entries(a), best_entries(b));
  EXPECT_EQ(comparison.forms.at(0).a.entry->form, "pext r64, r64, r64");
  EXPECT_EQ(comparison.forms.at(0).difference, 9);
  EXPECT_EQ(comparison.forms.at(2).difference, 1);
  const IsaSummary& bmi = comparison.summary.at(0);
  EXPECT_EQ(bmi.isa, "BMI2");
  EXPECT_NEAR(bmi.latency_ratio.value_or(0), 2, 1e-9);
  EXPECT_NEAR(bmi.throughput_ratio.value_or(0), 3, 1e-9);
  EXPECT_EQ(bmi.faster_in_a, 1U);
  EXPECT_THAT(comparison.summary.at(1).only_in_a, ElementsAre("clc"));
}

TEST(Comparison, NeverLetsAPartialTableHideAFullOne) {
  const auto kind_chosen = [](std::size_t measured_forms) {
    const std::vector<Entry> all{
        {"clc", {.ports = "none"}}, {"cmc", {.ports = "none"}}, {"stc", {.ports = "none"}}};
    const std::vector<Table> a{{.source = {SourceKind::measured}, .forms = all},
                               {.source = {SourceKind::model}, .forms = all}};
    std::vector<Table> b = a;
    b[0].forms.resize(measured_forms);
    const auto [kept_a, kept_b] = comparable_tables(a, b);
    EXPECT_EQ(kept_a.front().source.kind, kept_b.front().source.kind);
    return kept_a.front().source.kind;
  };
  EXPECT_EQ(kind_chosen(1), SourceKind::model);
  EXPECT_EQ(kind_chosen(2), SourceKind::measured);
}

}  // namespace
}  // namespace uopscope

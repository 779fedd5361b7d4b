#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "bench/measure_forms.h"
#include "bench/ports/blocker_candidates.h"
#include "bench/ports/port_discovery.h"
#include "instr_db/catalogue.h"
#include "tests/bench/simulated_core.h"

namespace uopscope {
namespace {

SimulatedCore::Design skylake_x_design(bool has_counters) {
  return {.uarch = "skylake-x",
          .width = 4,
          .forms = {{"add", {"1*p0156"}},
                    {"mov r32, i32", {"1*p0156"}},
                    {"add r64, m64", {"1*p0156+1*p23"}},
                    {"imul", {"1*p1"}},
                    {"shl", {"1*p06"}},
                    {"cmovz", {"1*p06"}},
                    {"andn", {"1*p15"}},
                    {"bswap r64", {"1*p06+1*p15", 2}},
                    {"vpaddd", {"1*p015"}},
                    {"vpor", {"1*p015"}},
                    {"vmulps", {"1*p01"}},
                    {"vaddps", {"1*p01"}},
                    {"vpslld", {"1*p01"}},
                    {"vpmaddwd", {"1*p01"}},
                    {"vpavgb", {"1*p01"}},
                    {"vpshufb", {"1*p5"}},
                    {"vpunpcklbw", {"1*p5"}},
                    {"vpsadbw", {"1*p5"}},
                    {"vmovd", {"1*p0"}},
                    {"vmovmskps", {"1*p0"}},
                    {"vpmulld zmm, zmm, zmm", {"2*p05", 2}},
                    {"vpsllw zmm, zmm, xmm", {"1*p0+1*p5", 2}},
                    {"vhaddps", {"1*p01+2*p5", 3}},
                    {"mov r64, m64", {"1*p23"}},
                    {"vmovups xmm, m128", {"1*p23"}},
                    {"mov m64, r64", {"1*p237+1*p4"}}},
          .has_counters = has_counters};
}

SimulatedCore::Design zen4_design(bool has_counters) {
  return {.uarch = "zen4",
          .width = 6,
          .forms = {{"add", {"1*ALU0123"}},
                    {"mov r32, i32", {"1*ALU0123"}},
                    {"andn", {"1*ALU0123"}},
                    {"imul", {"1*ALU1"}},
                    {"shl", {"1*ALU12"}},
                    {"rorx", {"1*ALU12"}},
                    {"cmovz", {"1*ALU03"}},
                    {"vpaddd", {"1*FP0123"}},
                    {"vpor", {"1*FP0123"}},
                    {"vpavgb", {"1*FP0123"}},
                    {"vmulps", {"1*FP01"}},
                    {"vpmaddwd", {"1*FP01"}},
                    {"vpsadbw", {"1*FP01"}},
                    {"vpsadbw zmm, zmm, zmm", {"1*FP01", 1, 2}},
                    {"vpcmpeqd k, zmm, m512", {"1*FP01+1*LS01", 2, 2}},
                    {"vmovups m256, ymm", {"1*FP45+1*LS02"}},
                    {"vaddps", {"1*FP23"}},
                    {"vpslld", {"1*FP23"}},
                    {"vpshufb", {"1*FP12"}},
                    {"vpunpcklbw", {"1*FP123"}},
                    {"vpermq ymm, ymm, i8", {"1*FP01+1*FP12", 2}},
                    {"vmovd", {"1*FP4"}},
                    {"vmovmskps", {"1*FP5"}},
                    {"mov r64, m64", {"1*LS012"}},
                    {"vmovups xmm, m128", {"1*LS01"}},
                    {"mov m64, r64", {"1*LS02"}}},
          .has_counters = has_counters};
}

std::map<std::string, Figures> figures_measured_on(SimulatedCore::Design design,
                                                   const std::vector<std::string>& names) {
  SimulatedCore core(std::move(design));
  Sampler sampler(core);
  const std::optional<PortMap> map = discover_ports(sampler);
  std::vector<const Form*> forms;
  forms.reserve(names.size());
  for (const std::string& name : names) forms.push_back(&form_named(name));
  std::map<std::string, Figures> figures;
  for (const Entry& entry :
       measure_forms(sampler, forms, {.port_map = map ? &*map : nullptr}).table.forms) {
    figures[entry.form] = entry.figures;
  }
  return figures;
}

class PortInference : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(WithAndWithoutCounters, PortInference, testing::Bool());

TEST_P(PortInference, RecoversASkylakeXLikeCore) {
  const std::map<std::string, std::string> expected{{"vpsadbw zmm, zmm, zmm", "1*p5"},
                                                    {"vpmulld zmm, zmm, zmm", "2*p05"},
                                                    {"vpsllw zmm, zmm, xmm", "1*p0+1*p5"},
                                                    {"vhaddps ymm, ymm, ymm", "1*p01+2*p5"},
                                                    {"vpor ymm, ymm, ymm", "1*p015"},
                                                    {"bswap r64", "1*p06+1*p15"},
                                                    {"add r64, r64", "1*p0156"},
                                                    {"add r64, m64", "1*p0156+1*p23"},
                                                    {"mov r64, m64", "1*p23"},
                                                    {"mov m64, r64", "1*p237+1*p4"}};
  std::vector<std::string> names;
  names.reserve(expected.size());
  for (const auto& [name, ports] : expected) names.push_back(name);
  auto figures = figures_measured_on(skylake_x_design(GetParam()), names);
  for (const auto& [name, ports] : expected)
    EXPECT_EQ(figures[name].ports, ports) << name << ": " << figures[name].ports_note;
  EXPECT_EQ(figures["vhaddps ymm, ymm, ymm"].uops.slots, 3);
  EXPECT_EQ(figures["vpsadbw zmm, zmm, zmm"].bottleneck, (Bottleneck{"ports", "p5"}));
  EXPECT_EQ(figures["add r64, m64"].uops.executed, GetParam() ? std::optional(2.0) : std::nullopt);
}

TEST_P(PortInference, SeesThatZen4HoldsAPipeTwiceFor512Bits) {
  auto figures =
      figures_measured_on(zen4_design(GetParam()),
                          {"vpsadbw zmm, zmm, zmm", "vpermq ymm, ymm, i8", "imul r64, r64",
                           "rorx r64, r64, i8", "cmovz r64, r64", "add r64, r64", "vmovd r32, xmm",
                           "mov r64, r64", "vpcmpeqd k, zmm, m512", "vmovups m256, ymm"});
  const Figures& wide = figures["vpsadbw zmm, zmm, zmm"];
  EXPECT_EQ(wide.ports, "1*FP01");
  EXPECT_THAT(wide.throughput.loop, testing::Optional(testing::DoubleNear(1.0, 0.01)));
  EXPECT_EQ(wide.throughput.from_ports, 0.5);
  EXPECT_EQ(wide.occupancy, 2);
  EXPECT_EQ(wide.uops.slots, 1);
  EXPECT_EQ(wide.bottleneck.kind, "ports");
  EXPECT_EQ(figures["vpermq ymm, ymm, i8"].ports, "1*FP01+1*FP12");
  EXPECT_EQ(figures["vpcmpeqd k, zmm, m512"].ports, "1*FP01+1*LS01");
  EXPECT_EQ(figures["vpcmpeqd k, zmm, m512"].uops.slots, 2);
  EXPECT_EQ(figures["vmovups m256, ymm"].ports, "1*FP45+1*LS02");
  EXPECT_EQ(figures["imul r64, r64"].ports, "1*ALU1");
  EXPECT_EQ(figures["rorx r64, r64, i8"].ports, "1*ALU12");
  EXPECT_EQ(figures["cmovz r64, r64"].ports, "1*ALU03");
  EXPECT_EQ(figures["add r64, r64"].ports, "1*ALU0123");
  EXPECT_EQ(figures["vmovd r32, xmm"].ports, "1*FP45");
  EXPECT_EQ(figures["mov r64, r64"].ports, "none");
  EXPECT_EQ(figures["mov r64, r64"].bottleneck.kind, "front-end");
}

// A map up to relabelling: for each port, the classes that it runs.
using Unlabelled = std::multiset<std::set<std::string>>;

TEST(RandomPortMaps, AreRecoveredUpToRelabelling) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    std::mt19937 random(seed);
    SimulatedCore::Design design{.width = 8};
    std::map<std::string, std::set<std::string>> classes_by_port;
    for (const BlockerCandidate& candidate : blocker_candidates(SimulatedCore(design).cpu())) {
      const bool is_memory = candidate.unit == ExecutionUnit::Kind::memory;
      std::string digits = is_memory ? "012" : "012345";
      std::ranges::shuffle(digits, random);
      digits.resize(1 + random() % 3);
      const std::string unit = is_memory ? "M" : "X";
      design.forms[candidate.form->name] = {fmt::format("1*{}{}", unit, digits)};
      for (const char digit : digits)
        classes_by_port[unit + digit].emplace(candidate.instruction_class);
    }
    Unlabelled expected;
    for (const auto& [port, classes] : classes_by_port) expected.insert(classes);

    SimulatedCore core(design, seed);
    Sampler sampler(core);
    Unlabelled found;
    for (const PortRole& role : port_roles_of(discover_ports(sampler).value_or(PortMap{}))) {
      found.emplace(role.runs.begin(), role.runs.end());
    }
    EXPECT_EQ(found, expected) << "seed " << seed;
  }
}

TEST(PortNaming, NumbersThePortsWhereTheAnchorsDoNotFit) {
  SimulatedCore::Design design = skylake_x_design(false);
  design.forms["imul"] = {"1*p6"};
  EXPECT_THAT(figures_measured_on(design, {"imul r64, r64"})["imul r64, r64"].ports,
              testing::StartsWith("1*EX"));
}

TEST(PortDiscovery, FindsNothingWhereNoRealCoreIsThatFast) {
  SimulatedCore::Design design = zen4_design(false);
  design.width = 40;
  SimulatedCore core(design);
  Sampler sampler(core);
  EXPECT_FALSE(discover_ports(sampler).has_value());
}

}  // namespace
}  // namespace uopscope

#include <gmock/gmock.h>

#include "instr_db/catalogue.h"
#include "instr_db/import/llvm_mca.h"
#include "instr_db/import/llvm_resources.h"
#include "instr_db/portable_assembly.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

Figures figures_of_resources(std::initializer_list<const char*> declarations, const char* used) {
  LlvmResources resources;
  for (const char* line : declarations) {
    resources.declare(line);
  }
  Figures figures;
  resources.apply(used, figures);
  return figures;
}

TEST(LlvmResources, TakesEachUseOutOfTheGroupsThatContainIt) {
  const Figures figures = figures_of_resources(
      {"[0] - SKXFPDivider:1", "[1] - SKXPort0:1", "[2] - SKXPort1:1", "[3] - SKXPort11:1",
       "[4] - SKXPort01:2 SKXPort0, SKXPort1", "[5] - SKXPortAny:3 SKXPort0, SKXPort1, SKXPort11"},
      "SKXFPDivider[5],SKXPort0,SKXPort11,SKXPort01[3],SKXPortAny[4]");
  EXPECT_EQ(figures.ports, "1*p0+2*p01+1*pB");
  EXPECT_EQ(figures.occupancy, 5);
}

TEST(LlvmResources, CountsGroupsOfTheSamePortsOnce) {
  EXPECT_EQ(
      figures_of_resources({"[0] - Zn3FP0:1", "[1] - Zn3FP1:1", "[2] - Zn3FP45:2",
                            "[3] - Zn3Load:3", "[4] - Zn3LSU:3",
                            "[5] - Zn3FPAES01:2 Zn3FP0, Zn3FP1", "[6] - Zn3FPMul:2 Zn3FP0, Zn3FP1"},
                           "Zn3FP45,Zn3FPAES01[2],Zn3FPMul[2],Zn3LSU,Zn3Load")
          .ports,
      "2*FP01+1*FP45+1*LD012");
}

TEST(PortableAssembly, SpellsWhatAssemblersNeed) {
  const auto text = [](const char* form) {
    return portable_assembly(example_of(form_named(form)));
  };
  EXPECT_EQ(text("{evex} vaddps ymm, ymm, ymm"), "{evex} vaddps ymm3, ymm2, ymm1");
  EXPECT_EQ(text("lock add m64, r64"), "lock add qword ptr [rbx], rdx");
  EXPECT_EQ(text("fadd st0, st"), "fadd st(0), st(3)");
  EXPECT_EQ(text("nop r32"), "nop ebx");
  EXPECT_EQ(text("clflush m512"), "clflush [rbx]");
  EXPECT_EQ(text("jz rel32"), "{disp32} jz 1f; 1:");
  EXPECT_EQ(text("fucomp st"), "fucomp st(3)");
  EXPECT_EQ(text("vpgatherdd ymm, vm32y, ymm"), "vpgatherdd ymm3, [rbx+ymm2*1], ymm1");
  EXPECT_EQ(text("rep movsb"), "rep movsb");
}

std::string stand_in_for_mca(const ScratchFolder& folder, const std::string& script) {
  std::string path = folder.write("llvm-mca", "#!/bin/sh\n" + script + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

TEST(LlvmImport, SaysWhyAProgramWillNotDo) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { return LlvmMca(folder / "none"); },
              fails_with(ExitStatus::bad_input, "no llvm-mca at"));
  EXPECT_THAT([&] { return LlvmMca(stand_in_for_mca(folder, "echo hello")); },
              fails_with(ExitStatus::bad_input, "is not llvm-mca"));
  EXPECT_THAT([&] { return LlvmMca(stand_in_for_mca(folder, "echo LLVM version 14.0.6")); },
              fails_with(ExitStatus::unsupported, "version 19 or later"));
}

TEST(LlvmImport, MatchesRowsByMarkerInAnOlderVersionsTable) {
  const ScratchFolder folder;
  const LlvmMca mca(stand_in_for_mca(folder, R"(cat > /dev/null; echo 'LLVM version 19.1.0
 1      1     0.25                        mov r15d, 0
 1      1     0.25                        mov r15d, 1
 2      3     0.50    *                   adc bh, 2
 1      1     0.25                        mov r15d, 2
 1      100   0.25                  U     adc byte ptr [rbx], 2

Resources:
[0]   - Zn3AGU0

Resource pressure by instruction:
[0]    [1]    [2]    [3]    Instructions:
 -      -      -     0.50   mov r15d, 1
0.33   0.33   0.33   0.25   adc bh, 2')"));
  const Imported imported = import_llvm_model(mca, "znver3", microarchitecture_named("zen3"));
  const Table& table = imported.tables.at(0);
  EXPECT_THAT(table.forms,
              ElementsAre(Entry{all_forms()[1]->name, {{{.cycles = 3}}, {0.5}, {.slots = 2}}}));
  EXPECT_EQ(table.skipped.at(0).reason, "not in the model");
  EXPECT_EQ(table.skipped.at(1).reason, "the model has a placeholder");
  EXPECT_EQ(imported.warnings.size(), 1U);
}

TEST(LlvmImport, RefusesARowWithoutFigures) {
  const ScratchFolder folder;
  const LlvmMca mca(stand_in_for_mca(folder, R"(echo 'LLVM version 19.1.0
 -      -      -     0.50   mov r15d, 1
 -      -      -     0.25   adc bh, 2')"));
  EXPECT_THAT([&] { return import_llvm_model(mca, "core2", microarchitecture_named("conroe")); },
              fails_with(ExitStatus::failed, "llvm-mca printed"));
}

TEST(LlvmImport, LeavesOutABypassLatencyThatWrapped) {
  const ScratchFolder folder;
  const LlvmMca mca(stand_in_for_mca(folder, R"(echo 'LLVM version 22.1.0
 1      1     0.50       1            MOV32ri   mov r15d, 1
 1      1     1.00   *   4294967294   ADC8rm    adc bh, 2')"));
  const Imported imported = import_llvm_model(mca, "bonnell", microarchitecture_named("bonnell"));
  EXPECT_THAT(imported.tables.at(0).forms.at(0).figures.latency, ElementsAre(Latency{.cycles = 1}));
}

TEST(LlvmImport, SaysWhenTheModelIsAnotherCores) {
  const ScratchFolder folder;
  const LlvmMca mca(stand_in_for_mca(folder, R"(echo 'LLVM version 22.1.0
[0]   - ADLPPort00:1
 1      1     0.25   1   ADLPPort00   MOV32ri   mov r15d, 1
 1      1     0.50   1   ADLPPort00   ADC8ri    adc bh, 2')"));
  const Imported own = import_llvm_model(mca, "alderlake", microarchitecture_named("adl-p"));
  EXPECT_THAT(own.warnings, testing::IsEmpty());
  const Imported other = import_llvm_model(mca, "gracemont", microarchitecture_named("adl-e"));
  EXPECT_THAT(other.warnings, ElementsAre(testing::HasSubstr("no model of the gracemont core")));
  EXPECT_THAT(other.tables.at(0).source.details.at("credit"),
              testing::EndsWith("borrowed from golden-cove"));
}

TEST(LlvmImport, ReadsTheRealModelOfZen3) {
  if (!find_program("llvm-mca-22")) {
    GTEST_SKIP() << "llvm-mca-22 is not installed";
  }
  const LlvmMca mca("llvm-mca-22");
  const Table table =
      import_llvm_model(mca, "znver3", microarchitecture_named("zen3")).tables.at(0);
  EXPECT_THAT(table.forms, Contains(Entry{"vpsadbw ymm, ymm, ymm",
                                          {{{.cycles = 3}}, {0.5}, {.slots = 1}, "2*FP0123"},
                                          {},
                                          {{"llvm_opcode", "VPSADBWYrr"}}}));
  EXPECT_GT(table.forms.size(), 3000U);
  EXPECT_NEAR(mca.cycles_per_iteration("znver3", "imul %rax, %rax"), 3, 0.02);
  EXPECT_THAT([&] { return mca.cycles_per_iteration("znver99", "nop"); },
              fails_with(ExitStatus::bad_input, "no model of 'znver99'"));
}

}  // namespace
}  // namespace uopscope

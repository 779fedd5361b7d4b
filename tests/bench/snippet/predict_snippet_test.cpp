#include "bench/snippet/predict_snippet.h"

#include "jit/snippet/assembler.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::ElementsAre;

Entry made_up_entry(std::string form, double latency, double throughput, std::string ports) {
  return {std::move(form),
          {.latency = {{.cycles = latency}},
           .throughput = {.loop = throughput},
           .ports = std::move(ports)}};
}

SnippetResult predicted_for(std::string_view text, std::string_view uarch = "skx") {
  const Table table{.forms = {made_up_entry("add r64, r64", 1, 0.25, "1*p0156"),
                              made_up_entry("xor r64, r64", 1, 0.25, "1*p0156"),
                              made_up_entry("cmp r64, r64", 1, 0.25, "1*p0156"),
                              made_up_entry("jnz rel8", 1, 0.5, "1*p06"),
                              made_up_entry("imul r64, r64", 3, 1, "1*p1"),
                              made_up_entry("mov r64, m64", 5, 0.5, "1*p23"),
                              made_up_entry("mov m64, r64", 1, 1, "1*p237+1*p4"),
                              made_up_entry("vdivps ymm, ymm, ymm", 11, 5, "1*p0"),
                              made_up_entry("vpaddq ymm, ymm, ymm", 1, 0.33, "1*p015"),
                              made_up_entry("vpaddq zmm, zmm, zmm", 1, 0.5, "1*p05"),
                              made_up_entry("vmovdqu64 zmm, m512", 8, 0.5, "none")}};
  const Program program = assemble_program(text);
  return predict_snippet(Subject(program, find_regions(program).front()),
                         microarchitecture_named(uarch), std::span(&table, 1))
      .result;
}

TEST(PredictSnippet, FindsTheChainAndOnlyTheChain) {
  const SnippetResult result =
      predicted_for("mov rbx, [rsi]; imul rbx, rdx; imul rax, rbx; add rax, rdx; add rcx, rax");
  EXPECT_DOUBLE_EQ(result.cycles, 4);
  EXPECT_EQ(result.verdict->kind_name(), "dependency");
  EXPECT_THAT(result.verdict->limits[0].rows, ElementsAre(2, 3));
}

TEST(PredictSnippet, FollowsChainsThroughAddressesAndMemory) {
  EXPECT_DOUBLE_EQ(predicted_for("mov rax, [rax]").cycles, 5);
  EXPECT_DOUBLE_EQ(predicted_for("mov rax, [rdi]; imul rax, rbx; mov [rdi], rax").cycles, 8);
  EXPECT_DOUBLE_EQ(predicted_for("mov rax, [rdi]; imul rax, rbx; mov [rsi], rax").cycles, 1);
}

TEST(PredictSnippet, KnowsThatZeroingCutsAChain) {
  EXPECT_DOUBLE_EQ(predicted_for("xor rax, rax; imul rax, rbx").cycles, 1);
  EXPECT_DOUBLE_EQ(predicted_for("xor rax, rcx; imul rax, rbx").cycles, 4);
}

TEST(PredictSnippet, FusesACompareWithItsBranch) {
  const SnippetResult result = predicted_for(
      "x: mov r8, [rdi]; mov r9, [rdi]; add r10, rbx; add r11, rbx; add r12, rbx; add r13, rbx;"
      "add rax, rbx; cmp rax, rcx; jnz x");
  EXPECT_NEAR(result.cycles, 2, 1e-9);
  EXPECT_EQ(result.verdict->kind_name(), "front-end");
}

TEST(PredictSnippet, ClosesPort1Beside512BitCode) {
  const std::string narrow = ".rept 5\nvpaddq ymm0, ymm1, ymm2\n.endr\n";
  EXPECT_NEAR(predicted_for(narrow + "vpaddq ymm3, ymm1, ymm2").cycles, 2, 1e-9);
  const SnippetResult wide = predicted_for(narrow + "vpaddq zmm3, zmm1, zmm2");
  EXPECT_NEAR(wide.cycles, 3, 1e-9);
  EXPECT_THAT(wide.pressure.ports, ElementsAre("p0", "p5"));
  EXPECT_THAT(wide.notes, ElementsAre(testing::HasSubstr("clock")));
}

TEST(PredictSnippet, TakesLoadWidthFromTheCore) {
  const char* text = "vmovdqu64 zmm0, [rdi]; vmovdqu64 zmm1, [rsi]";
  EXPECT_NEAR(predicted_for(text, "skx").cycles, 1, 1e-9);
  EXPECT_NEAR(predicted_for(text, "zen4").cycles, 2, 1e-9);
  EXPECT_THAT(predicted_for(text, "zen3").refusal->what(), testing::HasSubstr("avx512f"));
}

TEST(PredictSnippet, CountsTheDividerAndNamesWhatTheTableLacks) {
  const SnippetResult result =
      predicted_for("vdivps ymm0, ymm2, ymm3; vdivps ymm1, ymm2, ymm3; popcnt rax, rbx");
  EXPECT_NEAR(result.cycles, 10, 1e-9);
  EXPECT_EQ(result.verdict->kind_name(), "ports");
  EXPECT_THAT(result.unknown_forms, ElementsAre("popcnt r64, r64"));
}

}  // namespace
}  // namespace uopscope

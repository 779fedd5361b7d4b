#include "jit/snippet/scenario.h"

#include "jit/snippet/assembler.h"
#include "jit/snippet/body_code.h"
#include "jit/snippet/subject.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

struct SolvedSnippet {
  explicit SolvedSnippet(std::string_view text, Choices choices = {.iterations = 100})
      : program(assemble_program(text)), subject(program, find_regions(program).front()) {
    std::set<SymbolId> given;
    for (const auto& value : choices.given) given.insert(value.first);
    choices.should_leave = subject.region.is_loop;
    roles = assign_roles(subject.flow, given);
    scenario = make_scenario(subject.flow, roles, choices);
  }

  [[nodiscard]] std::int64_t operator[](Register reg) const {
    return scenario.values[reg.index].value;
  }
  [[nodiscard]] Role role(Register reg) const { return roles.of(reg.index); }

  Program program;
  Subject subject;
  Roles roles;
  Scenario scenario;
};

TEST(Scenario, GivesEachRegisterItsRole) {
  const SolvedSnippet sad(read_file(UOPSCOPE_SOURCE_DIR "/tests/fixtures/loops/sad.s"));
  const Register r8{RegisterClass::r64, 8};
  EXPECT_EQ(sad.role(rdi), Role::pointer);
  EXPECT_EQ(sad.role(rdx), Role::pointer);
  EXPECT_EQ(sad.role(rsi), Role::stride);
  EXPECT_EQ(sad.role(r8), Role::bound);
  EXPECT_EQ(sad[rsi], 64);
  EXPECT_EQ(sad[rcx], 64);
  EXPECT_EQ(sad[r8] - sad[rax], 100);
}

TEST(Scenario, KeepsLoadsAheadOfStoresInThePage) {
  const SolvedSnippet copy(
      "x: mov ecx, [rsi+rax*4]; mov [rdi+rax*4], ecx; inc rax; cmp rax, rdx; jb x");
  EXPECT_EQ(copy[rsi] % 64, 0);
  EXPECT_EQ(copy[rdi] % 64, 0);
  EXPECT_GT(std::abs(copy[rsi] - copy[rdi]), 4096);
  EXPECT_THAT((copy[rsi] - copy[rdi]) & 4095, testing::AllOf(testing::Gt(0), testing::Lt(2048)));
}

TEST(Scenario, SolvesForTheCounterWhenTheBoundIsFixed) {
  const char* text = "x: add ebx, [rdi+rax]; add rax, 4; cmp rax, rsi; jne x";
  const SolvedSnippet given(text, {.iterations = 100, .given = {{rsi.index, 64}}});
  EXPECT_EQ(given[rsi], 64);
  EXPECT_EQ(given[rax], 64 - 400);
  EXPECT_EQ((given[rdi] + given[rax]) % 64, 0);
  EXPECT_EQ(SolvedSnippet("x: sub rcx, 3; jnz x")[rcx], 300);
}

TEST(Scenario, MakesTwoPointersMeet) {
  const SolvedSnippet reverse(
      "x: mov al, [rdi]; mov [rsi], al; inc rdi; dec rsi; cmp rdi, rsi; jb x");
  EXPECT_EQ(reverse[rsi] - reverse[rdi], 200);
}

TEST(Scenario, FindsVariablesOnTheStack) {
  const SolvedSnippet loop(
      "x: mov rax, [rbp-8]; mov rdx, [rbp-16]; add ecx, [rdx+rax*4]; inc rax; mov [rbp-8], rax;"
      "cmp rax, [rbp-24]; jl x");
  std::map<std::int64_t, std::int64_t> cells;
  for (const StartingValue& cell : std::span(loop.scenario.values).subspan(gpr_count)) {
    cells[cell.address - loop[rbp]] = cell.value;
  }
  EXPECT_EQ(cells.at(-8), 0);
  EXPECT_EQ(cells.at(-24), 100);
  EXPECT_EQ(cells.at(-16), loop.scenario.places[2].first);
}

TEST(Scenario, PutsPointersOnlyWhereTheyAreLoaded) {
  const SolvedSnippet chase("add rbx, [rax+8]; mov rax, [rax]");
  std::vector<std::int64_t> holding_pointer;
  for (const Fill& fill : chase.scenario.fills) {
    if (std::cmp_equal(fill.value, chase[rax]))
      holding_pointer.push_back(fill.address - chase[rax]);
  }
  EXPECT_THAT(holding_pointer, testing::ElementsAre(0));
}

TEST(Scenario, StartsWhereTheCodeBeforeTheLoopWould) {
  const SolvedSnippet peeled(
      "mov eax, 1; x: vpmaxsd ymm0, ymm0, [rdi+rax*4]; add rax, 8; cmp rax, rsi; jne x");
  EXPECT_EQ(peeled.scenario.places[0].first % 32, 4);
}

TEST(Scenario, SpreadsWindowsOverTheWorkingSet) {
  const SolvedSnippet sum("x: add rax, [rdi]; add rdi, 64; cmp rdi, rsi; jne x",
                          {.iterations = 1024, .working_set = 1 << 20});
  EXPECT_EQ(sum.scenario.windows, 16);
  EXPECT_EQ(sum.scenario.values[rdi.index].window_step, 65536);
  EXPECT_EQ(sum.scenario.values[rsi.index].window_step, 65536);
  EXPECT_GE(sum.scenario.working_set.bytes, 1 << 20);
  EXPECT_THAT(SolvedSnippet("mov rax, [rax]", {.working_set = 1 << 20}).scenario.chasers,
              testing::ElementsAre(rax.index));
}

TEST(BodyCode, KeepsALoopsOwnBytesAtTheChosenOffset) {
  const SolvedSnippet loop("x: add rax, rbx; dec rcx; jnz x");
  const BodyCode code = lay_out_body(loop.program, loop.subject.region, {.code_offset = 5}, 0x1000);
  EXPECT_THAT(std::span(code.bytes).subspan(5, 8),
              testing::ElementsAre(0x48, 0x01, 0xd8, 0x48, 0xff, 0xc9, 0x75, 0xf8));
}

TEST(BodyCode, WidensAJumpThatNoLongerReaches) {
  const SolvedSnippet loop("x: dec rcx; jnz x");
  const BodyCode code =
      lay_out_body(loop.program, loop.subject.region, {.before = {{0, Bytes(200, 0x90)}}}, 0x1000);
  // Back over 200 + 3 + 6 bytes.
  EXPECT_THAT(std::span(code.bytes).subspan(64 + 203, 6),
              testing::ElementsAre(0x0f, 0x85, 0x2f, 0xff, 0xff, 0xff));
}

}  // namespace
}  // namespace uopscope

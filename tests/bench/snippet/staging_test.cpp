#include "bench/snippet/staging.h"

#include "bench/host.h"
#include "bench/host_machine.h"
#include "jit/snippet/assembler.h"
#include "tests/helpers.h"

// These run code but never time it.
namespace uopscope {
namespace {

class SnippetStaging : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
    machine_.emplace(current_cpu());
  }
  void TearDown() override { unpin(); }

  Staging staged(std::string_view text, const SnippetOptions& options = {}) {
    const Program program = assemble_program(text, options.init);
    return stage(*machine_, Subject(program, find_regions(program).front()), options);
  }

 private:
  std::optional<HostMachine> machine_;
};

TEST_F(SnippetStaging, RunsEachKindOfLoopForTheTripsAskedFor) {
  for (const char* text : {
           "x: add eax, [rdi]; add rdi, 4; cmp rdi, rsi; jne x",
           "x: add eax, [rdi+rcx*4]; inc rcx; jnz x",
           "x: imul rax, rax; loop x",
           "x: inc r15; cmp r15, 1000; jne x",
           "x: add eax, table[rcx*4]; inc rcx; cmp rcx, rdx; jl x",
           "x: movzx edx, byte ptr [rdi]; inc rdi; test dl, dl; jnz x",
           "x: cmp [rdi], sil; lea rdi, [rdi+1]; jne x",
           "x: cmp al, [rsi+rcx]; jne y; inc rcx; movzx eax, byte ptr [rdi+rcx]; or al, al; jnz x",
           "x: add rax, [rdi+8]; mov rdi, [rdi]; test rdi, rdi; jnz x",
           "x: mov rdx, [rdi+rcx*8]; add rax, [rdx+16]; inc rcx; cmp rcx, rsi; jb x",
           "x: mov edx, [rdi+rcx*4]; add eax, [rbx+rdx*4]; inc rcx; cmp rcx, rsi; jb x",
           "x: mov eax, [rdi]; xor edx, edx; div ecx; add rdi, 4; dec rsi; jnz x",
           "x: call f; dec rbx; jnz x; ret; f: push rbx; mov rbx, 7; pop rbx; ret",
           "jmp t; x: inc rdi; cmp rdi, rsi; je out; t: cmp [rdi], dl; jne x",
       }) {
    const Staging staging = staged(text, {.trips = 40});
    EXPECT_EQ(staging.short_iterations, 40) << text;
    EXPECT_EQ(staging.long_iterations, 80) << text;
    EXPECT_TRUE(staging.trace.fits_in_l1) << text;
  }
}

TEST_F(SnippetStaging, GivesBitLoopsAsManyBitsAsTrips) {
  const Staging staging = staged("x: lea rax, [rdi-1]; and rdi, rax; jnz x");
  EXPECT_EQ(staging.short_iterations, 31);
  EXPECT_EQ(staging.long_iterations, 63);
}

TEST_F(SnippetStaging, TakesWhatInitSetsAsGiven) {
  const Staging staging = staged("x: dec ecx; jnz x", {.init = "mov ecx, 25; shl ecx, 2"});
  EXPECT_EQ(staging.method, Staging::Method::whole_pass);
  EXPECT_EQ(staging.long_iterations, 100);
}

TEST_F(SnippetStaging, KeepsTheProgramsOwnData) {
  const Staging staging = staged(
      "mov rax, [rip+size]; cmp rax, 42; jne wrong; mov rax, [rip+other@GOTPCREL]; add rbx, [rax]\n"
      ".data\nsize: .quad 42");
  EXPECT_GT(staging.long_iterations, 1);
}

TEST_F(SnippetStaging, SeesBranchesThatGoBothWays) {
  const char* text = "x: test byte ptr [rdi], 1; jz y; inc rax; y: inc rdi; cmp rdi, rsi; jne x";
  EXPECT_THAT(staged(text).trace.mixed_branches, testing::IsEmpty());
  EXPECT_THAT(staged(text, {.contents = Contents{Contents::Kind::random}}).trace.mixed_branches,
              testing::ElementsAre(1));
}

TEST_F(SnippetStaging, TakesNoSlopeAcrossTwoCaches) {
  EXPECT_EQ(staged("x: add rax, [rdi]; add rdi, 4096; dec rcx; jnz x").method,
            Staging::Method::stream);
  EXPECT_EQ(staged("x: add rax, [rdi]; add rdi, 64; dec rcx; jnz x", {.trips = 400}).method,
            Staging::Method::stream);
}

TEST_F(SnippetStaging, NamesTheInstructionAtFault) {
  const auto fails = [&](const char* text, const SnippetOptions& options, const char* part) {
    EXPECT_THAT([&] { (void)staged(text, options); }, fails_with(ExitStatus::failed, part)) << text;
  };
  fails("xor eax, eax\nmov rbx, [rax]", {}, "`mov rbx, [rax]` (line 2): SIGSEGV");
  fails("nop; int3; nop", {}, "`int3` (line 1): SIGTRAP");
  fails("nop", {.init = "ud2"}, "`ud2` (in --init): SIGILL");
  fails("x: inc rax; jmp x", {}, "no exit");
  fails("x: cmp rax, rax; je out; dec rcx; jnz x", {}, "leaves early at `je out`");
  fails("x: inc rdi; cmp byte ptr [rdi], 0; jne x",
        {.contents = Contents{Contents::Kind::number, 0}}, "leaves early at `jne x`");
  fails("inc rax; cmp rax, rsi; jne .L3", {}, "put `.L3:` before");
  fails("fld1", {}, "x87 stack");
}

}  // namespace
}  // namespace uopscope

#include "jit/snippet/assembler.h"

#include "jit/snippet/source_text.h"
#include "jit/snippet/subject.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::ElementsAre;

Bytes assembled_bytes(std::string_view text) {
  Bytes bytes;
  for (const Statement& statement : assemble_program(text).statements) {
    bytes.insert(bytes.end(), statement.bytes.begin(), statement.bytes.end());
  }
  return bytes;
}

std::vector<std::string> region_names(std::string_view text, std::string_view label = {}) {
  std::vector<std::string> names;
  for (const Region& region : find_regions(assemble_program(text), label))
    names.push_back(region.name);
  return names;
}

void check_first_region(std::string_view text) {
  const Program program = assemble_program(text);
  check_runnable(program, find_regions(program).front());
}

TEST(Assembler, ReadsCodeAsPeopleHaveIt) {
  for (const char* text : {
           "add rax, rbx; imul rax, [rdi]",
           "\u00a0add\u00a0rax, rbx\n\u00a0imul rax, [rdi]",
           "ADD RAX, RBX\r\n\r\nIMUL RAX, QWORD PTR [RDI]\r\n",
           "\taddq %rbx, %rax # sum\n\timulq (%rdi), %rax",
           "add rax, rbx // 100%sure\n/* two\nlines */ imul rax, [rdi]",
           "add rax, rbx ; the sum\nimul rax, qword [rdi] ; times that",
           "```asm\nsum(long, long*):\n add rax, rbx\n imul rax, [rdi]\n```",
           ".cfi_startproc\nadd %rbx, %rax\n.intel_syntax noprefix\nimul rax, [rdi]\n.addrsig",
       }) {
    EXPECT_THAT(assembled_bytes(text), ElementsAre(0x48, 0x01, 0xd8, 0x48, 0x0f, 0xaf, 0x07))
        << text;
  }
  EXPECT_THAT(assembled_bytes(std::string("nop # ") + '\0'), ElementsAre(0x90));
  EXPECT_EQ(assembled_bytes("fmul st0, st1"), assembled_bytes("fmul st(0), st(1)"));
}

TEST(Assembler, KeepsEachInstructionsLineThroughRepeats) {
  const Program program =
      assemble_program("nop\n.rept 2\n  inc   rax\n.endr\n\nx: dec rbx; dec rcx");
  std::vector<std::string> cited;
  cited.reserve(program.statements.size());
  for (const Statement& statement : program.statements) cited.push_back(statement.cited());
  EXPECT_THAT(cited, ElementsAre("`nop` (line 1)", "`inc rax` (line 3)", "`inc rax` (line 3)",
                                 "`dec rbx` (line 6)", "`dec rcx` (line 6)"));
}

TEST(Assembler, PointsAtTheUsersMistake) {
  const auto fails = [](const char* text, const char* init, const char* part) {
    EXPECT_THAT([&] { (void)assemble_program(text, init); },
                fails_with(ExitStatus::bad_input, part));
  };
  fails("nop\n# comment\nimull_ rax", "", "line 3: 'imull_ rax'");
  fails("nop", "bogus", "--init: 'bogus'");
  fails("add rax, rbz", "", "'rbz' is not a register");
  // A typing mistake after a semicolon is no comment.
  fails("add rax, rbx; imull_ rax, rax", "", "imull_");
  fails("nop; nop\nnop; imull_ rax, rax", "", "line 2");
  fails("# nothing", "", "no instruction");
}

TEST(Assembler, ReadsBytesInEverySpelling) {
  for (const char* text : {"48 01 D8", "4801d8", "0x48, 0x1, 0xd8", R"("\x48\x01\xd8")"}) {
    EXPECT_THAT(parse_hex_bytes(text), ElementsAre(0x48, 0x01, 0xd8)) << text;
  }
  EXPECT_THAT([] { (void)parse_hex_bytes("48 0"); }, fails_with(ExitStatus::bad_input, "'0'"));
  EXPECT_THAT([] { (void)parse_hex_bytes("4g"); }, fails_with(ExitStatus::bad_input, "'4g'"));
}

TEST(Regions, AreTheInnerLoops) {
  const char* text =
      "f: xor eax, eax\n.Louter: nop\n.Linner: dec rcx\njnz .Linner\ndec rdx\njnz .Louter\nret\n"
      "g: jmp .Ltest\n.Lbody: inc rdi\n.Lunused:\n.Ltest: cmp rdi, rsi\njne .Lbody\nret";
  EXPECT_THAT(region_names(text), ElementsAre("f .Linner", "g .Lbody"));
  EXPECT_THAT(region_names(text, "g"), ElementsAre("g .Lbody"));
  EXPECT_THAT(region_names(text, "Linner"), ElementsAre("f .Linner"));
  EXPECT_THAT([&] { (void)region_names(text, ".Louter"); },
              fails_with(ExitStatus::bad_input, "'f .Linner', 'g .Lbody'"));
  EXPECT_THAT(region_names(".L1:\n.LVL7: dec rcx\njnz .L1"), ElementsAre(".L1"));
}

TEST(Regions, FollowLlvmMcaMarkers) {
  const Program program =
      assemble_program("syscall\n# LLVM-MCA-BEGIN hot\ninc rax\ninc rbx\n# LLVM-MCA-END\nhlt");
  const std::vector<Region> regions = find_regions(program);
  ASSERT_EQ(regions.size(), 1);
  EXPECT_EQ(regions[0].name, "hot");
  EXPECT_THAT(regions[0].body, ElementsAre(1, 2));
}

TEST(Regions, RefuseWhatMayNotRun) {
  for (const auto& [text, part] :
       std::map<std::string, std::string>{{"nop; syscall", "system call"},
                                          {"int 0x80", "system call"},
                                          {"call f; ret; f: syscall; ret", "system call"},
                                          {"wrmsr", "privileged"},
                                          {"in al, dx", "privileged"},
                                          {"mov fs:[0], rax", "thread-local"},
                                          {"jmp rax", "indirect"},
                                          {"x: call memcpy; dec rcx; jnz x", "'memcpy'"}}) {
    EXPECT_THAT([&] { check_first_region(text); }, fails_with(ExitStatus::bad_input, part)) << text;
  }
}

TEST(Assembler, RefusesDirectivesThatSpoilItsObject) {
  const auto refuses = [](const char* text, const std::string& why) {
    EXPECT_THAT([&] { return assemble_program(text); }, fails_with(ExitStatus::bad_input, why));
  };
  refuses("nop; .section .uopscope_marks; .long -1, 0", "writes to the section");
  refuses("nop; .data; .fill 1000000000, 8, 1", "134217728 bytes");
}

}  // namespace
}  // namespace uopscope

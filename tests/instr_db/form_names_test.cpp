#include "instr_db/form_names.h"

#include <gmock/gmock.h>

#include "instr_db/catalogue.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> names_of_forms(const std::vector<const Form*>& forms) {
  std::vector<std::string> names;
  names.reserve(forms.size());
  for (const Form* form : forms) {
    names.push_back(form->name);
  }
  return names;
}

std::string matched_name(std::string_view text, Dialect dialect = Dialect::assembly) {
  const NameMatch match = match_form_name(text, dialect);
  return join(names_of_forms(match.forms), " | ") +
         (match.variant.empty() ? "" : " / " + match.variant);
}

std::vector<std::string> selected_names(const FormQuery& query) {
  return names_of_forms(select_forms(query));
}

std::string selection_refusal(const FormQuery& query) {
  try {
    return "accepted " + selected_names(query).at(0);
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), ExitStatus::bad_input);
    return error.what();
  }
}

using Spellings = std::vector<std::pair<std::string_view, std::string_view>>;

TEST(FormNames, ReadsEveryCanonicalNameInAnyCaseAndSpacing) {
  for (const Form* form : all_forms()) {
    if (contains(form->name, "_nop")) {
      continue;  // Zydis's names for three 8087 leftovers.
    }
    ASSERT_EQ(matched_name(" " + to_upper(join(split(form->name, ','), " ,"))), form->name);
  }
}

TEST(FormNames, ReadsConcreteInstructions) {
  for (const auto& [text, form] : Spellings{
           {"vpsadbw zmm0, zmm1, zmm2", "vpsadbw zmm, zmm, zmm"},
           {"vpsadbw zmm zmm zmm", "vpsadbw zmm, zmm, zmm"},
           {"add rax, [rbx+8]  # next", "add r64, m64"},
           {"add r8, rax", "add r64, r64"},
           {"add r8, 1", "add r64, i8"},
           {"add r8b, ah", "add r8, r8h"},
           {"add rcx, 200", "add r64, i32"},
           {"add rcx, -128", "add r64, i8"},
           {"movabs rax, 0xffffffff00", "mov r64, i64"},
           {"pshufd xmm0, xmm1, 0xff", "pshufd xmm, xmm, i8"},
           {"sal rax, 1", "shl r64, 1"},
           {"shl r8, cl", "shl r8, cl"},
           {"shl rax, cl", "shl r64, cl"},
           {"cmovae eax, DWORD PTR -4[rbp]", "cmovnb r32, m32"},
           {"je .L3", "jz rel8"},
           {"lea rax, [rbx+rcx*4+8]", "lea r64, [b+i*s+d8]"},
           {"lea eax, [8*rcx]", "lea r32, [i*s+d32]"},
           {"lea rax, .LC0[rip]", "lea r64, [rip+d32]"},
           {"lock xadd qword [rdi], rax", "lock xadd m64, r64"},
           {"repz movsb byte ptr es:[rdi], byte ptr [rsi]", "rep movsb"},
           {"vaddps zmm0 {k1}{z}, zmm1, [rax] {1to16}", "vaddps zmm{k}{z}, zmm, m32{1to16}"},
           {"vaddps zmm0, zmm1, dword bcst [rax]", "vaddps zmm, zmm, m32{1to16}"},
           {"vaddps ymm0, ymm1, ymm17", "{evex} vaddps ymm, ymm, ymm"},
           {"vaddps zmm0, zmm1, zmm2, {rn-sae}", "vaddps zmm, zmm, zmm / embedded rounding"},
           {"vcmpltps ymm0, ymm1, ymm2", "vcmpps ymm, ymm, ymm, i8"},
           {"vpgatherdd ymm0, [rax+ymm1*4], ymm2", "vpgatherdd ymm, vm32y, ymm"},
           {"blendvps xmm1, xmm2, xmm0", "blendvps xmm, xmm"},
           {"fadd st, st(2)", "fadd st0, st"},
           {"prefetcht0 byte ptr [rax]", "prefetcht0 m512"},
           {"pushf", "pushfq"},
           {"xchg rax, [rbx]", "xchg m64, r64"},
           {"not [rax]", "not m8 | not m16 | not m32 | not m64"},
           {"add rax, ebx", ""},
           {"vaddps xmm, xmm, m256", ""},
           {"vaddps zmm{z}, zmm, zmm", ""},
       }) {
    EXPECT_EQ(matched_name(text), form) << text;
  }
}

TEST(FormNames, ReadsUopsInfoNames) {
  for (const auto& [text, form] : Spellings{
           {"VPSADBW (ZMM, ZMM, ZMM)", "vpsadbw zmm, zmm, zmm"},
           {"VPSADBW_ZMM_ZMM_ZMM", "vpsadbw zmm, zmm, zmm"},
           {"VADDPS_Z_ZMM_K_ZMM_M32_1to16", "vaddps zmm{k}{z}, zmm, m32{1to16}"},
           {"VPCMPD (K, K, ZMM, M512, I8)", "vpcmpd k{k}, zmm, m512, i8"},
           {"KANDW (K, K, K)", "kandw k, k, k"},
           {"VADDPD_EVEX (XMM, XMM, M128)", "{evex} vaddpd xmm, xmm, m128"},
           {"ADD_LOCK (M8, R8h)", "lock add m8, r8h"},
           {"ADD_01 (R64, R64)", "add r64, r64"},
           {"ADD_03 (R64, R64)", "add r64, r64 / opcode 03"},
           {"MOVSD_XMM_0F11 (XMM, XMM)", "movsd xmm, xmm / opcode 0F11"},
           {"MOVSD_XMM_XMM_M64", "movsd xmm, m64"},
           {"ADC_R0 (R8l, 0)", "adc r8, i8 / zero immediate"},
           {"ADD (EAX, I32)", "add r32, i32 / with eax"},
           {"LEA_B_IS_D8 (R64)", "lea r64, [b+i*s+d8]"},
           {"VGATHERDPD (ZMM, K, VSIB_YMM)", "vgatherdpd zmm{k}, vm32y"},
           {"MOVSB_REPE", "rep movsb"},
           {"PCMPESTRI64 (XMM, XMM, I8)", "pcmpestriq xmm, xmm, i8"},
           {"PUSHF", "pushfw"},
           {"NOT\u00A0(R64)", "not r64"},
       }) {
    EXPECT_EQ(matched_name(text, Dialect::uops_info), form) << text;
  }
}

TEST(FormNames, SurvivesEveryPrefixOfAName) {
  for (const std::string_view text : {"vaddps zmm0{k1}{z}, zmm1, [rax+rbx*8-0x10]{1to16}",
                                      "LEA_B_IS_D8 (R64)", "{evex} lock _ (,*[*+]:"}) {
    for (std::size_t size = 0; size <= text.size(); ++size) {
      EXPECT_NO_THROW(static_cast<void>(match_form_name(text.substr(0, size))));
    }
  }
}

TEST(FormSelection, TakesMnemonicsAndGlobs) {
  EXPECT_EQ(selected_names({{"CMOVE"}}), selected_names({{"cmovz"}}));
  EXPECT_THAT(selected_names({{"nop"}}), ElementsAre("nop"));
  EXPECT_THAT(selected_names({{"lock xadd"}}),
              AllOf(Contains("lock xadd m64, r64"), Not(Contains("xadd m64, r64"))));
  EXPECT_THAT(selected_names({{"VPSAD* ymm,ymm,ymm"}}),
              ElementsAre("vpsadbw ymm, ymm, ymm", "{evex} vpsadbw ymm, ymm, ymm"));
  EXPECT_THAT(selected_names({{"?psadbw"}}), Contains("mpsadbw xmm, xmm, i8"));
  EXPECT_THAT(selected_names({{"lea r64, [b+i*s]"}}), ElementsAre("lea r64, [b+i*s]"));
}

TEST(FormSelection, RejoinsWhatAShellSplitAndListsEachFormOnce) {
  EXPECT_THAT(selected_names({{"add", "rax,", "rbx", "nop", "mul", "r64", "add r64, r64"}}),
              ElementsAre("add r64, r64", "nop", "mul r64"));
}

TEST(FormSelection, FiltersByIsaSetAndCategory) {
  EXPECT_THAT(selected_names({{"vpsadbw"}, {"Avx2"}}),
              ElementsAre("vpsadbw ymm, ymm, ymm", "vpsadbw ymm, ymm, m256"));
  EXPECT_EQ(selected_names({{"vpsadbw"}, {"AVX-512"}}).size(), 6U);
  EXPECT_EQ(selected_names({{"vpsadbw"}, {"avx512bw"}}).size(), 6U);
  EXPECT_THAT(selected_names({{}, {"sse4.1"}}),
              AllOf(Contains("pmulld xmm, xmm"), Not(Contains("pcmpgtq xmm, xmm"))));
  EXPECT_THAT(selected_names({{}, {}, {"cmov"}}),
              AllOf(Contains("cmovz r64, r64"), Not(Contains("nop"))));
}

TEST(FormSelection, OffersTheNearestNames) {
  EXPECT_THAT(selection_refusal({{"vpsadwb"}}), HasSubstr("Did you mean 'vpsadbw'"));
  EXPECT_THAT(selection_refusal({{"vpsadwb zmm1, zmm2, zmm3"}}),
              HasSubstr("Did you mean 'vpsadbw zmm, zmm, zmm'"));
  EXPECT_THAT(selection_refusal({{"vpsadbw zmm, zmm"}}), HasSubstr("'vpsadbw zmm, zmm, zmm'"));
  EXPECT_THAT(selection_refusal({{"addq %rax, %rbx"}}), HasSubstr("Intel syntax"));
  EXPECT_THAT(selection_refusal({{}, {"avx3"}}), HasSubstr("'AVX2'"));
  EXPECT_THAT(selection_refusal({{"add"}, {"avx2"}}), HasSubstr("all at once"));
  EXPECT_THAT(selection_refusal({{std::string(100'000, 'a')}}), HasSubstr("which is the limit"));
}

}  // namespace
}  // namespace uopscope

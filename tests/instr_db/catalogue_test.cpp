#include "instr_db/catalogue.h"

#include <gmock/gmock.h>

#include <set>

#include "instr_db/instruction.h"

namespace uopscope {
namespace {

std::string access_of(std::string_view name) {
  std::string text;
  for (const Operand& operand : form_named(name).operands) {
    text += (text.empty() ? "" : " ") + operand.name + ":" + (operand.read ? "r" : "") +
            (operand.written ? "w" : "");
  }
  return text;
}

TEST(Catalogue, HasEveryKindOfForm) {
  for (const char* name : {"vpsadbw zmm, zmm, zmm",
                           "add r64, m64",
                           "add r64, i8",
                           "shl r64, cl",
                           "shl r64, 1",
                           "mul r64",
                           "movsb",
                           "lock xadd m64, r64",
                           "vaddps zmm{k}{z}, zmm, m32{1to16}",
                           "{evex} vaddps ymm, ymm, ymm",
                           "{vex} vpdpbusd ymm, ymm, ymm",
                           "add r8h, r8",
                           "lea r64, [b+i*s+d8]",
                           "vpgatherdd ymm, vm32y, ymm",
                           "vpscatterqq vm64z{k}, zmm",
                           "jz rel8",
                           "call r64",
                           "ret",
                           "rep movsb",
                           "push i8",
                           "faddp st, st0",
                           "paddb mm, mm",
                           "kandw k, k, k",
                           "sha256rnds2 xmm, xmm",
                           "vpermq ymm, m256, i8",
                           "pcmpestriq xmm, xmm, i8"}) {
    EXPECT_NE(find_form(name), nullptr) << name;
  }
  for (const char* name : {"", "lock", "add r64, i64", "movzx r64, r8h", "lock mov m64, r64",
                           "vaddps m512{k}{z}, zmm, zmm"}) {
    EXPECT_EQ(find_form(name), nullptr) << name;
  }
}

TEST(Catalogue, EveryFormHasItsOwnNameAndDecodesToItself) {
  std::set<std::string> names;
  for (const Form* form : all_forms()) {
    EXPECT_TRUE(names.insert(form->name).second) << form->name;
    Bytes code;
    encode(example_of(*form), code);
    const DecodedInstruction decoded = decode(code).value_or(DecodedInstruction{});
    EXPECT_EQ(decoded.instruction.form, form) << form->name;
    EXPECT_EQ(decoded.length, code.size()) << form->name;
  }
  EXPECT_GT(names.size(), 15'000);
}

TEST(Catalogue, KnowsWhatEachOperandDoes) {
  EXPECT_EQ(access_of("mul r64"), "op1:r rax:rw rdx:w");
  EXPECT_EQ(access_of("vpermi2ps zmm, zmm, zmm"), "op1:rw op2:r op3:r");
  EXPECT_EQ(access_of("vaddps zmm{k}, zmm, zmm"), "op1:rw mask:r op2:r op3:r");
  EXPECT_EQ(access_of("vaddps zmm{k}{z}, zmm, zmm"), "op1:w mask:r op2:r op3:r");
  EXPECT_EQ(access_of("blendvps xmm, xmm"), "op1:rw op2:r xmm0:r");
  EXPECT_EQ(access_of("extrq xmm, xmm"), "op1:rw op2:r");
  EXPECT_EQ(access_of("fucomp st"), access_of("fucom st"));
  EXPECT_EQ(access_of("scasb"), "al:r [rdi]:r rdi:rw");
  EXPECT_EQ(form_named("adc r64, r64").flags_read, carry_flag);
  EXPECT_NE(form_named("shl r64, cl").flags_read, 0);
}

TEST(Catalogue, StillAnswersToAFormerName) {
  EXPECT_EQ(form_named("fucomp st0, st").name, "fucomp st");
}

TEST(Catalogue, KnowsWhereAFormBelongs) {
  const Form& form = form_named("vpsadbw zmm, zmm, zmm");
  EXPECT_EQ(form.extension, "AVX512EVEX");
  EXPECT_EQ(form.isa_set, "AVX512BW_512");
  EXPECT_EQ(form.category, "AVX512");
  EXPECT_FALSE(form.privileged);
  EXPECT_TRUE(form_named("hlt").privileged);
  EXPECT_TRUE(form_named("lgdt m80").privileged);
}

TEST(Catalogue, EncodesALongNopWithItsDocumentedOpcode) {
  Bytes code;
  encode(example_of(form_named("nop r32")), code);
  EXPECT_THAT(code, testing::ElementsAre(0x0f, 0x1f, 0xc3));
}

}  // namespace
}  // namespace uopscope

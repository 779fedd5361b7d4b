#include "instr_db/register.h"

#include <array>

#include "instr_db/zydis_bridge.h"

namespace uopscope {
namespace {

struct RegisterClassFacts {
  std::string_view name;
  RegisterFile file;
  ZydisRegister first;
  int count;
};

// In the order of RegisterClass.
constexpr auto register_classes = std::to_array<RegisterClassFacts>({
    {"", RegisterFile::other, ZYDIS_REGISTER_NONE, 0},
    {"r8", RegisterFile::gpr, ZYDIS_REGISTER_AL, 20},
    {"r8h", RegisterFile::gpr, ZYDIS_REGISTER_AH, 4},
    {"r16", RegisterFile::gpr, ZYDIS_REGISTER_AX, 16},
    {"r32", RegisterFile::gpr, ZYDIS_REGISTER_EAX, 16},
    {"r64", RegisterFile::gpr, ZYDIS_REGISTER_RAX, 16},
    {"st", RegisterFile::x87, ZYDIS_REGISTER_ST0, 8},
    {"mm", RegisterFile::mmx, ZYDIS_REGISTER_MM0, 8},
    {"xmm", RegisterFile::vector, ZYDIS_REGISTER_XMM0, 32},
    {"ymm", RegisterFile::vector, ZYDIS_REGISTER_YMM0, 32},
    {"zmm", RegisterFile::vector, ZYDIS_REGISTER_ZMM0, 32},
    {"k", RegisterFile::mask, ZYDIS_REGISTER_K0, 8},
    {"tmm", RegisterFile::other, ZYDIS_REGISTER_TMM0, 8},
    {"sreg", RegisterFile::other, ZYDIS_REGISTER_ES, 6},
    {"creg", RegisterFile::other, ZYDIS_REGISTER_CR0, 16},
    {"dreg", RegisterFile::other, ZYDIS_REGISTER_DR0, 16},
    {"bnd", RegisterFile::other, ZYDIS_REGISTER_BND0, 4},
});

// Zydis lists ah to bh between bl and spl.
constexpr int high_byte_count = 4;

const RegisterClassFacts& facts_of(RegisterClass kind) {
  return register_classes.at(static_cast<std::size_t>(kind));
}

}  // namespace

RegisterFile file_of(RegisterClass kind) {
  return facts_of(kind).file;
}

int register_count(RegisterClass kind) {
  return facts_of(kind).count - (kind == RegisterClass::r8 ? high_byte_count : 0);
}

bool overlap(Register a, Register b) {
  const RegisterFile file = file_of(a.kind);
  return a.exists() && a.index == b.index &&
         (file == RegisterFile::other ? a.kind == b.kind : file == file_of(b.kind));
}

RegisterClass vector_class_holding(int bits) {
  if (bits <= 128) return RegisterClass::xmm;
  return bits <= 256 ? RegisterClass::ymm : RegisterClass::zmm;
}

std::string_view name_of(RegisterClass kind) {
  return facts_of(kind).name;
}

std::string_view name_of(Register reg) {
  return ZydisRegisterGetString(to_zydis(reg));
}

RegisterClass register_class_named(std::string_view name) {
  for (std::size_t kind = 1; kind < register_classes.size(); ++kind) {
    if (register_classes.at(kind).name == name) return static_cast<RegisterClass>(kind);
  }
  return RegisterClass::none;
}

ZydisRegister to_zydis(Register reg) {
  const bool past_high_bytes = reg.kind == RegisterClass::r8 && reg.index >= high_byte_count;
  return static_cast<ZydisRegister>(facts_of(reg.kind).first + reg.index +
                                    (past_high_bytes ? high_byte_count : 0));
}

Register from_zydis(ZydisRegister reg) {
  // Backwards, so that r8h claims its registers before r8, whose range spans them.
  for (std::size_t row = register_classes.size() - 1; row > 0; --row) {
    const auto kind = static_cast<RegisterClass>(row);
    int index = reg - facts_of(kind).first;
    if (index < 0 || index >= facts_of(kind).count) continue;
    if (kind == RegisterClass::r8 && index >= high_byte_count) index -= high_byte_count;
    return {kind, static_cast<std::uint8_t>(index)};
  }
  return {};
}

}  // namespace uopscope

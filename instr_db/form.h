#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/register.h"

namespace uopscope {

enum class OperandKind : std::uint8_t {
  reg,
  memory,
  address,  // LEA's operand: computed, never accessed.
  immediate,
  relative,
};

// What an operand holds, as far as that decides which values are safe to put in it.
enum class Element : std::uint8_t { integer, f16, f32, f64, f80 };

// The parts of an effective address. Memory operands are [base + displacement], plus a vector
// index for gathers and scatters; LEA has a form for each shape.
struct AddressShape {
  bool base = true;
  bool rip_relative = false;
  RegisterClass index = RegisterClass::none;
  bool scaled = false;
  std::uint8_t displacement_bits = 0;

  friend bool operator==(const AddressShape&, const AddressShape&) = default;
};

struct Operand {
  // Its name as the end of a latency: "op1", "mask", or for an implicit operand "rdx" or "[rsi]".
  std::string name;
  // Its spelling in the form's name, without mask decorations: "zmm", "m32{1to16}", "cl", "i8".
  std::string spelling;
  OperandKind kind = OperandKind::reg;
  RegisterClass register_class = RegisterClass::none;
  // The only register allowed here; for implicit memory, its base register.
  Register fixed;
  AddressShape address;
  std::uint16_t bits = 0;
  Element element = Element::integer;
  // A conditional or merge-masked write counts as a read too, since the old value may survive.
  bool read = false;
  bool written = false;
  // Implicit operands are absent from the form's name and from the encoding's operand list.
  bool implicit = false;

  [[nodiscard]] bool is_register() const { return kind == OperandKind::reg; }
  [[nodiscard]] bool is_memory() const { return kind == OperandKind::memory; }
  [[nodiscard]] bool is_write_mask() const { return name == "mask"; }
  [[nodiscard]] RegisterFile file() const { return file_of(register_class); }
};

enum class Encoding : std::uint8_t { legacy, amd3dnow, xop, vex, evex };
enum class Prefix : std::uint8_t { none, lock, rep, repe, repne };
enum class Masking : std::uint8_t { none, merge, zero };

// The arithmetic flags, at their positions in RFLAGS.
using FlagSet = std::uint16_t;
inline constexpr FlagSet carry_flag = 1U << 0U;
inline constexpr FlagSet parity_flag = 1U << 2U;
inline constexpr FlagSet adjust_flag = 1U << 4U;
inline constexpr FlagSet zero_flag = 1U << 6U;
inline constexpr FlagSet sign_flag = 1U << 7U;
inline constexpr FlagSet overflow_flag = 1U << 11U;
inline constexpr FlagSet arithmetic_flags =
    carry_flag | parity_flag | adjust_flag | zero_flag | sign_flag | overflow_flag;

// What the encoder needs beyond the operands. Only instr_db/ reads it.
struct EncodingRecipe {
  std::uint16_t mnemonic = 0;
  std::uint8_t operand_size_hint = 0;
  std::uint8_t broadcast = 0;
  // The operand whose register number is stored in an immediate byte, if any.
  std::int8_t register_in_immediate = -1;
  // An unmasked EVEX form still names k0 to the encoder.
  bool needs_k0 = false;
  // A last operand that Zydis shows and assemblers do not: clzero's rax, a long NOP's spare field.
  Register unshown;
};

// One instruction with one choice of operand kinds.
struct Form {
  std::string name;      // "vaddps zmm{k}{z}, zmm, m32{1to16}"
  std::string mnemonic;  // "vaddps"; conditions are spelt as in jz, jnb and jnle.
  // Explicit operands in order, with the write mask after the first; then the implicit ones.
  std::vector<Operand> operands;
  Encoding encoding = Encoding::legacy;
  Prefix prefix = Prefix::none;
  Masking masking = Masking::none;
  FlagSet flags_read = 0;
  FlagSet flags_written = 0;   // Including those left undefined.
  FlagSet flags_computed = 0;  // Those that depend on the inputs.
  std::string_view extension;  // "AVX512EVEX"
  std::string_view isa_set;    // "AVX512BW_512"
  std::string_view category;   // "AVX512"
  bool privileged = false;     // CPL 0 rather than 3.
  EncodingRecipe recipe;
};

}  // namespace uopscope

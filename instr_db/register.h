#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace uopscope {

enum class RegisterClass : std::uint8_t {
  none,
  r8,
  r8h,
  r16,
  r32,
  r64,
  st,
  mm,
  xmm,
  ymm,
  zmm,
  k,
  tmm,
  sreg,
  creg,
  dreg,
  bnd,
};

// Classes whose registers overlap share a file: al and rax, xmm0 and zmm0.
enum class RegisterFile : std::uint8_t { gpr, vector, mmx, mask, x87, other };

struct Register {
  RegisterClass kind = RegisterClass::none;
  // The number within the file, so al, ah and rax are all 0.
  std::uint8_t index = 0;

  [[nodiscard]] constexpr bool exists() const { return kind != RegisterClass::none; }
  [[nodiscard]] constexpr Register as(RegisterClass other) const { return {other, index}; }
  friend constexpr auto operator<=>(Register, Register) = default;
};

inline constexpr Register rax{RegisterClass::r64, 0};
inline constexpr Register rcx{RegisterClass::r64, 1};
inline constexpr Register rdx{RegisterClass::r64, 2};
inline constexpr Register rbx{RegisterClass::r64, 3};
inline constexpr Register rsp{RegisterClass::r64, 4};
inline constexpr Register rbp{RegisterClass::r64, 5};
inline constexpr Register rsi{RegisterClass::r64, 6};
inline constexpr Register rdi{RegisterClass::r64, 7};

[[nodiscard]] RegisterFile file_of(RegisterClass kind);
[[nodiscard]] bool overlap(Register a, Register b);
// How many registers the class has.
[[nodiscard]] int register_count(RegisterClass kind);
// xmm up to 128 bits, then ymm and zmm.
[[nodiscard]] RegisterClass vector_class_holding(int bits);
// As forms spell it: "r64", "xmm".
[[nodiscard]] std::string_view name_of(RegisterClass kind);
// The reverse; `none` for any other word.
[[nodiscard]] RegisterClass register_class_named(std::string_view name);
// As assembly spells it: "rax", "xmm3".
[[nodiscard]] std::string_view name_of(Register reg);

}  // namespace uopscope

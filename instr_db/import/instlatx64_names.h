#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace uopscope {

// How a row's text numbers its registers. Rows compete for the plain form in this order.
enum class RegisterChoice : std::uint8_t { distinct, unstated, same };

// The text of one row of an AIDA64 dump, such as "{EVEX} VDIVPS xmm (x/1.0f)".
struct AidaName {
  // In a spelling for match_form_name. Rows for special values abbreviate or omit the operands.
  std::string instruction;
  std::string mnemonic;
  // What sets the row apart from the plain form, if anything: "x/1.0f", "misaligned by 4".
  std::string special_case;
  RegisterChoice registers = RegisterChoice::unstated;
  // The first register's number is that of no other operand.
  bool destination_is_apart = false;
};

// Nothing for a row that times several instructions together.
[[nodiscard]] std::optional<AidaName> parse_aida_name(std::string_view text);

}  // namespace uopscope

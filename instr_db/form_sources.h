#pragma once

#include <span>
#include <string_view>
#include <vector>

// Where the catalogue's candidates come from: asmjit's signatures, and rows of our own for what
// it lacks. A candidate may be wrong; it becomes a form only if Zydis encodes and decodes it.
namespace uopscope {

// Explicit operands, spelt as in a form's name: {"r64", "m64"}.
using OperandList = std::vector<std::string_view>;

[[nodiscard]] std::vector<OperandList> candidate_operands(std::string_view mnemonic);

// A mnemonic that assemblers use for one operand size of what Zydis calls `base`.
struct SizedMnemonic {
  std::string_view name;
  std::string_view base;
  int operand_bits;
};

[[nodiscard]] std::span<const SizedMnemonic> sized_mnemonics();

}  // namespace uopscope

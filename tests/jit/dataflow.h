#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "jit/kernel.h"

// Follows a kernel's dependencies from its bytes alone, as Zydis decodes them. It shares no logic
// with the planners, so that each checks the other.
namespace uopscope {

struct DecodedLine {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

// Throws if the bytes are not all instructions.
[[nodiscard]] std::vector<DecodedLine> decode_lines(std::span<const std::uint8_t> code);

class Dataflow {
 public:
  // Of a kernel with one copy of its body.
  explicit Dataflow(const Kernel& kernel);

  // The lines at one position in each instance's stretch of the body.
  struct Subject {
    std::size_t position = 0;
    std::size_t period = 1;
  };
  struct Pair {
    std::string from;
    std::string to;
  };

  [[nodiscard]] const std::vector<DecodedLine>& body() const { return body_; }

  // For each trip, how often the longest loop-carried chain passes through the subject from one
  // named end to the other. The loop's own `dec` cuts what it would cut.
  [[nodiscard]] double passes_through(const Subject& subject, const Pair& pair) const;
  // The same for any chain that avoids that pair, counting every line on it.
  [[nodiscard]] double longest_other_chain(const Subject& subject, const Pair& pair) const;
  // For each trip, how many lines with this mnemonic the longest loop-carried chain holds.
  [[nodiscard]] double longest_chain_of(ZydisMnemonic mnemonic) const;

 private:
  template <typename Weight>
  [[nodiscard]] double growth(Weight weight, bool loop_writes_flags) const;

  std::vector<DecodedLine> setup_;
  std::vector<DecodedLine> body_;
};

}  // namespace uopscope

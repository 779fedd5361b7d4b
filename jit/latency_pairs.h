#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "instr_db/form.h"

namespace uopscope {

// One end of a latency.
struct End {
  enum class Part : std::uint8_t { value, base, index, flags };

  Part part = Part::value;
  std::size_t operand = 0;  // Unused for the flags.

  friend bool operator==(const End&, const End&) = default;
};

struct LatencyPair {
  End from;
  End to;
};

// "op1", "op2.base", "flags", "rdx".
[[nodiscard]] std::string name_of(const Form& form, const End& end);

// Every input against every output, and each explicit destination against itself, since some
// cores wait for a destination that the instruction does not read.
[[nodiscard]] std::vector<LatencyPair> latency_pairs(const Form& form);

// The pair to report when all of a file's operands are one register, if they can be.
[[nodiscard]] std::optional<LatencyPair> same_register_pair(const Form& form);

[[nodiscard]] bool is_data_in_memory(const Form& form, const End& end);

// Whether the architecture makes `from` an input at all.
[[nodiscard]] bool is_true_input(const Form& form, const End& from);

}  // namespace uopscope

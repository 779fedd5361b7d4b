#pragma once

#include <string_view>
#include <vector>

#include "analysis/ports/port_map.h"
#include "instr_db/cpu_identity.h"

namespace uopscope {

// A form that is one uop on most cores. Timing decides whether it is here, and on which ports.
struct BlockerCandidate {
  std::string_view instruction_class;
  const Form* form = nullptr;
  ExecutionUnit::Kind unit = ExecutionUnit::Kind::integer;
};

// For each class of instruction, the first form that this CPU has.
[[nodiscard]] std::vector<BlockerCandidate> blocker_candidates(const CpuIdentity& cpu);

// Whether the form moves a value from a vector, mask or x87 register to an integer one or the
// flags.
[[nodiscard]] bool crosses_to_integer(const Form& form);

// Whether the two can run side by side on the ports that each has alone. On Intel cores 512-bit
// code closes one vector port, which changes the sets of narrower vector forms.
[[nodiscard]] bool keeps_its_ports_beside(const Form& blocker, int blocker_ports, const Form& other,
                                          const CpuIdentity& cpu);

// Whether it works on vector, mask or x87 registers, or on numbers that only those can hold.
[[nodiscard]] bool needs_vector_unit(const Form& form);

[[nodiscard]] bool has_integer_register(const Form& form);
[[nodiscard]] bool has_register_of(const Form& form, RegisterClass kind);

}  // namespace uopscope

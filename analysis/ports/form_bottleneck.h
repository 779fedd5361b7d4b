#pragma once

#include <optional>
#include <string>

#include "instr_db/table.h"

namespace uopscope {

// What was measured about one form's stream.
struct StreamLimits {
  double cycles = 0;  // Its throughput.
  // The time that its busiest ports need, and their name, if its ports are known.
  std::optional<double> port_cycles;
  std::string busiest_ports;
  // The time that its slots need, with those of any helpers.
  std::optional<double> front_end_cycles;
  bool is_microcoded = false;
  // Each instance waits for the one before it whatever its operands: locks and fences.
  bool is_ordered = false;
  bool is_branch = false;
};

[[nodiscard]] Bottleneck bottleneck_of(const StreamLimits& limits);

}  // namespace uopscope

#pragma once

#include <string>
#include <vector>

#include "analysis/snippet/critical_chain.h"
#include "analysis/snippet/verdict.h"
#include "instr_db/microarchitecture.h"

namespace uopscope {

// The cycles for which each instruction keeps each port busy in an iteration, if the scheduler
// spreads the work as evenly as it can.
struct PortPressure {
  std::vector<std::string> ports;
  std::vector<std::vector<double>> cycles;  // By row, then by port.
};

struct ResourceLimits {
  // The front end's, each unit's busiest ports, loads and stores, and units that are not pipelined.
  std::vector<Limit> limits;
  PortPressure pressure;
  // Rows that nothing is known of. Each counts as a slot and a cycle of latency.
  std::vector<std::size_t> unknown_rows;
};

[[nodiscard]] ResourceLimits resource_limits_of(const Path& path, const FormCosts& costs,
                                                const Microarchitecture& uarch);

// The slowest comes last.
void add_chain_limits(const std::array<CriticalChain, 2>& chains, std::vector<Limit>& limits);

[[nodiscard]] bool uses_512_bits(const Path& path);

}  // namespace uopscope

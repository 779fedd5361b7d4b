#pragma once

#include <optional>
#include <vector>

#include "analysis/memory/cores_results.h"
#include "bench/memory/core_team.h"
#include "bench/topology.h"

namespace uopscope {

struct CoresOptions {
  // All different. The first receives, and senders are taken from the rest in order.
  std::vector<int> cpus;
  bool all_pairs = false;
  // By default 1, 2, 4 and 8, as far as the CPUs allow.
  std::optional<int> senders;
  bool shared_line = true;
  bool separate_lines = true;
  int messages = 1000;
  int repeats = 101;
};

// Throws Error(unsupported) if there are too few CPUs.
void require_enough_cpus(const CoresOptions& options);

// Everything but the results' microarchitecture and source.
[[nodiscard]] CoresResults measure_cores(CoreTeam& team, const Topology& topology,
                                         const CoresOptions& options);

}  // namespace uopscope

#pragma once

#include <span>
#include <vector>

#include "analysis/memory/cores_results.h"

namespace uopscope {

// One CPU's time for one repeat.
struct Lap {
  double cycles = 0;
  double ns = 0;
};

struct SenderLaps {
  int cpu = 0;
  // Every sender has as many, and those at one index started at the same moment.
  std::vector<Lap> together;
  std::vector<Lap> alone;
};

[[nodiscard]] Repeated over_repeats(std::vector<double> values);

// 1 if all are equal, down to 1/n if one has everything.
[[nodiscard]] double jain_index(std::span<const double> shares);

// Fills in the senders, the rate and the fairness, given each sender's number of messages.
void summarise_contention(Contention& contention, std::span<const SenderLaps> senders,
                          int messages);

}  // namespace uopscope

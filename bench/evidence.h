#pragma once

#include <string>
#include <vector>

#include "bench/sampler.h"

namespace uopscope {

// What lies behind one figure, for --explain.
struct Evidence {
  struct Run {
    std::string title;
    std::string assembly;
    std::uint64_t instances = 0;  // That a sample spans.
    std::vector<Visit> visits;
    Estimate estimate;
  };

  std::string figure;  // "latency op2 to op1"
  std::vector<Run> runs;
  std::string arithmetic;

  void add_run(std::string title, const Trial& trial) {
    runs.push_back({std::move(title), listing_of(trial.kernel),
                    trial.trips * trial.kernel.instances, trial.visits, trial.estimate});
  }
};

}  // namespace uopscope

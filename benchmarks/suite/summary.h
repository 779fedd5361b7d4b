#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/suite/job.h"
#include "support/error.h"

namespace uopscope::suite {

// All that the runs of one job at one size came to.
struct Outcome {
  std::vector<Cost> runs;
  std::optional<ExitStatus> failure;
};

// By a job's name and the index of its size.
using Outcomes = std::map<std::pair<std::string, std::size_t>, Outcome>;

struct Summary {
  // The table of docs/speed.md, and below it each failure, missed target and excess growth.
  std::string markdown;
  ExitStatus status = ExitStatus::done;
};

[[nodiscard]] Summary summarise(std::span<const Job> jobs, const Outcomes& outcomes);

}  // namespace uopscope::suite

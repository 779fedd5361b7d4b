#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/suite/cost.h"
#include "benchmarks/suite/workspace.h"

namespace uopscope::suite {

// The amount of a job's input, and the most that it should cost.
struct Size {
  std::size_t amount = 1;
  std::optional<double> target_seconds;
  std::optional<double> target_megabytes;
};

// One timed run. It throws Error if it fails, with the status `unsupported` if it cannot run here.
using Work = std::function<Cost()>;

// One row of the table in docs/speed.md, and one Google Benchmark for each of its sizes.
struct Job {
  std::string name;
  std::string input;  // What the amounts count, or the whole description if there is one size.
  // One size, or three: small, large, and ten times large.
  std::vector<Size> sizes{1};
  // Makes the input, untimed.
  std::function<Work(std::size_t amount)> prepare;
  // Set if each run takes another input, so that time must not decide how many are run.
  std::optional<int> runs;
};

inline constexpr std::string_view sweep_job = "sweep";
inline constexpr std::string_view sweep_without_ports_job = "sweep_no_ports";
inline constexpr std::string_view cult_job = "cult";

// The jobs keep a reference to the workspace.
[[nodiscard]] std::vector<Job> command_jobs(const Workspace& workspace);
[[nodiscard]] std::vector<Job> sweep_jobs(const Workspace& workspace,
                                          const std::optional<std::string>& cult);
[[nodiscard]] std::vector<Job> library_jobs(const Workspace& workspace);

}  // namespace uopscope::suite

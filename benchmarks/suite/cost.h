#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// What a piece of work costs in time and memory.
namespace uopscope::suite {

struct Cost {
  double seconds = 0;
  // With the children that it waited for, such as uopscope's worker, `as` and llvm-mca.
  double cpu_seconds = 0;
  // The resident set of the largest of those processes.
  std::int64_t peak_bytes = 0;
};

struct ChildResult {
  int exit_status = 0;  // 128 + N after signal N.
  Cost cost;
};

// Runs `work` in a forked child, whose exit status it gives. Linux counts the memory that a child
// inherits in its peak, so work that needs much belongs in a child, where it leaves no trace.
[[nodiscard]] ChildResult run_in_child(const std::function<int()>& work);

// From start to exit. The output is thrown away, and the messages go to `log`.
[[nodiscard]] ChildResult run_command(std::vector<std::string> command,
                                      const std::filesystem::path& log);

// The peak is that of this whole process while the work lasts.
[[nodiscard]] Cost cost_in_process(const std::function<void()>& work);

}  // namespace uopscope::suite

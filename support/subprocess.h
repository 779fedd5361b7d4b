#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uopscope {

struct ProgramRun {
  // The program, found on PATH unless it holds a slash, and its arguments. No shell reads them.
  std::vector<std::string> command;
  std::string_view input;
  // Empty for no limit.
  std::optional<std::chrono::milliseconds> time_limit = std::chrono::minutes(2);
  std::size_t output_limit = std::size_t{1} << 30U;  // Also for each file that it writes.
  // The program reads our standard input and prints to our standard error; nothing is captured.
  bool interactive = false;
};

struct ProgramResult {
  // As a shell reports it: 128 + N after signal N.
  int exit_status = 0;
  std::string out;
  std::string err;
};

// Runs a program to its end. Throws Error if it cannot start or passes a limit. The program dies
// with the calling thread, and so, unless it is interactive, does its process group on return.
[[nodiscard]] ProgramResult run_program(const ProgramRun& run);

// The executable file that run_program would start for `name`.
[[nodiscard]] std::optional<std::filesystem::path> find_program(std::string_view name);

// The folders of PATH, in order.
[[nodiscard]] std::vector<std::filesystem::path> program_folders();

}  // namespace uopscope

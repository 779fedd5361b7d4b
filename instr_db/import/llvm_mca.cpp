#include "instr_db/import/llvm_mca.h"

#include <fmt/format.h>

#include <map>

#include "support/error.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr int oldest_usable_llvm = 19;  // The first with -skip-unsupported-instructions.
constexpr int first_llvm_with_full_tables = 21;

std::int64_t llvm_major(std::string_view version) {
  return parse_integer(version.substr(0, version.find('.'))).value_or(0);
}

// The word after `label` in a program's output; empty if there is none.
std::string word_after_label(std::string_view text, std::string_view label) {
  const std::size_t start = text.find(label);
  if (start == std::string_view::npos) {
    return "";
  }
  text = trim(text.substr(start + label.size()));
  return std::string(text.substr(0, text.find_first_of(" \r\n")));
}

std::string llvm_version_of(const std::filesystem::path& program) {
  return word_after_label(run_program({{program, "--version"}}).out, "LLVM version");
}

// Debian installs llvm-mca-N for each version, and a plain llvm-mca that is often the oldest.
std::filesystem::path newest_llvm_mca() {
  constexpr std::string_view numbered = "llvm-mca-";
  std::map<std::int64_t, std::filesystem::path> by_version;
  for (const std::filesystem::path& folder : program_folders()) {
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
      const std::string name = file.path().filename();
      if (!name.starts_with(numbered)) {
        continue;
      }
      by_version.emplace(llvm_major(name.substr(numbered.size())), file.path());
    }
  }
  if (const auto plain = find_program("llvm-mca")) {
    by_version.emplace(llvm_major(llvm_version_of(*plain)), *plain);
  }
  if (by_version.empty()) {
    throw Error(ExitStatus::unsupported,
                "llvm-mca is not on PATH; install LLVM 21 or later (Debian's package is llvm-22), "
                "or give its path with --llvm-mca");
  }
  return by_version.rbegin()->second;
}

}  // namespace

LlvmMca::LlvmMca(const std::optional<std::filesystem::path>& path) {
  if (path && !find_program(path->native())) {
    throw Error(ExitStatus::bad_input, "there is no llvm-mca at '" + path->native() + "'");
  }
  program_ = path ? *path : newest_llvm_mca();
  version_ = llvm_version_of(program_);
  if (version_.empty()) {
    throw Error(ExitStatus::bad_input,
                "'" + program_.native() + "' is not llvm-mca: it does not print an LLVM version");
  }
  if (llvm_major(version_) < oldest_usable_llvm) {
    throw Error(ExitStatus::unsupported,
                fmt::format("'{}' is from LLVM {}, and version {} or later is needed; give the "
                            "path of a newer llvm-mca with --llvm-mca",
                            program_.native(), version_, oldest_usable_llvm));
  }
}

bool LlvmMca::has_full_tables() const {
  return llvm_major(version_) >= first_llvm_with_full_tables;
}

std::string LlvmMca::run(std::string_view cpu, std::vector<std::string> options,
                         std::string_view assembly) const {
  options.insert(options.begin(), {program_, "-mtriple=x86_64", fmt::format("-mcpu={}", cpu)});
  ProgramResult result = run_program({std::move(options), assembly});
  if (contains(result.err, "is not a recognized processor")) {
    throw Error(ExitStatus::bad_input,
                fmt::format("LLVM {} has no model of {}", version_, in_quotes(cpu)));
  }
  if (result.exit_status != 0) {
    const std::vector<std::string_view> lines = split_lines(trim(result.err));
    throw Error(ExitStatus::failed,
                fmt::format("{} failed with status {}: {}", program_.native(), result.exit_status,
                            lines.empty() ? "it printed no reason" : lines.back()));
  }
  return std::move(result.out);
}

double LlvmMca::cycles_per_iteration(std::string_view cpu, std::string_view assembly) const {
  const std::string report = run(
      cpu,
      {fmt::format("-iterations={}", simulated_iterations), "-all-views=false", "-summary-view"},
      assembly);
  const auto cycles = parse_number(word_after_label(report, "Total Cycles:"));
  if (!cycles) {
    throw Error(ExitStatus::failed, program_.native() + " printed no total of cycles");
  }
  return *cycles / simulated_iterations;
}

}  // namespace uopscope

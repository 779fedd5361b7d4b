#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/import/import.h"

namespace uopscope {

// An installed llvm-mca.
class LlvmMca {
 public:
  // Enough for filling the pipeline to cost little.
  static constexpr int simulated_iterations = 300;

  // The program at `path`, or the newest on PATH. Throws if there is none of version 19 or later.
  explicit LlvmMca(const std::optional<std::filesystem::path>& path);

  [[nodiscard]] const std::filesystem::path& program() const { return program_; }
  [[nodiscard]] const std::string& version() const { return version_; }  // "22.1.8"
  // Whether it prints opcodes and groups of ports, as it does from version 21.
  [[nodiscard]] bool has_full_tables() const;

  // Its report on `assembly`. Throws if it fails or does not know `cpu`.
  [[nodiscard]] std::string run(std::string_view cpu, std::vector<std::string> options,
                                std::string_view assembly) const;

  // The cycles that an iteration of `assembly` takes in its simulation of `cpu`.
  [[nodiscard]] double cycles_per_iteration(std::string_view cpu, std::string_view assembly) const;

 private:
  std::filesystem::path program_;
  std::string version_;
};

// LLVM's model of `cpu` for every form that `uarch` supports.
[[nodiscard]] Imported import_llvm_model(const LlvmMca& mca, const std::string& cpu,
                                         const Microarchitecture& uarch);

}  // namespace uopscope

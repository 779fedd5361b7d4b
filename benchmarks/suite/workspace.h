#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "benchmarks/suite/cost.h"
#include "benchmarks/suite/inputs.h"

namespace uopscope::suite {

// A temporary folder for the inputs, and the program under test with a data folder inside it.
class Workspace {
 public:
  Workspace(std::string program, Seed seed);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // The path of a generated file. It is made once for each name and amount, in a child process.
  [[nodiscard]] std::string input(const std::string& name, std::size_t amount,
                                  const Generator& generate) const;
  // The names of forms that this CPU can measure, drawn at random.
  [[nodiscard]] std::vector<std::string> host_forms(std::size_t count) const;

  // Where the program looks for the user's tables.
  [[nodiscard]] std::filesystem::path stored_tables() const;
  void forget_stored_tables() const;

  // These throw Error with the program's status and messages, unless it did its work.
  [[nodiscard]] Cost run_uopscope(std::vector<std::string> arguments) const;
  [[nodiscard]] Cost run(const std::vector<std::string>& command) const;

 private:
  std::string program_;
  Seed seed_;
  std::filesystem::path folder_;
};

}  // namespace uopscope::suite

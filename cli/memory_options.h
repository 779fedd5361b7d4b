#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

// --save and --show, which `memory` and `cores` share.
namespace uopscope {

// `before`, then those two.
[[nodiscard]] std::vector<Parameter> with_stored_result_parameters(std::vector<Parameter> before);

struct ResultFile {
  std::string text;
  std::string origin;  // For messages.
};

// What --show names, if it was given: a file, or a microarchitecture's stored results.
[[nodiscard]] std::optional<ResultFile> results_to_show(const Arguments& arguments,
                                                        std::string_view command);

// Does what --save asks. Make it before the work starts: it throws if the file cannot be written.
class ResultSaver {
 public:
  ResultSaver(const Arguments& arguments, std::string_view uarch, std::string_view command);

  void save(std::string_view json) const;

 private:
  std::optional<std::filesystem::path> path_;
};

}  // namespace uopscope

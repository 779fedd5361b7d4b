#pragma once

#include <string>
#include <vector>

#include "bench/snippet/snippet_result.h"
#include "cli/output.h"

namespace uopscope {

// One kernel on one CPU.
struct RunReport {
  std::string kernel;  // Its file and its loop, as far as they are needed to tell kernels apart.
  std::string uarch;
  std::string cpu;  // As users know it: "Zen 3", "Zen 4 (zen4:llvm)".
  bool is_predicted = false;
  // Without their forms. A measurement has one, which describes the machine.
  std::vector<Table> sources;
  SnippetResult result;
};

[[nodiscard]] View run_view(const std::vector<RunReport>& reports, Format format);
[[nodiscard]] std::string run_json(const std::vector<RunReport>& reports);

}  // namespace uopscope

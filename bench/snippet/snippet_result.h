#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/snippet/resource_limits.h"
#include "bench/machine.h"
#include "jit/snippet/subject.h"
#include "support/error.h"

namespace uopscope {

// What is known of one loop or one stretch of straight-line code. Figures are for an iteration.
struct SnippetResult {
  struct Row {
    std::string text;
    int line = 0;
  };

  std::string name;  // May be empty.
  bool is_loop = false;
  // Why there is no figure. If this is set, nothing below is.
  std::optional<Error> refusal;

  std::vector<Row> rows;
  double cycles = 0;
  double spread = 0;
  std::string unstable;  // Why the figure did not settle; empty if it did.
  std::optional<double> unrolled_cycles;
  double instructions = 0;
  std::optional<Verdict> verdict;
  PortPressure pressure;
  EventCounts counts;
  // Forms, or instructions that have none, for which there were no figures.
  std::vector<std::string> unknown_forms;
  std::vector<std::string> assumptions;
  std::vector<std::string> notes;
};

// With its name and rows filled in.
[[nodiscard]] SnippetResult result_for(const Subject& subject);

// Takes the pressure and the unknown forms.
void add_resources(const Subject& subject, const ResourceLimits& resources, SnippetResult& result);

}  // namespace uopscope

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/findings.h"
#include "cli/output.h"
#include "instr_db/table.h"

namespace uopscope {

// What changed since a baseline.
struct BaselineChanges {
  std::vector<Finding> fixed;
  std::size_t still_wrong = 0;  // Figures.
};

struct ValidationReport {
  std::string table;
  std::string reference;  // Empty for a check of the table against itself.
  std::vector<const Table*> sources;
  Margins margins;
  std::size_t forms = 0;
  // With a baseline, only those that it did not have.
  std::vector<Finding> findings;
  std::vector<Finding> explained;
  std::optional<BaselineChanges> baseline;
  // Disputes that measuring again did not bear out.
  std::size_t withdrawn = 0;
  // Parallel to `findings`, or empty. A finding without a reproducer has an empty path.
  std::vector<std::string> reproducers;
};

// "latency op2 -> op1 is 4, against 3"
[[nodiscard]] std::string describe_discrepancy(const Discrepancy& discrepancy);

// Text and Markdown show at most `rows` findings under each heading.
[[nodiscard]] View validation_view(const ValidationReport& report, Format format, std::size_t rows);

}  // namespace uopscope

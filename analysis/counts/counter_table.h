#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/counts/kernel_counts.h"

namespace uopscope {

struct CounterTable {
  std::vector<KernelCounts> kernels;
  // About columns and rows that were passed over.
  std::vector<std::string> warnings;
};

// Reads a table with one kernel a row; nothing if the text is not such a table. Throws Error,
// naming the line, for a bad row.
[[nodiscard]] std::optional<CounterTable> read_counter_table(std::string_view text);

}  // namespace uopscope

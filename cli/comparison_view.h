#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/comparison.h"
#include "cli/output.h"

namespace uopscope {

// One argument of `compare`, and the tables that it came to.
struct ComparedSide {
  std::string name;  // Short, for a column's title.
  std::span<const Table> tables;
  std::vector<SourcedEntry> entries;

  // The kinds of source that its entries come from.
  [[nodiscard]] std::set<std::string_view> kinds() const;
};

// Text and Markdown have at most `rows` rows of forms.
[[nodiscard]] View comparison_view(const Comparison& comparison, const ComparedSide& a,
                                   const ComparedSide& b, Format format, std::size_t rows);

}  // namespace uopscope

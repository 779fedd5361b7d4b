#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/findings.h"
#include "instr_db/table_entries.h"

namespace uopscope {

struct CrossCheck {
  std::size_t forms = 0;  // That both sides have.
  // At most one for each form and aspect.
  std::vector<Discrepancy> discrepancies;
};

// Where `entries` differ from `reference` by more than the margins.
[[nodiscard]] CrossCheck check_against(std::span<const SourcedEntry> entries,
                                       std::span<const SourcedEntry> reference,
                                       const Margins& margins);

// Gives each discrepancy between `entries` and `reference` the verdict of a third table.
void add_verdicts(std::vector<Discrepancy>& discrepancies, std::span<const SourcedEntry> entries,
                  std::span<const SourcedEntry> reference, std::span<const SourcedEntry> referee,
                  const Margins& margins);

}  // namespace uopscope

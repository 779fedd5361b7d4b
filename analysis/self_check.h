#pragma once

#include <span>
#include <vector>

#include "analysis/findings.h"
#include "instr_db/table_entries.h"

namespace uopscope {

// Where entries contradict themselves or their core: impossible values, throughput against ports
// and the core's width, and uops against ports. A gap that the core's design accounts for comes
// back as explained.
[[nodiscard]] std::vector<Discrepancy> check_against_itself(std::span<const SourcedEntry> entries,
                                                            const Margins& margins);

// Forms that one table lists more than once.
[[nodiscard]] std::vector<Discrepancy> repeated_forms(const Table& table);

}  // namespace uopscope

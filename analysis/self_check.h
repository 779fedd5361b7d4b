#pragma once

#include <span>

#include "analysis/cross_check.h"
#include "instr_db/table_entries.h"

namespace uopscope {

// Where the tables' best entries contradict themselves or their core: impossible values, throughput
// against ports and the core's width, and uops against ports. Also forms that a table repeats. A
// gap that the core's design accounts for comes back as explained.
[[nodiscard]] CrossCheck check_against_itself(std::span<const Table> tables,
                                              const Margins& margins);

}  // namespace uopscope

#pragma once

#include <span>

#include "cli/view.h"
#include "instr_db/table_store.h"

namespace uopscope {

// A line for each of the tables' microarchitectures that has stored results of `memory` or `cores`.
// Adds nothing if none has.
void add_memory_summary(View& view, const TableStore& store, std::span<const Table* const> tables);

}  // namespace uopscope

#pragma once

#include <optional>
#include <string_view>

#include "analysis/memory/cores_results.h"
#include "analysis/memory/memory_results.h"
#include "instr_db/table_store.h"

// Results of `memory` and `cores` are stored at <uarch>/system/<command>.json, beside the tables.
namespace uopscope {

// The user's results for this microarchitecture, or else the shipped ones. A damaged file throws.
[[nodiscard]] std::optional<MemoryResults> stored_memory_results(const TableStore& store,
                                                                 std::string_view uarch);
[[nodiscard]] std::optional<CoresResults> stored_cores_results(const TableStore& store,
                                                               std::string_view uarch);

}  // namespace uopscope

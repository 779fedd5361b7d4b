#pragma once

#include <string>
#include <string_view>

#include "analysis/memory/cores_results.h"
#include "analysis/memory/memory_results.h"

// The documents that `memory` and `cores` print and store.
namespace uopscope {

[[nodiscard]] std::string to_json(const MemoryResults& results);
[[nodiscard]] std::string to_json(const CoresResults& results);

// These throw Error(bad_input), naming `origin` and the cause, for any other text.
[[nodiscard]] MemoryResults memory_results_from_json(std::string_view json,
                                                     std::string_view origin);
[[nodiscard]] CoresResults cores_results_from_json(std::string_view json, std::string_view origin);

}  // namespace uopscope

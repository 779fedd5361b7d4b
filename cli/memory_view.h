#pragma once

#include "analysis/memory/memory_results.h"
#include "cli/view.h"

namespace uopscope {

// For every format.
[[nodiscard]] View memory_view(const MemoryResults& results);

}  // namespace uopscope

#pragma once

#include "analysis/memory/cores_results.h"
#include "cli/view.h"

namespace uopscope {

// For every format.
[[nodiscard]] View cores_view(const CoresResults& results);

}  // namespace uopscope

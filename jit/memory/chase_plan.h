#pragma once

#include "instr_db/features.h"
#include "jit/plan.h"

namespace uopscope {

// Independent chains of `mov r64, [r64]` through a working set; an instance is one load. Chains
// for which no register is left go through their cursors in memory, and those are helpers.
[[nodiscard]] Plan plan_chase(const WorkingSet& working_set, const FeatureSet& target);

}  // namespace uopscope

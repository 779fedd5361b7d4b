#pragma once

#include "instr_db/features.h"
#include "jit/plan.h"

namespace uopscope {

// Jumps, calls and returns.
[[nodiscard]] bool is_branch(const Form& form);

// Whether it can be measured both falling through and taken.
[[nodiscard]] bool has_taken_variant(const Form& form);

// A stream of perfectly predictable branches. A call is measured with its return.
[[nodiscard]] Plan plan_branches(const Form& form, const FeatureSet& target, bool taken);

}  // namespace uopscope

#pragma once

#include <string>
#include <vector>

#include "analysis/findings.h"
#include "analysis/telling_mix.h"
#include "instr_db/microarchitecture.h"
#include "jit/plan.h"

namespace uopscope {

struct ReproducerPlan {
  Plan plan;
  std::string description;  // "a chain from op2 to op1 through 2 instances"
};

// Loop bodies whose time should show the discrepancy, the most promising first; none for a form
// that no plain loop can hold. `reference` is null for a table that contradicts itself.
[[nodiscard]] std::vector<ReproducerPlan> plan_reproducers(const Discrepancy& discrepancy,
                                                           const Entry& entry,
                                                           const Entry* reference,
                                                           const TellingMixFinder& mixes,
                                                           const Microarchitecture& uarch);

}  // namespace uopscope

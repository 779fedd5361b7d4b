#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/evidence.h"
#include "cli/view.h"

namespace uopscope {

// Each figure's kernels, raw samples and arithmetic, by form.
void add_evidence(View& view, const std::map<std::string, std::vector<Evidence>>& evidence,
                  double quiet_nop_cycles);

}  // namespace uopscope

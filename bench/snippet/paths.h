#pragma once

#include "analysis/snippet/path.h"
#include "bench/snippet/trace.h"

namespace uopscope {

// The first iterations of a trace.
[[nodiscard]] Path traced_path(const Subject& subject, const Trace& trace);

// Without running anything: no branch is taken unless it has to be.
[[nodiscard]] Path planned_path(const Subject& subject);

// Each form once.
[[nodiscard]] std::vector<const Form*> forms_in(const Subject& subject);

}  // namespace uopscope

#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/single_figures.h"
#include "support/error.h"

namespace uopscope {

// Registers the forms' figures with Google Benchmark, and runs it with these --benchmark_ flags.
[[nodiscard]] ExitStatus run_form_benchmarks(HostSession& session, SingleFigures& figures,
                                             std::span<const Form* const> forms,
                                             std::vector<std::string> flags);

}  // namespace uopscope

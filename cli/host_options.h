#pragma once

#include <vector>

#include "bench/host_session.h"
#include "cli/command.h"

namespace uopscope {

// `before`, then the options of every command that measures.
[[nodiscard]] std::vector<Parameter> with_host_parameters(std::vector<Parameter> before);

[[nodiscard]] HostOptions host_options_of(const Arguments& arguments);

}  // namespace uopscope

#pragma once

#include <optional>

#include "analysis/ports/port_map.h"
#include "bench/sampler.h"

namespace uopscope {

// Finds the core's port sets and a blocker for each, by timing; a tenth of a second's work.
// Nothing if the timings make no sense as ports, as on a core that is never quiet or an emulator.
[[nodiscard]] std::optional<PortMap> discover_ports(Sampler& sampler);

}  // namespace uopscope

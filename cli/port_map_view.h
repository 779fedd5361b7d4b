#pragma once

#include "analysis/ports/port_map.h"
#include "cli/view.h"

namespace uopscope {

// The port diagram: a column for each port, and a row for each class of instruction. `table` holds
// the same map and its source.
[[nodiscard]] View port_map_view(const PortMap& map, const Table& table);

}  // namespace uopscope

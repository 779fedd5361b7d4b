#pragma once

#include "analysis/ports/port_map.h"
#include "instr_db/port_anchors.h"

namespace uopscope {

// Gives every port a name: the vendor's where the anchors fit what was found, and otherwise a
// number after ALU, FP, LS or, on a core whose integer and vector uops share ports, EX.
void name_ports(PortMap& map, const PortNames& names);

}  // namespace uopscope

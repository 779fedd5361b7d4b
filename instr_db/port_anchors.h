#pragma once

#include <span>
#include <string_view>

#include "instr_db/microarchitecture.h"

// What vendors call the ports. Timing finds which instructions share which ports but cannot find
// their names, so a few instructions lend theirs. An anchor that the timing contradicts is ignored.
namespace uopscope {

struct PortAnchor {
  std::string_view instruction_class;  // As in bench/ports/blocker_candidates.cpp.
  std::string_view ports;
  // Counters and published tables name these ports only together, whichever of them is used.
  bool is_lumped = false;
};

struct PortNames {
  std::span<const PortAnchor> anchors;
  // Where a store's address is computed, if that is a port apart from the one for its data.
  std::string_view store_address;
};

// Empty for a core whose ports are simply numbered.
[[nodiscard]] PortNames port_names_of(const CoreDesign& core);

}  // namespace uopscope

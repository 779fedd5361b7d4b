#pragma once

#include <string_view>

#include "bench/perf_events.h"
#include "instr_db/microarchitecture.h"

namespace uopscope {

// The event that a user names: one of pmu_of(core), a raw one as perf spells it ("r01c2"), or any
// that libpfm4 knows on this machine. Throws Error(bad_input) for an unknown name, and for one
// that asks for more than user mode, as "cycles:k" does.
[[nodiscard]] PerfEvent event_named(std::string_view name, const CoreDesign& core,
                                    CoreKind kind = CoreKind::uniform);

}  // namespace uopscope

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/kernel_counters.h"
#include "instr_db/cpu_identity.h"

namespace uopscope {

enum class Method : std::uint8_t { automatic, clock, counters };

// What to count on the CPU that the calling thread is pinned to: its cycles, the uop events that
// are known for it, and `extra_events`. Nothing if the clock is to be used. Throws
// Error(unsupported), with the remedy, if counters were asked for and do not work.
[[nodiscard]] std::optional<CounterSetup> choose_counters(
    const CpuIdentity& cpu, Method method, const std::vector<std::string>& extra_events);

}  // namespace uopscope

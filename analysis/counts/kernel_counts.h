#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "instr_db/microarchitecture.h"

namespace uopscope {

// What a hardware event tells about a program, whatever its name on some CPU.
enum class Counted : std::uint8_t {
  cycles,
  instructions,
  branches,
  branch_misses,
  loads,
  stores,
  l1_misses,
  llc_misses,
  cache_misses,  // perf's generic event: last-level misses on Intel, L2 misses on AMD.
  uops,
  // Cycles.
  llc_stalls,
  memory_stalls,
  back_end_stalls,
  front_end_stalls,
  // Top-down: issue slots, or any common multiple of them.
  slots,
  retiring_slots,
  speculation_slots,
  front_end_slots,
  back_end_slots,
  memory_slots,
  mispredict_slots,
};
inline constexpr std::size_t counted_kinds =
    static_cast<std::size_t>(Counted::mispredict_slots) + 1;

// The uops that one port, or several counted together, received.
struct PortCount {
  std::string ports;  // "p23A"
  int port_count = 1;
  double uops = 0;
};

// The counters of one program or kernel. One that was not counted is unknown, not zero.
struct KernelCounts {
  std::string name;
  // The command line that was counted, if known.
  std::vector<std::string> command;
  CoreKind core_kind = CoreKind::uniform;
  std::array<std::optional<double>, counted_kinds> counts;
  std::vector<PortCount> ports;
  // The least share of the time for which an event had a counter. Under 1, counts are estimates.
  double least_running = 1;
  // Some events count only user or kernel mode, and others do not.
  bool mixes_modes = false;

  std::optional<double>& operator[](Counted what) {
    return counts.at(static_cast<std::size_t>(what));
  }
  const std::optional<double>& operator[](Counted what) const {
    return counts.at(static_cast<std::size_t>(what));
  }
};

}  // namespace uopscope

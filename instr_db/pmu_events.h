#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "instr_db/microarchitecture.h"

// The hardware events that uopscope counts, as raw encodings for each core design.
namespace uopscope {

enum class PmuRole : std::uint8_t {
  cycles,
  executed,  // Uops that went to a port.
  slots,     // Retire slots: fused uops on Intel, macro-ops on AMD.
  mite,      // Uops from the legacy decoder.
  ms,        // Uops from the microcode sequencer.
  port,
  loads,
  stores,
  l1_misses,
  llc_misses,
};

struct PmuEvent {
  PmuRole role = PmuRole::cycles;
  std::string_view name;  // As `perf list` has it, where it does.
  std::uint16_t code = 0;
  std::uint8_t unit_mask = 0;
  // For a port event, the ports whose uops it counts together, as parse_port_set reads them.
  std::string_view ports;

  // For perf_event_attr::config. AMD's codes have 12 bits, of which the top four lie apart.
  [[nodiscard]] constexpr std::uint64_t config() const {
    const std::uint64_t wide_code = code;
    return (wide_code & 0xFFU) | (std::uint64_t{unit_mask} << 8U) | ((wide_code >> 8U) << 32U);
  }
};

struct PmuDescription {
  std::span<const PmuEvent> events;

  // The first event with that role, or null.
  [[nodiscard]] const PmuEvent* find(PmuRole role) const;
};

// Without events for a core whose encodings are not known.
[[nodiscard]] PmuDescription pmu_of(const CoreDesign& core);

}  // namespace uopscope

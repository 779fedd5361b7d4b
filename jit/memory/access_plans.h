#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "instr_db/features.h"
#include "jit/memory_layout.h"
#include "jit/plan.h"

// Awkward accesses to data that is in L1.
namespace uopscope {

struct ForwardingCase {
  std::string_view name;
  std::string_view detail;
  std::string_view store;
  std::string_view load;
  // From the start of a line.
  int store_offset = 0;
  int load_offset = 0;
};

inline constexpr auto forwarding_cases = std::to_array<ForwardingCase>({
    {"matched", "8 bytes stored, the same loaded", "mov m64, r64", "mov r64, m64", 0, 0},
    {"matched vector", "16 bytes stored, the same loaded", "movups m128, xmm", "movups xmm, m128",
     0, 0},
    {"narrower", "8 bytes stored, the upper 4 loaded", "mov m64, r64", "mov r32, m32", 0, 4},
    {"wider", "4 bytes stored, 8 loaded", "mov m32, r32", "mov r64, m64", 0, 0},
    {"misaligned", "8 bytes stored at an odd address, the same loaded", "mov m64, r64",
     "mov r64, m64", 3, 3},
    {"overlapping", "8 bytes stored, 8 loaded from 4 further on", "mov m64, r64", "mov r64, m64", 0,
     4},
    {"across a line", "8 bytes stored across two lines, the same loaded", "mov m64, r64",
     "mov r64, m64", 60, 60},
});

// A chain in which each load gives the next store its data; an instance is one of each.
[[nodiscard]] Plan plan_forwarding(const ForwardingCase& forwarding, const FeatureSet& target);

struct Boundary {
  std::string_view name;
  // Of eight bytes, from the start of a page.
  std::uint32_t offset = 0;
};

inline constexpr auto boundaries = std::to_array<Boundary>(
    {{"none", 0}, {"line", layout::line_bytes - 4}, {"page", layout::page_bytes - 4}});

enum class CrossingAccess : std::uint8_t { dependent_load, load, store };

[[nodiscard]] Plan plan_crossing(const Boundary& boundary, CrossingAccess access,
                                 const FeatureSet& target);

}  // namespace uopscope

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "instr_db/features.h"
#include "jit/plan.h"

namespace uopscope {

struct StreamAccess {
  std::string_view name;
  bool loads = false;
  bool stores = false;
};

inline constexpr auto stream_accesses = std::to_array<StreamAccess>(
    {{"read", true, false}, {"write", false, true}, {"copy", true, true}});

// Of one instance of a bandwidth plan.
inline constexpr std::uint32_t stream_block_bytes = 2048;

// 16, 32 or 64.
[[nodiscard]] int widest_vector_bytes(const FeatureSet& target);

// Goes round and round a working set of whole pages in address order, with the widest vectors. A
// copy is from its first half to its second.
[[nodiscard]] Plan plan_bandwidth(const StreamAccess& access, std::uint64_t bytes,
                                  const FeatureSet& target);

}  // namespace uopscope

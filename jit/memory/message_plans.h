#pragma once

#include <cstdint>

#include "instr_db/features.h"
#include "jit/plan.h"

// Kernels for several CPUs at once. The first word at layout::cursors holds the address of the
// lines that they share, which start as zeros.
namespace uopscope {

// Far enough apart that fetching one line does not prefetch another.
inline constexpr std::uint32_t message_line_spacing = 256;

// Waits until line 0 says that it is the turn of `side`, 0 or 1, and hands the turn over. An
// instance is a round trip, and both sides must run as many.
[[nodiscard]] Plan plan_ping_pong(int side, const FeatureSet& target);

// An instance is one message: a store that completes before the next begins. Plain stores would
// merge in the store buffer and reach the line in batches.
[[nodiscard]] Plan plan_sender(int line, const FeatureSet& target);

// Reads each of the first `lines` lines.
[[nodiscard]] Plan plan_receiver(int lines, const FeatureSet& target);

}  // namespace uopscope

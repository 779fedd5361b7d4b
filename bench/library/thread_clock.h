#pragma once

#include <cstdint>

#include "analysis/samples.h"

// Timing on a user's own thread. The worker's reference kernels cannot run there: they need memory
// at a fixed address, which threads cannot share.
namespace uopscope {

// The time stamp counter, after all earlier instructions and before all later ones.
[[nodiscard]] std::uint64_t fenced_ticks();

// Takes about 10,000 cycles.
[[nodiscard]] Checkpoint thread_checkpoint();

}  // namespace uopscope

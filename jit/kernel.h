#pragma once

#include <cstdint>
#include <string>

#include "jit/plan.h"

namespace uopscope {

// Position-independent machine code for `uint64_t run(uint64_t trips)`, which returns the time
// stamp ticks that its loop took. Set-up and clean-up are outside that time.
//
// A sample is the difference between a long and a short run, which cancels the cost of starting
// and stopping. That difference spans `trips * instances` instances.
struct Kernel {
  Plan plan;
  Bytes code;
  // If 0, the long run has more trips than the short one. Otherwise both have the same trips, and
  // the short run enters here, at code with fewer copies of the body.
  std::uint32_t short_entry = 0;
  int instances = 1;
  // If not 0, a function that the job calls once before anything else.
  std::uint32_t prepare_entry = 0;
  // The code is not position-independent after all, and must start at layout::code.
  bool is_placed = false;
  // Where the timed copies of the body start and end in `code`.
  std::uint32_t body_begin = 0;
  std::uint32_t body_end = 0;
};

// A loop with about `instances` instances a trip.
[[nodiscard]] Kernel emit_loop(Plan plan, int instances);

// Straight-line code of about twice `instances` instances, and of a quarter of that. A fence
// between trips starts each from an empty pipeline, so no loop helps or hinders it.
[[nodiscard]] Kernel emit_unrolled(Plan plan, int instances);

// The plan as assembly, with comments that say how the kernel repeats it.
[[nodiscard]] std::string listing_of(const Kernel& kernel);

}  // namespace uopscope

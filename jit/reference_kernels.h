#pragma once

#include <array>

#include "instr_db/features.h"
#include "jit/kernel.h"

namespace uopscope {

// What runs between samples.
struct ReferenceKernels {
  // Chains of one-cycle instructions, which turn time stamp ticks into cycles. There are two, on
  // different instructions, so that each checks the other.
  std::array<Kernel, 2> clocks;
  // NOPs at the core's full width.
  Kernel probe;
  // Vector loads and arithmetic at their full rate.
  Kernel heater;
};

[[nodiscard]] ReferenceKernels emit_reference_kernels(const FeatureSet& target);

}  // namespace uopscope

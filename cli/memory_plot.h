#pragma once

#include <span>
#include <string>

#include "analysis/memory/memory_results.h"

namespace uopscope {

// Cycles against size on log-log axes, in ASCII: '*' as measured, '.' without the TLB's share.
[[nodiscard]] std::string plot_latency_curve(std::span<const CurvePoint> curve, double core_ghz);

}  // namespace uopscope

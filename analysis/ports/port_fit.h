#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/ports/port_map.h"

// From what a form costs each blocker of a unit to its uops there.
//
// With a blocker keeping the ports S busy, each of the form's uops that must run on S adds 1/|S|
// cycles. So `vpermq ymm, ymm, i8` on Zen 3 costs
//
//   FP0123  FP01  FP23  FP12  FP03
//      2      1     0     1     0      which is 1*FP01 + 1*FP12.
//
// The fit is the sum of blockers' own signatures that comes nearest.
namespace uopscope {

struct UopsOnSet {
  PortMask ports = 0;
  int count = 0;

  friend bool operator==(const UopsOnSet&, const UopsOnSet&) = default;
};

struct UnitUsage {
  std::vector<UopsOnSet> uops;
  // Cycles for which each uop holds its port.
  int hold = 1;
  // The largest difference from the signature, in uops of the expected hold.
  double error = 0;

  [[nodiscard]] int count() const;
  [[nodiscard]] std::vector<PortLoad> loads() const;
};

struct UnitFit {
  UnitUsage best;
  // Another usage that the signature supports about as well.
  std::optional<UnitUsage> rival;

  [[nodiscard]] bool is_close() const;
  [[nodiscard]] bool is_decided() const;
};

// One entry for each of the unit's blockers; nothing where that one was not used.
using Signature = std::vector<std::optional<double>>;

// What is known of a form besides its signature.
struct FitLimits {
  int max_uops = 0;
  // Its throughput, which no usage may be too slow for.
  double cycles = 0;
  // The passes that its operands need through the datapath. Timing cannot tell two uops from one
  // that holds its port twice as long, so this hold is preferred.
  int passes = 1;
};

[[nodiscard]] UnitFit fit_unit(const ExecutionUnit& unit, const Signature& signature,
                               const FitLimits& limits);

}  // namespace uopscope

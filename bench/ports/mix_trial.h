#pragma once

#include <optional>

#include "analysis/ports/port_map.h"
#include "bench/sampler.h"
#include "jit/stream_plan.h"

namespace uopscope {

// Throws Error(unsupported) if the parts cannot be mixed.
[[nodiscard]] Trial mix_trial(std::span<const MixPart> parts, const FeatureSet& target,
                              const StreamOptions& options = {});

// The fillers beside a form of one or two slots: few, since the form is the measurement.
inline constexpr int least_fillers = 11;

// One form among many copies of a blocker, or of a filler that blocks the front end.
class BlockingTrial {
 public:
  struct Background {
    const Form* form = nullptr;
    double cycles = 0;  // For one, alone.
    int count = 0;
  };

  BlockingTrial(const Form& form, const Background& background, const FeatureSet& target,
                const StreamOptions& options = {});

  [[nodiscard]] Trial& trial() { return trial_; }
  [[nodiscard]] const Trial& trial() const { return trial_; }
  [[nodiscard]] const Background& background() const { return background_; }

  // The time that the form adds, in units of one background instruction.
  [[nodiscard]] double added_time() const;
  // The uops that it adds to the blocker's ports: counted if events cover exactly those, and
  // otherwise from the time, unless that is the front end's.
  [[nodiscard]] std::optional<double> uops_on(const ExecutionUnit& unit, const Blocker& blocker,
                                              const CoreDesign& core) const;

  // For each instance: the instructions that cut the form's own chains, and those of them that
  // need an integer port.
  [[nodiscard]] double helpers() const { return helpers_; }
  [[nodiscard]] double integer_helpers() const { return integer_helpers_; }

 private:
  Background background_;
  Trial trial_;
  double helpers_ = 0;
  double integer_helpers_ = 0;
};

// How many copies of `blocker` keep its ports the limit beside a form that alone takes `cycles`
// and `slots`.
[[nodiscard]] int copies_to_block(const Blocker& blocker, double cycles, double slots,
                                  double width);

// A second count, at which a scheduler's quirks differ. They only ever add time, so the lesser of
// the two results is the better.
[[nodiscard]] inline int other_ratio(const Blocker& blocker, int copies) {
  return 2 * copies + blocker.size();
}

}  // namespace uopscope

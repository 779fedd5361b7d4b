#pragma once

#include "bench/sampler.h"
#include "bench/snippet/staging.h"

namespace uopscope {

// How one timing of a staged region differs from the plain one.
struct Variation {
  int code_offset = 0;
  // Straight-line code with no loop around it.
  bool is_unrolled = false;
  // Every pass is short and the same, so that the branch predictor learns it.
  bool is_replayed = false;
  // Code to add, by row.
  std::map<std::size_t, Bytes> before;
  std::map<std::size_t, Bytes> after;
};

// A kernel whose figure is the cycles for one iteration.
class SnippetTrial {
 public:
  SnippetTrial(const Subject& subject, const Staging& staging, const Variation& variation,
               const FeatureSet& target);

  [[nodiscard]] Trial& trial() { return trial_; }
  [[nodiscard]] const Trial& trial() const { return trial_; }
  // Nothing if it faulted.
  [[nodiscard]] std::optional<double> cycles() const;
  void throw_if_faulted() const;

 private:
  const Subject* subject_;
  SnippetKernel marks_;
  Trial trial_;
};

}  // namespace uopscope

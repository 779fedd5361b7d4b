#pragma once

#include <deque>
#include <optional>

#include "bench/evidence.h"
#include "bench/helper_costs.h"
#include "instr_db/table.h"
#include "jit/chain_plan.h"

namespace uopscope {

// The latency of one operand pair.
//
// A chain's time is its latency only if nothing else limits it. When the time is close to the
// form's throughput, or to nothing, the chain is measured again with padding that makes it the
// limit. Then a time below the padding's own proves that the pair is independent.
class LatencyExperiment {
 public:
  struct Setting {
    const Form* form = nullptr;
    LatencyPair pair;
    ChainOptions options;
    // Roughly, from a first glance; it sizes the kernels.
    double throughput = 0;
  };

  LatencyExperiment(const Setting& setting, const FeatureSet& target, HelperCosts& helpers)
      : setting_(setting), target_(&target), helpers_(&helpers) {}

  // Adds the trials to measure next; none once the figure is known.
  void advance(std::vector<Trial*>& trials);

  // Nothing if the pair cannot be measured here.
  [[nodiscard]] const std::optional<Latency>& result() const { return result_; }
  [[nodiscard]] Evidence evidence() const;

 private:
  struct Chain {
    Trial trial;
    ChainCost cost;
    ChainOptions options;
    double helpers_per_instance = 0;
  };

  void add_chains(ChainOptions options, std::vector<Trial*>& trials);
  [[nodiscard]] double latency_of(const Chain& chain) const;
  // The one with the least latency among those with or without padding, and cut or not.
  [[nodiscard]] const Chain* best(bool padded, bool cut = false) const;
  [[nodiscard]] bool is_conclusive(const Chain& plain) const;
  void conclude();

  Setting setting_;
  const FeatureSet* target_;
  HelperCosts* helpers_;
  std::deque<Chain> chains_;
  int step_ = 0;
  std::optional<Latency> result_;
  std::string arithmetic_;
};

}  // namespace uopscope

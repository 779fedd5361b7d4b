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
// A chain's time is its latency only if nothing else limits it, so a doubtful first chain gets a
// second. When its time is close to the form's throughput, or to nothing, the second has padding
// that makes the chain the limit; a time below the padding's own then proves that the pair is
// independent. When its time is no whole number, or the form is a heavy one, the second is spaced
// out with NOPs, which shows whether some of the time comes from a crowded scheduler.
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
  enum class Role : std::uint8_t { first, respaced, unreset, padded, control };

  struct Chain {
    Role role;
    Trial trial;
    ChainCost cost;
    ChainOptions options;
    double length = 0;  // Instructions for each instance.
  };

  void add_chains(Role role, ChainOptions options, std::vector<Trial*>& trials);
  void add_first_chains(std::vector<Trial*>& trials);
  void add_second_chains(const Chain& first, std::vector<Trial*>& trials);
  void refine_small_difference(std::vector<Trial*>& trials);
  [[nodiscard]] bool is_through_memory() const;
  [[nodiscard]] bool may_be_slowed_by_reset(const Chain& first) const;
  [[nodiscard]] double latency_of(const Chain& chain) const;
  // Of those in this role, the one with the least latency.
  [[nodiscard]] const Chain* best(Role role) const;
  // The second chain, if there is one and it is clearly faster.
  [[nodiscard]] const Chain* better_than(const Chain& first) const;
  [[nodiscard]] bool is_conclusive(const Chain& chain) const;
  [[nodiscard]] bool control_shows_no_chain() const;
  [[nodiscard]] std::string note_on(const Chain& chosen, const Chain& first) const;
  void conclude(const Chain& first);

  Setting setting_;
  const FeatureSet* target_;
  HelperCosts* helpers_;
  std::deque<Chain> chains_;
  int step_ = 0;
  std::optional<Latency> result_;
  std::string arithmetic_;
};

}  // namespace uopscope

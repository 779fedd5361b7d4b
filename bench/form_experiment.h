#pragma once

#include <deque>
#include <optional>

#include "bench/latency_experiment.h"
#include "bench/throughput_experiment.h"

namespace uopscope {

// Of a destination to itself, which can hold a stream back.
[[nodiscard]] double own_latency_of(std::span<const Latency> latencies);

// Every latency and throughput figure of one form, its variants included.
class FormExperiment {
 public:
  FormExperiment(const Form& form, const FeatureSet& target, HelperCosts& helpers)
      : form_(&form), target_(&target), helpers_(&helpers) {}

  // Adds the trials to measure next; none once the figures are known.
  void advance(std::vector<Trial*>& trials);

  [[nodiscard]] const Form& form() const { return *form_; }
  // Why there are no figures; empty if there are.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] Entry entry() const;
  [[nodiscard]] std::vector<Evidence> evidence() const;
  [[nodiscard]] const ThroughputExperiment& throughput() const {
    return *cases_.front().throughput;
  }

 private:
  // The plain form, or one variant.
  struct Case {
    std::string name;
    std::optional<ThroughputExperiment> throughput;
    std::deque<LatencyExperiment> latencies;

    [[nodiscard]] std::vector<Latency> latency_results() const;
    [[nodiscard]] Figures figures() const;
  };

  void add_glance(Values values, std::vector<Trial*>& trials);
  void add_cases();
  void add_full_case(std::string name, Values values, double rough_cycles);
  void note_fault(const std::optional<Fault>& fault);

  const Form* form_;
  const FeatureSet* target_;
  HelperCosts* helpers_;
  std::deque<Trial> glances_;
  std::deque<Case> cases_;
  std::string failure_;
};

}  // namespace uopscope

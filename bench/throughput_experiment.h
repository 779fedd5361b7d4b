#pragma once

#include <deque>
#include <optional>

#include "bench/evidence.h"
#include "instr_db/table.h"
#include "jit/stream_plan.h"

namespace uopscope {

// The throughput of one form: the fastest of the ways to keep its instances apart, in a loop and
// then unrolled.
class ThroughputExperiment {
 public:
  // `rough_cycles` comes from a first glance, and sizes the kernels.
  ThroughputExperiment(const Form& form, const StreamOptions& options, double rough_cycles,
                       const FeatureSet& target);

  // Adds the trials to measure next; none once the figures are known. `own_latency` is that of
  // the destination to itself, once it is known.
  void advance(std::vector<Trial*>& trials, double own_latency);

  [[nodiscard]] std::optional<Fault> fault() const { return best().loop.fault; }
  [[nodiscard]] Throughput result() const;
  [[nodiscard]] const StreamOptions& best_options() const { return best().options; }
  [[nodiscard]] const Trial& best_loop() const { return best().loop; }
  [[nodiscard]] Evidence evidence() const;

 private:
  struct Stream {
    StreamOptions options;
    Trial loop;
    std::optional<Trial> unrolled;
  };

  void add_stream(const StreamOptions& options, std::vector<Trial*>& trials);
  void add_unrolled(Stream& stream, std::vector<Trial*>& trials);
  [[nodiscard]] std::size_t best_index() const;
  [[nodiscard]] const Stream& best() const { return streams_[best_index()]; }

  const Form* form_;
  StreamOptions options_;
  int instances_;
  bool is_fast_;
  const FeatureSet* target_;
  std::deque<Stream> streams_;
  bool tried_resets_ = false;
};

}  // namespace uopscope

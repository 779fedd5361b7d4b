#pragma once

#include <deque>
#include <optional>

#include "bench/evidence.h"
#include "instr_db/cpu_identity.h"
#include "instr_db/table.h"
#include "jit/stream_plan.h"

namespace uopscope {

// The throughput of one form: the fastest of the ways to keep its instances apart, in a loop and
// then unrolled.
//
// Zen cores give a uop its pipe at dispatch, and do it badly when uops with overlapping sets come
// faster than they run. So a stream whose time is no simple figure is tried again, paced by fillers.
class ThroughputExperiment {
 public:
  // `rough_cycles` comes from a first glance, and sizes the kernels.
  ThroughputExperiment(const Form& form, const StreamOptions& options, double rough_cycles,
                       const CpuIdentity& cpu);

  // Adds the trials to measure next; none once the figures are known. `own_latency` is that of
  // the destination to itself, once it is known.
  void advance(std::vector<Trial*>& trials, double own_latency);

  [[nodiscard]] std::optional<Fault> fault() const { return best().loop.fault; }
  [[nodiscard]] Throughput result() const;
  // What a reader should know about the result; usually empty.
  [[nodiscard]] std::string note() const;
  // Of the best stream without fillers.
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
  void add_first_streams(std::vector<Trial*>& trials);
  [[nodiscard]] bool may_gain_from_pacing() const;
  void add_paced_streams(std::vector<Trial*>& trials);
  void add_unrolled(Stream& stream, std::vector<Trial*>& trials);
  [[nodiscard]] static const Stream& fastest_of(const std::deque<Stream>& streams);
  [[nodiscard]] const Stream& best() const { return fastest_of(streams_); }
  // The best stream, or a paced one that is clearly faster.
  [[nodiscard]] const Stream& winner() const;
  [[nodiscard]] bool is_near_winner(const Stream& stream) const;

  const Form* form_;
  StreamOptions options_;
  int instances_;
  bool is_fast_;
  const CpuIdentity* cpu_;
  std::deque<Stream> streams_;
  std::deque<Stream> paced_;
  bool tried_resets_ = false;
  bool tried_pacing_ = false;
};

}  // namespace uopscope

#pragma once

#include <deque>
#include <optional>

#include "analysis/ports/form_bottleneck.h"
#include "analysis/ports/port_fit.h"
#include "bench/evidence.h"
#include "bench/ports/mix_trial.h"
#include "instr_db/table.h"

namespace uopscope {

// One form's slots, ports and bottleneck.
class PortExperiment {
 public:
  // What measuring its throughput showed.
  struct Stream {
    const Form* form = nullptr;
    StreamOptions options;
    double cycles = 0;
    double instructions = 1;  // For each instance, with helpers.
    bool includes_helpers = false;
    EventCounts counts;
  };

  PortExperiment(Stream stream, const PortMap& map, const Machine& machine);

  // Adds the trials to measure next; none once the figures are known.
  void advance(std::vector<Trial*>& trials);

  void add_to(Figures& figures) const;
  [[nodiscard]] std::vector<Evidence> evidence() const;

 private:
  enum class Stage : std::uint8_t { pad, pad_again, block, block_again, conclude };

  struct Blocking {
    std::size_t unit;
    std::size_t blocker;
    BlockingTrial trial;
  };

  void run_stage(Stage stage, std::vector<Trial*>& trials);
  void pad(int fillers, std::vector<Trial*>& trials);
  [[nodiscard]] std::optional<double> slots() const;
  [[nodiscard]] bool is_microcoded() const;
  [[nodiscard]] bool may_use(const ExecutionUnit& unit) const;
  [[nodiscard]] bool is_worth_asking(const ExecutionUnit& unit, std::size_t blocker) const;
  // `longer` asks for another ratio, at which a scheduler's quirks differ.
  void block(std::size_t unit, bool longer, std::vector<Trial*>& trials);
  [[nodiscard]] Signature signature_on(std::size_t unit) const;
  [[nodiscard]] int passes_through(const ExecutionUnit& unit) const;
  void fit();
  void add_store_data_uop(std::size_t unit);
  void add_uops_hidden_by_front_end(std::size_t unit, int slots_left);
  [[nodiscard]] PortUsage usage(bool prefer_rivals = false) const;
  [[nodiscard]] std::string signatures_in_words() const;
  [[nodiscard]] std::string reason_for_no_ports() const;
  void add_ports(Figures& figures) const;
  void add_port_limit(StreamLimits& limits, Figures& figures) const;
  void add_bottleneck(Figures& figures) const;

  Stream stream_;
  const PortMap* map_;
  const Machine* machine_;
  int next_stage_ = 0;
  std::deque<BlockingTrial> padded_;
  std::deque<Blocking> blockings_;
  // By unit, once the blocking is done.
  std::vector<UnitFit> fits_;
  std::string note_;
};

}  // namespace uopscope

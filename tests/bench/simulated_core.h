#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "bench/machine.h"
#include "instr_db/port_usage.h"

namespace uopscope {

// A core with a known port map behind the Machine seam. It times a kernel's body as an ideal
// scheduler would, ignoring dependencies, and adds noise.
class SimulatedCore final : public Machine {
 public:
  struct Behaviour {
    std::string ports;  // "1*p01+1*p23"
    int slots = 1;
    int hold = 1;  // Cycles for which each uop holds its port.
  };

  struct Design {
    std::string uarch;  // For its features, anchors and events; empty for an unknown core.
    int width = 4;
    // By form name, or else by mnemonic. Any other form takes a slot and no port.
    std::map<std::string, Behaviour> forms;
    bool has_counters = false;
    double noise = 0.004;
  };

  explicit SimulatedCore(Design design, unsigned seed = 1);

  [[nodiscard]] const CpuIdentity& cpu() const override { return cpu_; }
  [[nodiscard]] std::vector<JobResult> run(std::span<const Job> jobs) override;
  [[nodiscard]] Duration now() const override { return now_; }
  [[nodiscard]] bool has_counters() const override { return design_.has_counters; }

 private:
  struct Work {
    std::map<PortMask, double> uops;
    std::map<PortMask, double> busy_cycles;
    double slots = 0;
  };

  [[nodiscard]] PortMask mask_of(const PortSet& set);
  [[nodiscard]] Work work_in(const Plan& plan);
  [[nodiscard]] EventCounts counts_of(const Work& work);

  Design design_;
  CpuIdentity cpu_;
  std::mt19937 random_;
  Duration now_{};
  std::vector<std::string> units_;
  std::map<const Form*, std::pair<PortUsage, Behaviour>> known_;
};

}  // namespace uopscope

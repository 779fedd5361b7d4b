#pragma once

#include <memory>
#include <optional>

#include "analysis/ports/port_map.h"
#include "bench/counter_setup.h"
#include "bench/host_machine.h"
#include "bench/sampler.h"
#include "instr_db/table.h"

namespace uopscope {

struct HostOptions {
  // By default a quiet one, and on a hybrid a performance core.
  std::optional<int> cpu;
  Method method = Method::automatic;
  // To count beside the built-in ones.
  std::vector<std::string> events;
};

// What a spell of watching a core showed.
struct CoreCondition {
  double core_hertz = 0;
  double tsc_hertz = 0;
  double nops_per_cycle = 0;  // When quiet.
  double contended_share = 0;
  // How far the two clock chains disagree, as a fraction.
  double clock_disagreement = 0;
};

// One CPU of this machine, ready to measure on. The calling thread is pinned to it meanwhile.
class HostSession {
 public:
  // Throws Error(unsupported) on a host that is not x86-64.
  explicit HostSession(const HostOptions& options = {});
  HostSession(const HostSession&) = delete;
  HostSession(HostSession&&) = delete;
  HostSession& operator=(const HostSession&) = delete;
  HostSession& operator=(HostSession&&) = delete;
  ~HostSession();

  [[nodiscard]] HostMachine& machine() const { return *machine_; }
  [[nodiscard]] Sampler& sampler() { return *sampler_; }
  [[nodiscard]] const CpuIdentity& cpu() const { return machine_->cpu(); }

  // Found on first use. Null if the timings made no sense as ports.
  [[nodiscard]] const PortMap* port_map();

  [[nodiscard]] CoreCondition watch(Duration duration);
  // For a table measured now.
  [[nodiscard]] Source source() const;

 private:
  void open(int cpu, std::optional<CounterSetup> counters = {});
  void open_quietest(const std::vector<int>& cpus);
  void use_counters(const HostOptions& options);

  std::unique_ptr<HostMachine> machine_;
  std::optional<Sampler> sampler_;
  std::optional<PortMap> port_map_;
  bool looked_for_ports_ = false;
};

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/memory/contention.h"
#include "instr_db/features.h"
#include "jit/kernel.h"

namespace uopscope {

struct TeamMember {
  int cpu = 0;
  Kernel kernel;  // From jit/memory/message_plans.h.
  std::uint64_t trips = 0;
  // It starts early and runs over and over until the others finish, so its laps mean nothing.
  bool listens = false;
};

// A Machine runs one kernel on one CPU; a team runs one on each of several, at the same moment.
// Tests put scripted timings behind it.
class CoreTeam {
 public:
  CoreTeam() = default;
  CoreTeam(const CoreTeam&) = delete;
  CoreTeam(CoreTeam&&) = delete;
  CoreTeam& operator=(const CoreTeam&) = delete;
  CoreTeam& operator=(CoreTeam&&) = delete;
  virtual ~CoreTeam() = default;

  [[nodiscard]] virtual const FeatureSet& target() const = 0;
  // Each member's lap in each repeat. No two members may have the same CPU.
  [[nodiscard]] virtual std::vector<std::vector<Lap>> run(std::span<const TeamMember> members,
                                                          int repeats) = 0;
};

// Runs each member in a process of its own, since kernels keep their state at fixed addresses.
class HostTeam final : public CoreTeam {
 public:
  HostTeam(const FeatureSet& target, double tsc_hertz);

  [[nodiscard]] const FeatureSet& target() const override { return *target_; }
  [[nodiscard]] std::vector<std::vector<Lap>> run(std::span<const TeamMember> members,
                                                  int repeats) override;

 private:
  const FeatureSet* target_;
  double tsc_hertz_;
  Kernel clock_;
};

}  // namespace uopscope

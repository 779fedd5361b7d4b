#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace uopscope {

struct CycleReading {
  // Core cycles for one iteration. Empty if the loop was too short to time.
  std::optional<double> cycles;
  // These two need hardware counters. The verdicts are those of `uopscope classify`.
  std::optional<double> ipc;
  std::string bottleneck;
  // Why `cycles` is missing or in doubt; empty if it is sound.
  std::string warning;
};

// Counts the core cycles that the calling thread spends in a loop, lap by lap:
//
//   uopscope::CycleMeter meter;
//   while (more) {
//     const std::int64_t count = meter.lap_iterations();
//     meter.start_lap();
//     for (std::int64_t i = 0; i < count; ++i) work();
//     meter.stop_lap(count);
//   }
//
// Without hardware counters it times a chain of one-cycle additions between laps, which follows
// the core's clock as it changes.
class CycleMeter {
 public:
  // Laps during which another thread shared the core are left out, unless `shares_on_purpose`.
  // Throws std::runtime_error on a CPU that is not x86-64.
  explicit CycleMeter(bool shares_on_purpose = false);
  CycleMeter(const CycleMeter&) = delete;
  CycleMeter& operator=(const CycleMeter&) = delete;
  ~CycleMeter();

  // How many the next lap should have, to last about a millisecond.
  [[nodiscard]] std::int64_t lap_iterations() const;
  void start_lap();
  void stop_lap(std::int64_t iterations);

  [[nodiscard]] CycleReading reading() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace uopscope

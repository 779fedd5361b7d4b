#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <span>

#include "analysis/samples.h"
#include "jit/reference_kernels.h"

namespace uopscope {

using KernelFunction = std::uint64_t (*)(std::uint64_t trips);

// The reference kernels, as the worker runs them around each sample.
class ReferenceRuns {
 public:
  // Copies the kernels to `code`. Call calibrate() once that is executable.
  ReferenceRuns(const ReferenceKernels& kernels, std::span<std::uint8_t> code);
  void calibrate();

  [[nodiscard]] Checkpoint checkpoint();

  // Zen cores hand out vector pipes in turns, and where the turns stand when a run starts decides
  // its rhythm. This moves them on at random, so that no rhythm lasts from sample to sample.
  void stir_vector_pipes();

  // Zen cores cap their rate of loads and stores at a little above the last millisecond's, so a
  // stream that follows lighter code runs steadily, and up to twice too slowly. This runs the
  // heaviest stream until that is at full speed, which shows that the cap is off, or until the
  // probe reads more than `shared_nop_cycles`.
  void lift_throttle(double shared_nop_cycles);

 private:
  struct Reference {
    KernelFunction run = nullptr;
    std::uint64_t trips = 0;
    int instances = 0;
    // The cost of starting and stopping, in instances, so that it holds at any clock rate.
    double overhead = 0;

    void measure_overhead(const Reference& predecessor);
    [[nodiscard]] double ticks_each() const;
  };

  [[nodiscard]] double heater_cycles() const;

  std::array<Reference, 2> clocks_;
  Reference probe_;
  Reference heater_;
  std::size_t checkpoints_ = 0;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  double best_heater_cycles_ = std::numeric_limits<double>::infinity();
  bool heater_gave_up_ = false;
};

}  // namespace uopscope

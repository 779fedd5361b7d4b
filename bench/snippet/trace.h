#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "bench/machine.h"
#include "jit/snippet/snippet_kernel.h"
#include "support/error.h"

namespace uopscope {

struct TraceStep {
  std::size_t row = 0;
  std::uint64_t address = 0;  // 0 if it touches no memory.
};

// What an untimed run of a few passes did.
struct Trace {
  struct Pass {
    std::int64_t iterations = 0;
    std::size_t last_row = 0;

    friend bool operator==(const Pass&, const Pass&) = default;
  };

  std::optional<Error> failure;
  bool timed_out = false;
  std::array<std::int64_t, gpr_count> registers{};  // After --init.
  std::vector<Pass> passes;
  // The log filled up, this many iterations into a pass.
  std::optional<std::int64_t> ran_away;
  std::vector<TraceStep> steps;  // Of the first pass.
  // The rows of branches inside an iteration that went both ways.
  std::vector<std::size_t> mixed_branches;
  // In 32 KiB with 8 ways, which every x86 core's L1 cache matches or nearly.
  bool fits_in_l1 = true;
  Duration time{};

  [[nodiscard]] bool has_mixed_branch() const { return !mixed_branches.empty(); }
};

// Gives up on a pass that runs well beyond `expected_iterations`.
[[nodiscard]] Trace trace_passes(Machine& machine, const Subject& subject, const PassShape& pass,
                                 std::int64_t expected_iterations);

// Names the signal and the instruction, or the exit that should not have been taken.
[[nodiscard]] Error error_of(const Fault& fault, const SnippetKernel& kernel,
                             const Subject& subject);

// The most instructions that one pass may run if it is to be traced.
inline constexpr std::int64_t most_traced_steps = 500'000;

}  // namespace uopscope

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "instr_db/features.h"
#include "jit/plan.h"

// Throughput plans: instances that do not wait for each other. Destinations rotate through the
// free registers and memory operands through adjacent addresses. State that cannot rotate, such
// as the carry or mul's rax, is reset by a helper:
//
//   xor eax, eax       cuts the chain through the carry
//   adc r9, r8
//   adc r10, r8
//   ...
namespace uopscope {

struct StreamOptions {
  // How many instances share one reset of the state that cannot rotate. More means fewer helpers
  // and longer chains; which is faster depends on the form. 0 resets only what must be.
  int reset_period = 1;
  // Reset rotating destinations too, for a latency too long for the registers to hide.
  bool reset_destinations = false;
  // Bytes between the addresses that successive instances write, if not the operand's own width.
  std::optional<std::uint32_t> stride;
  Values values = Values::fast;
  // Conditional branches only.
  bool taken = false;
  // A cap on the body's length, for slow instructions.
  int max_instances = 64;
};

struct MixPart {
  const Form* form = nullptr;
  int count = 1;
};

// The parts evenly interleaved. An instance is one group: `count` of each part.
// Throws Error(unsupported) for a branch, or when the registers do not suffice.
[[nodiscard]] Plan plan_mix(std::span<const MixPart> parts, const FeatureSet& target,
                            const StreamOptions& options = {});

[[nodiscard]] Plan plan_stream(const Form& form, const FeatureSet& target,
                               const StreamOptions& options = {});

// The reset periods worth trying for this form; the fastest gives its throughput.
[[nodiscard]] std::vector<int> reset_periods_for(const Form& form);

// A second stride that is worth trying for this form.
[[nodiscard]] std::optional<std::uint32_t> other_stride_for(const Form& form);

// How many registers a stream's first destination rotates through; 0 if it has none.
[[nodiscard]] int rotation_length(const Plan& stream, const Form& form);

}  // namespace uopscope

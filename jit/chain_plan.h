#pragma once

#include "instr_db/features.h"
#include "jit/chain_links.h"
#include "jit/latency_pairs.h"
#include "jit/plan.h"

// Latency plans: one chain that enters every instance at one input and leaves at one output.
// Where both are registers of one file, they swap roles and no helper is needed. Every other
// input that the form overwrites is reset, so that no second chain competes:
//
//   mov r9d, 1         op2 to op1 of `add r64, r64`
//   add r9, r8
//   mov r8d, 1
//   add r8, r9
//
// Otherwise helpers lead from the output back to the input, and their cost is subtracted:
//
//   mov r9, [r8]       op2.base to op1 of `mov r64, m64`
//   movsxd r8, r9d
//   or r8, r10         with the `and`, r8 is the address in r10 again, but still waits for r9
//   and r8, r10
namespace uopscope {

struct ChainOptions {
  // Extra helpers on the chain, to make it slower than the form's own throughput.
  int padding = 0;
  // NOPs after each instance. With fewer instances in flight, a scheduler replays fewer of them.
  int spacing = 0;
  Domain domain = Domain::integer;
  Values values = Values::fast;
  // One register for every operand of the destination's file.
  bool same_register = false;
  // Leaves the destination's old value in place. That adds a second chain, of half the instances.
  bool keeps_destination = false;
  // A control: the same helpers, with the chain cut just before each instance.
  bool cut = false;
  // A cap on the body's length, for slow instructions.
  int max_instances = 16;
};

struct ChainPlan {
  Plan plan;
  ChainCost cost;
  // The choice of domain changed some helper, so the other one is worth trying.
  bool has_vector_helpers = false;
};

// Throws Error(unsupported) if the target lacks a helper.
[[nodiscard]] ChainPlan plan_chain(const Form& form, const LatencyPair& pair,
                                   const FeatureSet& target, const ChainOptions& options = {});

// A chain that takes, for each instance, the latency of a helper in ChainCost::helpers.
[[nodiscard]] Plan plan_helper_chain(const Form& helper, const FeatureSet& target);

}  // namespace uopscope

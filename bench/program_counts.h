#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/counts/kernel_counts.h"
#include "bench/perf_events.h"
#include "instr_db/cpu_identity.h"

namespace uopscope {

struct CountedEvent {
  Counted counted = Counted::cycles;
  PerfEvent event;
};

// The events of one PMU, cycles first.
struct PmuRequest {
  CoreKind kind = CoreKind::uniform;
  std::vector<CountedEvent> events;
};

// What `classify` counts on this CPU: one request, or two on a hybrid.
[[nodiscard]] std::vector<PmuRequest> classification_events(const CpuIdentity& cpu);

struct ProgramCounts {
  int exit_status = 0;
  // One for each PMU on which the program ran. An event that the CPU lacks is unknown.
  std::vector<KernelCounts> kernels;
};

// Runs a program to its end, with its output on our stderr, and counts it and its children.
[[nodiscard]] ProgramCounts count_program(const std::vector<std::string>& command,
                                          std::span<const PmuRequest> requests);

}  // namespace uopscope

#pragma once

#include <chrono>

#include "bench/kernel_counters.h"
#include "bench/worker_mailbox.h"
#include "jit/reference_kernels.h"

namespace uopscope {

// Of CPU time, so that a stopped or starved process is not taken for a hung one.
inline constexpr std::chrono::seconds job_time_limit{2};

struct WorkerSetup {
  ReferenceKernels references;
  std::optional<CounterSetup> counters;
};

// The life of the worker process. For each byte that arrives on `socket` it runs the mailbox's
// jobs from the current one on, and sends a byte back. A fault or a hang is noted in the mailbox
// and ends the process.
[[noreturn]] void run_worker(WorkerMailbox& mailbox, const WorkerSetup& setup, int socket);

}  // namespace uopscope

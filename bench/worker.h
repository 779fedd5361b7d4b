#pragma once

#include <chrono>

#include "bench/worker_mailbox.h"
#include "jit/reference_kernels.h"

namespace uopscope {

// Of CPU time, so that a stopped or starved process is not taken for a hung one.
inline constexpr std::chrono::seconds job_time_limit{2};

// The life of the worker process. For each byte that arrives on `socket` it runs the mailbox's
// jobs from the current one on, and sends a byte back. A fault or a hang is noted in the mailbox
// and ends the process.
[[noreturn]] void run_worker(WorkerMailbox& mailbox, const ReferenceKernels& references,
                             int socket);

}  // namespace uopscope

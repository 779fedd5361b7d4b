#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/samples.h"
#include "instr_db/cpu_identity.h"
#include "jit/kernel.h"

namespace uopscope {

using Duration = std::chrono::nanoseconds;

struct Job {
  const Kernel* kernel = nullptr;
  // Of the short run; 0 lets the machine choose enough for a few thousand cycles.
  std::uint64_t trips = 0;
  // Multiplies the trips that a sample spans.
  std::uint64_t stretch = 1;
  int samples = 0;
  // How long the kernel runs before the first sample.
  Duration warm_up{};
  // What the contention probe reads, at the least, while another thread is on the core.
  double shared_nop_cycles = std::numeric_limits<double>::infinity();
  // It loads and stores so fast that the core may be holding it back; see ReferenceRuns.
  bool lift_throttle = false;
  // Count the machine's events as well.
  bool count_events = false;
  // Instead of timing the kernel, call it once. It returns how many bytes it wrote at layout::log.
  bool traces = false;
};

struct Fault {
  // "SIGSEGV (a bad address or a privileged instruction)", "it did not finish in 2 s".
  std::string cause;
  // Of the instruction within Kernel::code, if it was there.
  std::optional<std::size_t> offset;
};

// For one instance, by event name.
using EventCounts = std::map<std::string, double>;

struct JobResult {
  Visit samples;
  std::uint64_t trips = 0;  // Before stretching.
  EventCounts counts;
  std::vector<std::uint64_t> log;
  std::optional<Fault> fault;
};

// The one seam to the hardware. Tests put a simulated core behind it.
class Machine {
 public:
  Machine() = default;
  Machine(const Machine&) = delete;
  Machine(Machine&&) = delete;
  Machine& operator=(const Machine&) = delete;
  Machine& operator=(Machine&&) = delete;
  virtual ~Machine() = default;

  [[nodiscard]] virtual const CpuIdentity& cpu() const = 0;
  // Runs the jobs in order. One that faults or hangs does not affect the others. A working set
  // that does not fit in memory throws Error(unsupported).
  [[nodiscard]] virtual std::vector<JobResult> run(std::span<const Job> jobs) = 0;
  [[nodiscard]] virtual Duration now() const = 0;
  // Whether samples carry counted cycles and jobs can count events.
  [[nodiscard]] virtual bool has_counters() const = 0;
  // How much of the working sets so far lay on huge pages, from 0 to 1.
  [[nodiscard]] virtual double huge_page_share() const { return 0; }
};

}  // namespace uopscope

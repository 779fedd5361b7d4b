#pragma once

#include <array>
#include <cstdint>

#include "analysis/samples.h"
#include "jit/memory_layout.h"
#include "jit/plan.h"

namespace uopscope {

// The memory that a HostMachine shares with its worker process. It holds no pointers, and what
// the worker wrote survives its death.
struct WorkerMailbox {
  static constexpr std::size_t max_jobs = 256;
  static constexpr std::size_t max_samples = 4096;
  static constexpr std::size_t max_fills = 4096;
  static constexpr std::size_t max_code_bytes = std::size_t{16} << 20U;
  static constexpr std::size_t max_events = 64;

  struct Order {
    std::uint32_t entry = 0;  // Within `code`.
    std::uint32_t short_entry = 0;
    std::uint32_t prepare_entry = 0;
    std::uint32_t first_fill = 0;
    std::uint32_t fill_count = 0;
    std::uint32_t first_sample = 0;
    std::uint32_t sample_count = 0;
    WorkingSet working_set;
    std::uint64_t trips = 0;  // The worker replaces a 0.
    std::uint64_t stretch = 1;
    std::int64_t warm_up_ns = 0;
    double shared_nop_cycles = 0;
    int instances = 1;
    bool lift_throttle = false;
    bool count_events = false;
    bool traces = false;
    std::array<double, max_events> counts{};
  };

  std::uint32_t job_count = 0;
  std::uint32_t code_bytes = 0;
  // The job under way, or job_count when all are done.
  std::uint32_t current_job = 0;
  // What ended the worker, and where within `code`; negative if elsewhere.
  int signal = 0;
  std::int64_t signal_offset = -1;
  // errno of a system call that the worker cannot do without, or 0.
  int start_error = 0;
  // The memory that the worker holds for working sets, and how much of it is on huge pages.
  std::uint64_t working_set_bytes = 0;
  double huge_page_share = 0;

  std::array<Order, max_jobs> orders;
  std::array<MemoryFill, max_fills> fills;
  std::array<Sample, max_samples> samples;
  std::size_t log_words = 0;
  // Last and not initialised, so that only the pages in use are ever touched.
  std::array<std::uint64_t, layout::log_bytes / sizeof(std::uint64_t)> log;
  std::array<std::uint8_t, max_code_bytes> code;
};

}  // namespace uopscope

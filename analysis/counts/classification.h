#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/counts/kernel_counts.h"

// Where a program's cycles went, from its counters. docs/classify.md gives the arithmetic.
namespace uopscope {

struct CostModel {
  double width = 4;
  // In cycles.
  double llc_penalty = 200;
  double branch_penalty = 15;
  double load_latency = 4;
  // Whose CPU made the counts, if that is known.
  std::optional<Vendor> vendor;
};

// In the order in which they are tried.
enum class CounterVerdict : std::uint8_t {
  memory_bound,
  branch_bound,
  well_parallelised,
  dependency_bound,
  mixed,
  undetermined,
};

[[nodiscard]] std::string_view to_string(CounterVerdict verdict);

// A fraction of the cycles, as far as the counters pin it down.
struct CycleShare {
  double least = 0;
  double most = 1;

  [[nodiscard]] std::optional<double> known() const {
    return least == most ? std::optional(least) : std::nullopt;
  }
};

struct AccessOverlap {
  double cycles_per_access = 0;
  double loads_in_flight = 0;
};

// A figure is empty if a counter that it needs is unknown.
struct Classification {
  std::optional<double> ipc;
  std::optional<double> efficiency;
  std::optional<double> branches_per_instruction;
  std::optional<double> misses_per_branch;
  std::optional<double> l1_misses_per_load;
  std::optional<double> llc_misses_per_l1_miss;
  CycleShare memory;
  CycleShare branch;
  CycleShare other;
  // Those that some values of the unknown counters would give; never empty.
  std::vector<CounterVerdict> possible;
  std::optional<AccessOverlap> overlap;
  // Sentences on the evidence that was used beyond the usual counters, and on its weaknesses.
  std::vector<std::string> notes;

  [[nodiscard]] CounterVerdict verdict() const {
    return possible.size() == 1 ? possible.front() : CounterVerdict::undetermined;
  }
};

// The cycles, if known, must be positive.
[[nodiscard]] Classification classify(const KernelCounts& counts, const CostModel& model);

struct IpcExtremes {
  std::size_t highest = 0;
  std::size_t lowest = 0;
};

// A tie goes to the first. Nothing if no IPC is known.
[[nodiscard]] std::optional<IpcExtremes> ipc_extremes(std::span<const Classification> results);

}  // namespace uopscope

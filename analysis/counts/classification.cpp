#include "analysis/counts/classification.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/counts/cycle_evidence.h"

namespace uopscope {
namespace {

// The verdicts' thresholds, in percent of the cycles.
constexpr double memory_bound_percent = 30;
constexpr double branch_bound_percent = 20;
constexpr double well_parallelised_percent = 75;
constexpr double dependency_bound_percent = 40;

std::optional<double> counter_rate(std::optional<double> count, std::optional<double> per) {
  if (!count || !per) {
    return std::nullopt;
  }
  return *per == 0 ? 0 : *count / *per;
}

// Walks the verdicts in order. Each is possible if its cause can reach its threshold, and the next
// only if the cause can also stay below it, which then bounds the cause.
//
// Everything is in hundredths of an issue slot, so that no division rounds a boundary away.
std::vector<CounterVerdict> possible_verdicts(const CycleEvidence& evidence, double width) {
  struct Cause {
    CounterVerdict verdict;
    double percent;
    Bounds cost;
    double slots_each;
  };
  const double one_percent = evidence.cycles * width;
  Bounds other{.least = 100 * one_percent, .most = 100 * one_percent};
  std::vector<CounterVerdict> possible;
  for (const auto& [verdict, percent, cost, slots_each] :
       {Cause{CounterVerdict::memory_bound, memory_bound_percent, evidence.memory, width},
        Cause{CounterVerdict::branch_bound, branch_bound_percent, evidence.branch, width},
        Cause{CounterVerdict::well_parallelised, well_parallelised_percent, evidence.issued, 1}}) {
    const double threshold = percent * one_percent;
    const double least = 100 * cost.least * slots_each;
    const double most = 100 * cost.most * slots_each;
    if (most >= threshold) {
      possible.push_back(verdict);
    }
    if (least >= threshold) {
      return possible;
    }
    other.least -= std::min(most, threshold);
    other.most -= least;
  }
  if (other.most >= dependency_bound_percent * one_percent) {
    possible.push_back(CounterVerdict::dependency_bound);
  }
  if (other.least < dependency_bound_percent * one_percent) {
    possible.push_back(CounterVerdict::mixed);
  }
  return possible;
}

void attribute_cycles(const CycleEvidence& evidence, double width, Classification& result) {
  const double cycles = evidence.cycles;
  const Bounds memory{.least = std::min(evidence.memory.least, cycles),
                      .most = std::min(evidence.memory.most, cycles)};
  // Only what memory is known to take caps the branches.
  const Bounds branch{.least = std::min(evidence.branch.least, cycles - memory.least),
                      .most = std::min(evidence.branch.most, cycles - memory.least)};
  const auto other_share = [&](double Bounds::* bound) {
    return std::max(cycles - evidence.issued.*bound / width - memory.*bound - branch.*bound, 0.0) /
           cycles;
  };
  result.memory = {.least = memory.least / cycles, .most = memory.most / cycles};
  result.branch = {.least = branch.least / cycles, .most = branch.most / cycles};
  result.other = {.least = other_share(&Bounds::most), .most = other_share(&Bounds::least)};
}

// By Little's law, the loads in flight are their rate times their latency.
std::optional<AccessOverlap> overlap_of_accesses(const KernelCounts& counts, double load_latency) {
  const auto cycles = counts[Counted::cycles];
  const auto loads = counts[Counted::loads];
  const auto stores = counts[Counted::stores];
  if (!cycles || !loads || !stores || *loads + *stores == 0) {
    return std::nullopt;
  }
  return AccessOverlap{.cycles_per_access = *cycles / (*loads + *stores),
                       .loads_in_flight = *loads * load_latency / *cycles};
}

void note_doubts(const KernelCounts& counts, Classification& result) {
  if (!counts[Counted::cycles]) {
    result.notes.emplace_back("Cycles were not counted.");
  }
  if (result.efficiency > 1) {
    result.notes.emplace_back(
        "The IPC exceeds the issue width: instructions were fused, or the core is wider.");
  }
  if (result.misses_per_branch > 1) {
    result.notes.emplace_back("There are more branch misses than branches; check the counts.");
  }
  if (counts.least_running < 1) {
    result.notes.push_back(fmt::format(
        "The counts are estimates: an event had a counter for only {:.1f}% of the time.",
        100 * counts.least_running));
  }
  if (counts.mixes_modes) {
    result.notes.emplace_back("The events do not all count the same modes (:u, :k).");
  }
}

}  // namespace

std::string_view to_string(CounterVerdict verdict) {
  constexpr auto names =
      std::to_array<std::string_view>({"memory bound", "branch bound", "well parallelised",
                                       "dependency bound", "mixed", "undetermined"});
  return names.at(static_cast<std::size_t>(verdict));
}

Classification classify(const KernelCounts& counts, const CostModel& model) {
  using enum Counted;
  CycleEvidence evidence = weigh_evidence(counts, model);
  Classification result{
      .ipc = counter_rate(counts[instructions], counts[cycles]),
      .branches_per_instruction = counter_rate(counts[branches], counts[instructions]),
      .misses_per_branch = counter_rate(counts[branch_misses], counts[branches]),
      .l1_misses_per_load = counter_rate(counts[l1_misses], counts[loads]),
      .llc_misses_per_l1_miss = counter_rate(counts[llc_misses], counts[l1_misses]),
      .possible = possible_verdicts(evidence, model.width),
      .overlap = overlap_of_accesses(counts, model.load_latency),
      .notes = std::move(evidence.notes)};
  result.efficiency = counter_rate(result.ipc, model.width);
  attribute_cycles(evidence, model.width, result);
  note_doubts(counts, result);
  return result;
}

std::optional<IpcExtremes> ipc_extremes(std::span<const Classification> results) {
  std::optional<IpcExtremes> extremes;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].ipc) {
      continue;
    }
    if (!extremes) {
      extremes = {.highest = i, .lowest = i};
    } else if (results[i].ipc > results[extremes->highest].ipc) {
      extremes->highest = i;
    } else if (results[i].ipc < results[extremes->lowest].ipc) {
      extremes->lowest = i;
    }
  }
  return extremes;
}

}  // namespace uopscope

#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/memory/memory_results.h"
#include "bench/topology.h"

// What a topology says about who shares what.
namespace uopscope {

// The data caches that `cpu` uses, nearest first. Counts and totals are of the whole machine.
[[nodiscard]] std::vector<ReportedCache> reported_caches(const Topology& topology, int cpu);

// In an order that keeps together those that share a package, a cache or a core.
[[nodiscard]] std::vector<int> grouped_by_sharing(const Topology& topology, std::vector<int> cpus);

// One thread of each core, then the second threads, and so on; otherwise in the order given.
[[nodiscard]] std::vector<int> distinct_cores_first(const Topology& topology,
                                                    std::span<const int> cpus);

struct RelatedPairs {
  std::string relation;
  // Indexes into the list of CPUs, the lower first.
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
};

// Every pair, by the nearest thing that its CPUs share and by their kinds of core. Nearest first.
[[nodiscard]] std::vector<RelatedPairs> pairs_by_relation(const Topology& topology,
                                                          std::span<const int> cpus);

}  // namespace uopscope

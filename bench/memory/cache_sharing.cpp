#include "bench/memory/cache_sharing.h"

#include <algorithm>
#include <array>
#include <map>

namespace uopscope {
namespace {

constexpr auto relation_names =
    std::to_array<std::string_view>({"same core", "share L1", "share L2", "share L3", "share L4",
                                     "same package", "different packages"});

// For each relation but the last, a number that CPUs so related have in common.
using CpuPlace = std::array<int, relation_names.size() - 1>;

CpuPlace place_of_cpu(const Topology& topology, int number) {
  const LogicalCpu& cpu = topology.cpu(number);
  CpuPlace place{};
  // A level that it lacks is shared with no other core.
  place.fill(cpu.siblings.empty() ? number : std::min(number, cpu.siblings.front()));
  for (const DataCache& cache : topology.caches) {
    if (std::ranges::binary_search(cache.cpus, number)) {
      place.at(cache.level) = cache.cpus.front();
    }
  }
  place.back() = cpu.package;
  return place;
}

std::string_view kinds_of_pair(CoreKind a, CoreKind b) {
  if (a != b) {
    return ", P and E cores";
  }
  if (a == CoreKind::uniform) {
    return "";
  }
  return a == CoreKind::performance ? ", P cores" : ", E cores";
}

}  // namespace

std::vector<ReportedCache> reported_caches(const Topology& topology, int cpu) {
  std::vector<ReportedCache> reported;
  for (const DataCache& own : topology.caches) {
    // hwloc gives a size of 0 where it does not know.
    if (own.bytes == 0 || !std::ranges::binary_search(own.cpus, cpu)) {
      continue;
    }
    ReportedCache cache{.level = own.level, .bytes = own.bytes, .cpus = own.cpus};
    for (const DataCache& other : topology.caches) {
      if (other.level != own.level) {
        continue;
      }
      ++cache.instances;
      cache.total_bytes += other.bytes;
    }
    reported.push_back(std::move(cache));
  }
  return reported;
}

std::vector<int> grouped_by_sharing(const Topology& topology, std::vector<int> cpus) {
  std::map<int, CpuPlace> widest_first;
  for (const int cpu : cpus) {
    CpuPlace place = place_of_cpu(topology, cpu);
    for (std::size_t level = 1; level + 1 < place.size(); ++level) {
      // A missing level must not part CPUs that share the one below.
      place.at(level) = std::min(place.at(level), place.at(level - 1));
    }
    std::ranges::reverse(place);
    widest_first[cpu] = place;
  }
  std::ranges::sort(cpus, {}, [&](int cpu) { return std::pair(widest_first[cpu], cpu); });
  return cpus;
}

std::vector<int> distinct_cores_first(const Topology& topology, std::span<const int> cpus) {
  std::map<int, int> threads_seen;
  std::multimap<int, int> by_thread;
  for (const int cpu : cpus) {
    by_thread.emplace(threads_seen[place_of_cpu(topology, cpu)[0]]++, cpu);
  }
  std::vector<int> ordered;
  ordered.reserve(cpus.size());
  for (const auto& [thread, cpu] : by_thread) {
    ordered.push_back(cpu);
  }
  return ordered;
}

std::vector<RelatedPairs> pairs_by_relation(const Topology& topology, std::span<const int> cpus) {
  std::vector<CpuPlace> places;
  std::vector<CoreKind> kinds;
  for (const int cpu : cpus) {
    places.push_back(place_of_cpu(topology, cpu));
    kinds.push_back(topology.cpu(cpu).kind);
  }
  std::map<std::pair<std::size_t, std::string_view>, RelatedPairs> groups;
  for (std::size_t a = 0; a < cpus.size(); ++a) {
    for (std::size_t b = a + 1; b < cpus.size(); ++b) {
      std::size_t nearest = 0;
      while (nearest < places[a].size() && places[a].at(nearest) != places[b].at(nearest)) {
        ++nearest;
      }
      groups[{nearest, kinds_of_pair(kinds[a], kinds[b])}].pairs.emplace_back(a, b);
    }
  }
  std::vector<RelatedPairs> related;
  for (auto& [key, group] : groups) {
    group.relation = std::string(relation_names.at(key.first)).append(key.second);
    related.push_back(std::move(group));
  }
  return related;
}

}  // namespace uopscope

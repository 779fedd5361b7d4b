#include "bench/topology.h"

#include <hwloc.h>

#include <algorithm>
#include <memory>

#include "support/error.h"

namespace uopscope {
namespace {

using HwlocTopology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

HwlocTopology new_hwloc_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) {
    throw_system_error("cannot start hwloc");
  }
  return {topology, hwloc_topology_destroy};
}

std::vector<int> cpus_in(hwloc_const_cpuset_t set) {
  std::vector<int> cpus;
  for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu)) {
    cpus.push_back(cpu);
  }
  return cpus;
}

// AMD's compact cores, which newer versions of hwloc name too, have the same pipeline as the rest.
CoreKind kind_of_core_type(std::string_view type) {
  if (type == "IntelCore") {
    return CoreKind::performance;
  }
  return type == "IntelAtom" || type == "IntelLowPower" ? CoreKind::efficiency : CoreKind::uniform;
}

// hwloc's kinds also tell apart like cores with different top frequencies, so go by their type.
CoreKind hwloc_core_kind(hwloc_topology_t topology, hwloc_const_cpuset_t cpu) {
  const int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu, 0);
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  if (kind < 0 ||
      hwloc_cpukinds_get_info(topology, kind, nullptr, nullptr, &count, &infos, 0) != 0) {
    return CoreKind::uniform;
  }
  for (const hwloc_info_s& info : std::span(infos, count)) {
    if (std::string_view(info.name) == "CoreType") {
      return kind_of_core_type(info.value);
    }
  }
  return CoreKind::uniform;
}

LogicalCpu describe_logical_cpu(hwloc_topology_t topology, hwloc_obj_t unit) {
  LogicalCpu cpu{.number = static_cast<int>(unit->os_index),
                 .kind = hwloc_core_kind(topology, unit->cpuset)};
  if (const auto* package = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, unit)) {
    cpu.package = static_cast<int>(package->logical_index);
  }
  if (const auto* core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit)) {
    cpu.siblings = cpus_in(core->cpuset);
    std::erase(cpu.siblings, cpu.number);
  }
  return cpu;
}

Topology load_topology(hwloc_topology_t hwloc) {
  hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  if (hwloc_topology_load(hwloc) != 0) {
    throw_system_error("cannot read the machine's topology");
  }
  Topology topology;
  for (auto* unit = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); unit != nullptr;
       unit = unit->next_cousin) {
    topology.cpus.push_back(describe_logical_cpu(hwloc, unit));
  }
  std::ranges::sort(topology.cpus, {}, &LogicalCpu::number);
  for (const auto type :
       {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    for (const auto* cache = hwloc_get_obj_by_type(hwloc, type, 0); cache != nullptr;
         cache = cache->next_cousin) {
      topology.caches.push_back({.level = static_cast<int>(cache->attr->cache.depth),
                                 .bytes = cache->attr->cache.size,
                                 .line_bytes = cache->attr->cache.linesize,
                                 .cpus = cpus_in(cache->cpuset)});
    }
  }
  return topology;
}

}  // namespace

const LogicalCpu& Topology::cpu(int number) const {
  const auto found = std::ranges::find(cpus, number, &LogicalCpu::number);
  if (found == cpus.end()) {
    throw Error(ExitStatus::bad_input, "this machine has no CPU " + std::to_string(number));
  }
  return *found;
}

const Topology& host_topology() {
  static const Topology topology = load_topology(new_hwloc_topology().get());
  return topology;
}

Topology topology_from_xml(const std::string& xml) {
  const HwlocTopology hwloc = new_hwloc_topology();
  if (hwloc_topology_set_xmlbuffer(hwloc.get(), xml.c_str(), static_cast<int>(xml.size() + 1)) !=
      0) {
    throw_system_error("cannot read the topology", ExitStatus::bad_input);
  }
  return load_topology(hwloc.get());
}

}  // namespace uopscope

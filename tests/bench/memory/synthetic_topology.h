#pragma once

#include <gtest/gtest.h>
#include <hwloc.h>

#include <numeric>

#include "bench/topology.h"

namespace uopscope {

// From hwloc's synthetic notation, such as "package:2 core:4 pu:2".
inline Topology synthetic_topology(const char* description) {
  hwloc_topology_t hwloc = nullptr;
  hwloc_topology_init(&hwloc);
  EXPECT_EQ(hwloc_topology_set_synthetic(hwloc, description), 0);
  hwloc_topology_load(hwloc);
  char* buffer = nullptr;
  int length = 0;
  hwloc_topology_export_xmlbuffer(hwloc, &buffer, &length, 0);
  const std::string xml = buffer;
  hwloc_free_xmlbuffer(hwloc, buffer);
  hwloc_topology_destroy(hwloc);
  return topology_from_xml(xml);
}

inline std::vector<int> first_cpus(std::size_t count) {
  std::vector<int> cpus(count);
  std::iota(cpus.begin(), cpus.end(), 0);
  return cpus;
}

}  // namespace uopscope

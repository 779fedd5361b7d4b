#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "instr_db/microarchitecture.h"

namespace uopscope {

struct LogicalCpu {
  int number = 0;
  int package = 0;
  CoreKind kind = CoreKind::uniform;
  // The other hardware threads of its core, whether allowed or not.
  std::vector<int> siblings;
};

struct DataCache {
  int level = 0;
  std::uint64_t bytes = 0;
  unsigned line_bytes = 0;
  std::vector<int> cpus;  // Those that share it.
};

// As the system reports it. In a guest, that is whatever the hypervisor claims.
struct Topology {
  // Every online CPU, in order; see allowed_cpus() for those that may be used.
  std::vector<LogicalCpu> cpus;
  // Every data or unified cache, by level.
  std::vector<DataCache> caches;

  // Throws Error(bad_input) if there is no such CPU.
  [[nodiscard]] const LogicalCpu& cpu(int number) const;
};

// Loaded on first use, which reads several files for each CPU.
[[nodiscard]] const Topology& host_topology();

// From hwloc's XML, as `lstopo --of xml` prints it.
[[nodiscard]] Topology topology_from_xml(const std::string& xml);

}  // namespace uopscope

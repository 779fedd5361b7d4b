#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "instr_db/table.h"

// What `uopscope memory` finds. Cycles are core cycles; docs/memory.md describes the JSON.
namespace uopscope {

struct CycleFigure {
  double cycles = 0;
  bool unstable = false;

  friend bool operator==(const CycleFigure&, const CycleFigure&) = default;
};

// One dependent load in a working set of this size.
struct CurvePoint {
  std::uint64_t bytes = 0;
  double cycles = 0;
  // The part of `cycles` that a control chase puts down to address translation.
  double tlb_cycles = 0;
  bool unstable = false;

  friend bool operator==(const CurvePoint&, const CurvePoint&) = default;
};

struct ParallelismPoint {
  int chains = 0;
  double cycles_per_load = 0;
  // There were more chains than registers, so the time includes helpers.
  bool upper_bound = false;
  bool unstable = false;

  friend bool operator==(const ParallelismPoint&, const ParallelismPoint&) = default;
};

struct Bandwidth {
  std::string access;  // "read", "write" or "copy"
  // A copied byte counts once.
  double bytes_per_cycle = 0;
  bool unstable = false;

  friend bool operator==(const Bandwidth&, const Bandwidth&) = default;
};

// What the system says of one level of cache, as seen from one CPU.
struct ReportedCache {
  int level = 0;
  std::uint64_t bytes = 0;  // Of this CPU's instance.
  std::vector<int> cpus;    // Those that share that instance.
  int instances = 0;
  std::uint64_t total_bytes = 0;

  friend bool operator==(const ReportedCache&, const ReportedCache&) = default;
};

inline constexpr std::string_view main_memory_name = "memory";

struct MemoryLevel {
  std::string name;  // "L1d", "L2", "L3", ..., or main_memory_name.
  std::optional<ReportedCache> reported;
  std::optional<std::uint64_t> measured_bytes;
  // The point of the curve that stands for the level; the figures below are measured at its size.
  // A reported cache that the curve does not show has none.
  std::optional<CurvePoint> latency;
  std::vector<ParallelismPoint> parallelism;
  // The number of chains past which more stop helping.
  std::optional<int> useful_chains;
  std::vector<Bandwidth> bandwidth;

  friend bool operator==(const MemoryLevel&, const MemoryLevel&) = default;
};

// A store and a load of what it stored.
struct Forwarding {
  std::string name;  // "matched", "narrower", "wider", "misaligned", ...
  std::string detail;
  CycleFigure latency;

  friend bool operator==(const Forwarding&, const Forwarding&) = default;
};

// Eight-byte accesses that straddle a boundary.
struct Crossing {
  std::string boundary;  // "none", "line" or "page"
  CycleFigure load_latency;
  CycleFigure load_throughput;
  CycleFigure store_throughput;

  friend bool operator==(const Crossing&, const Crossing&) = default;
};

struct MemoryResults {
  std::string uarch;
  Source source;
  int cpu = 0;
  // Nanoseconds are cycles divided by this.
  double core_ghz = 0;
  double huge_page_share = 0;
  int vector_bytes = 0;  // Of the accesses that measure bandwidth.
  std::vector<MemoryLevel> levels;
  std::vector<CurvePoint> curve;
  std::vector<Forwarding> forwarding;
  std::vector<Crossing> crossing;

  friend bool operator==(const MemoryResults&, const MemoryResults&) = default;
};

}  // namespace uopscope

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "instr_db/table.h"

// What `uopscope cores` finds. docs/memory.md describes the JSON.
namespace uopscope {

// A figure over repeats: the mean of their middle half, and half the range of that half.
struct Repeated {
  double value = 0;
  double spread = 0;

  friend bool operator==(const Repeated&, const Repeated&) = default;
};

// The pairs of CPUs that are equally close.
struct PairGroup {
  std::string relation;  // "same core", "share L3", "different packages"
  int pairs = 0;
  int measured_pairs = 0;
  double typical_ns = 0;
  double min_ns = 0;
  double max_ns = 0;

  friend bool operator==(const PairGroup&, const PairGroup&) = default;
};

struct SenderResult {
  int cpu = 0;
  Repeated cycles;  // For all its messages.
  // The same with the same receiver and no other sender.
  double alone_cycles = 0;

  [[nodiscard]] double delay_cycles() const { return cycles.value - alone_cycles; }
  friend bool operator==(const SenderResult&, const SenderResult&) = default;
};

struct Contention {
  bool shared_line = true;  // Otherwise each sender has its own.
  // None if the senders took every CPU.
  std::optional<int> receiver;
  std::vector<SenderResult> senders;
  Repeated messages_per_us;  // Of all senders together.
  // Jain's index of their speeds relative to sending alone: 1 if all are slowed equally.
  Repeated fairness;

  friend bool operator==(const Contention&, const Contention&) = default;
};

struct CoresResults {
  std::string uarch;
  Source source;
  // The matrix's rows and columns. CPUs that share a cache are next to each other.
  std::vector<int> cpus;
  // One way. Empty on the diagonal, and for pairs that were not sampled.
  std::vector<std::vector<std::optional<double>>> latency_ns;
  std::vector<PairGroup> groups;
  int messages = 0;  // From each sender.
  int repeats = 0;
  std::vector<Contention> contention;
  // What needs more CPUs than there were, as sentences.
  std::vector<std::string> not_run;

  friend bool operator==(const CoresResults&, const CoresResults&) = default;
};

}  // namespace uopscope

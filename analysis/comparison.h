#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/figure_ranges.h"
#include "instr_db/table_entries.h"

// Two CPUs, or two sources, side by side.
namespace uopscope {

// Of each side's tables, which are in order of kind, those of the best kind that both have for most
// of the forms that can be paired at all. Failing that, each side's own best kind that has most.
[[nodiscard]] std::pair<std::span<const Table>, std::span<const Table>> comparable_tables(
    const std::vector<Table>& a, const std::vector<Table>& b);

struct FigurePair {
  std::optional<FigureRange> a;
  std::optional<FigureRange> b;

  // B's over A's, if both are exact and above 0.
  [[nodiscard]] std::optional<double> ratio() const;
  friend bool operator==(const FigurePair&, const FigurePair&) = default;
};

struct ComparedForm {
  SourcedEntry a;
  SourcedEntry b;
  // The slowest of the latencies that both sides have.
  FigurePair latency;
  FigurePair throughput;
  // The factor by which the two certainly differ, in latency or in throughput; at least 1.
  double difference = 1;
};

struct IsaSummary {
  std::string isa;  // A family, such as AVX512BW.
  std::size_t forms = 0;
  // Geometric means of B's cycles over A's.
  std::optional<double> latency_ratio;
  std::optional<double> throughput_ratio;
  // Forms whose throughput is better by over 10%.
  std::size_t faster_in_a = 0;
  std::size_t faster_in_b = 0;
  std::vector<std::string> only_in_a;
  std::vector<std::string> only_in_b;
};

struct Comparison {
  std::vector<ComparedForm> forms;  // Largest difference first.
  std::vector<IsaSummary> summary;  // By name.
};

[[nodiscard]] Comparison compare_entries(std::span<const SourcedEntry> a,
                                         std::span<const SourcedEntry> b);

}  // namespace uopscope

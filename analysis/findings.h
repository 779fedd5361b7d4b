#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/figure_ranges.h"

// What validating a table turns up.
namespace uopscope {

enum class Aspect : std::uint8_t { latency, throughput, uops, ports, entry };

[[nodiscard]] std::string_view name_of(Aspect aspect);

// What measuring a disputed figure showed.
enum class Ruling : std::uint8_t { not_asked, table, reference, neither, undecided };

struct Margins {
  // Published latencies and counts are whole numbers.
  Margin latency{0.5, 0.1};
  Margin throughput{0.03, 0.1};
  Margin uops{0.5, 0.1};
};

// One figure of one form that is at odds with another figure.
struct Discrepancy {
  std::string form;
  Aspect aspect = Aspect::entry;
  // The ends of a latency.
  std::string from;
  std::string to;
  std::string stated;
  std::string expected;
  // Discrepancies make one finding if they share the cause and, where they have one, a similar
  // position: the two figures, or their difference.
  std::string cause;
  std::vector<double> position;
  // There is a sound reason for it, which `cause` gives.
  bool explained = false;
  Ruling verdict = Ruling::not_asked;
  std::string measured;  // The figure behind the verdict.
  std::string opcode;    // LLVM's.
};

// Discrepancies with one likely cause; never none. The first is the plainest example.
using Finding = std::vector<Discrepancy>;

// The finding with the most forms first.
[[nodiscard]] std::vector<Finding> group_into_findings(std::vector<Discrepancy> discrepancies);

// Those of `these` whose form and aspect are in none of `those`.
[[nodiscard]] std::vector<Discrepancy> discrepancies_not_in(std::span<const Discrepancy> these,
                                                            std::span<const Discrepancy> those);

}  // namespace uopscope

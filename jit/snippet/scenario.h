#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "jit/plan.h"
#include "jit/snippet/roles.h"

// The values in registers and memory with which a region runs for a chosen number of iterations.
namespace uopscope {

// What memory holds, apart from pointers.
struct Contents {
  enum class Kind : std::uint8_t {
    plain,   // Random integers, and 1.0.
    random,  // Floating-point numbers are between 1 and 2.
    text,
    ascending,
    number,
  };

  Kind kind = Kind::plain;
  double number = 0;

  friend bool operator==(const Contents&, const Contents&) = default;
};

// "random bits", "1 in every element"
[[nodiscard]] std::string describe(const Contents& contents);

// An element that makes a loop leave.
struct Sentinel {
  std::int64_t value = 0;
  bool in_every_load = true;  // Of those that the exits depend on; otherwise in the first.
};

struct Choices {
  std::int64_t iterations = 1;
  // What the buffers are sized for, if that is more, so that two lengths share their places.
  std::int64_t capacity = 0;
  // A loop should leave after them; straight-line code should never leave.
  bool should_leave = false;
  Contents contents;
  std::optional<std::int64_t> key;
  std::optional<Sentinel> sentinel;
  std::map<SymbolId, std::int64_t> given;
  // What registers hold before --init, where that is fixed.
  std::map<SymbolId, std::int64_t> before_init;
  std::int64_t misalign = 0;
  // If not 0, successive passes move through this many bytes.
  std::int64_t working_set = 0;
};

// `count` stores. Store i goes to address + i * step, and is
// (random & random_bits) + value + i * value_step.
struct Fill {
  std::int64_t address = 0;
  std::int64_t step = 0;
  std::int64_t count = 1;
  int bytes = 8;
  std::uint64_t value = 0;
  std::int64_t value_step = 0;
  std::uint64_t random_bits = 0;
};

// A general-purpose register or a cell.
struct StartingValue {
  SymbolId symbol = 0;
  std::int64_t address = 0;  // Of a cell.
  int bytes = 8;
  std::int64_t value = 0;
  std::int64_t window_step = 0;  // Added for each window of a working set.
  std::int64_t trip_step = 0;    // Added for each trip less.
};

struct Scenario {
  std::vector<StartingValue> values;  // The registers in order, then cells.
  std::vector<Fill> fills;
  std::vector<Fill> sentinels;  // Made after the fills.
  std::set<SymbolId> control;   // As in Roles.
  // Where each of DataFlow::accesses lands first, and how far it moves an iteration.
  std::vector<std::pair<std::int64_t, std::int64_t>> places;
  // The code changes memory that its course depends on, so each run needs the fills again.
  bool spoils_memory = false;
  WorkingSet working_set;
  std::int64_t windows = 1;
  // Registers that chase pointers through the working set, from its cursors.
  std::vector<SymbolId> chasers;
};

[[nodiscard]] Scenario make_scenario(const DataFlow& flow, const Roles& roles,
                                     const Choices& choices);

// The bytes of cache lines, and of addresses, that an iteration moves on by.
struct Advance {
  double cached = 0;
  double span = 0;
  bool goes_both_ways = false;
};
[[nodiscard]] Advance advance_of(const Roles& roles, const Scenario& scenario);

// The middle of the memory that is kept for a register to point at.
[[nodiscard]] std::int64_t home_of(SymbolId gpr);
inline constexpr std::int64_t buffer_reach = 0x10'0000;

// What a vector register starts with, a word of it: 1.0 or, in integers, all ones.
[[nodiscard]] std::uint64_t vector_word_of(const DataFlow& flow, SymbolId symbol);
inline constexpr int x87_values_at_start = 4;

// One element of `number`, repeated to fill a word.
[[nodiscard]] std::uint64_t word_of(double number, Element element, int element_bytes);

}  // namespace uopscope

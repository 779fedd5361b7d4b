#pragma once

#include <optional>
#include <string>
#include <vector>

#include "instr_db/port_usage.h"

namespace uopscope {

enum class LimitKind : std::uint8_t { dependency, ports, front_end, memory, branch };

// "dependency", "ports", "front-end", "memory" or "branch".
[[nodiscard]] std::string_view name_of(LimitKind kind);

// One reason why an iteration cannot be faster.
struct Limit {
  LimitKind kind = LimitKind::ports;
  double cycles = 0;
  std::string what;  // "ports FP01", "the chain through the load"
  std::vector<std::size_t> rows;
  std::optional<PortSet> ports;
  // Where the time varies, as with the values that are divided: the most that it may be.
  std::optional<double> most_cycles;
  // What perturbing the code showed, as a sentence.
  std::string evidence;
};

struct Verdict {
  // Nothing means mixed.
  std::optional<LimitKind> kind;
  // Those within 15% of the time, or failing that the nearest. Highest first.
  std::vector<Limit> limits;
  std::vector<Limit> others;
  double unexplained_cycles = 0;

  [[nodiscard]] std::string_view kind_name() const { return kind ? name_of(*kind) : "mixed"; }
};

// A limit explains a time that it comes this close to.
inline constexpr double explaining_share = 0.85;

[[nodiscard]] Verdict verdict_of(double cycles, std::vector<Limit> limits);

// The verdict when the code took `cycles` and, rid of misses or mispredictions, `tamed_cycles`, for
// which `tamed` is the verdict. `cause` is the limit that was taken away.
[[nodiscard]] Verdict verdict_with(Limit cause, double cycles, double tamed_cycles, Verdict tamed);

// Work added to what one limit counts, and the time with it.
struct Overload {
  double added_cycles = 0;
  double cycles = 0;
};

// A limit's figure, checked against its overload. If the limit binds, the time rises by all that
// was added; any less is the slack that it had.
[[nodiscard]] double checked_cycles(const Limit& limit, const Overload& overload, double cycles,
                                    bool trusts_model);

}  // namespace uopscope

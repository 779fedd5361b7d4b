#include "analysis/snippet/verdict.h"

#include <algorithm>
#include <array>

namespace uopscope {

std::string_view name_of(LimitKind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"dependency", "ports", "front-end", "memory", "branch"});
  return names.at(static_cast<std::size_t>(kind));
}

Verdict verdict_of(double cycles, std::vector<Limit> limits) {
  std::erase_if(limits, [](const Limit& limit) { return limit.cycles <= 0; });
  std::ranges::stable_sort(limits, std::greater{}, &Limit::cycles);
  Verdict verdict{.unexplained_cycles = cycles};
  if (limits.empty()) return verdict;
  verdict.unexplained_cycles = std::max(cycles - limits.front().cycles, 0.0);
  const bool is_explained = limits.front().cycles >= explaining_share * cycles;
  const double least = explaining_share * (is_explained ? cycles : limits.front().cycles);
  for (Limit& limit : limits) {
    (limit.cycles >= least ? verdict.limits : verdict.others).push_back(std::move(limit));
  }
  const LimitKind first = verdict.limits.front().kind;
  if (is_explained && std::ranges::all_of(verdict.limits, [&](const Limit& limit) {
        return limit.kind == first;
      })) {
    verdict.kind = first;
  }
  return verdict;
}

Verdict verdict_with(Limit cause, double cycles, double tamed_cycles, Verdict tamed) {
  if (tamed_cycles >= explaining_share * cycles) {
    cause.cycles = std::max(cycles - tamed_cycles, 0.0);
    tamed.others.push_back(std::move(cause));
    return tamed;
  }
  // Below this share of the time, what is left matters as much.
  constexpr double sole_share = 1.0 / 3;
  cause.cycles = cycles;
  Verdict verdict{.limits = {cause}, .others = std::move(tamed.others)};
  const bool is_sole = cycles - tamed_cycles >= sole_share * cycles;
  if (is_sole) verdict.kind = cause.kind;
  std::vector<Limit>& rest = is_sole ? verdict.others : verdict.limits;
  rest.insert(is_sole ? rest.begin() : rest.end(), tamed.limits.begin(), tamed.limits.end());
  return verdict;
}

double checked_cycles(const Limit& limit, const Overload& overload, double cycles,
                      bool trusts_model) {
  const double measured = std::clamp(overload.cycles - overload.added_cycles, 0.0, cycles);
  // With so little of the added work showing, `measured` is only an upper bound.
  constexpr double least_showing = 0.3;
  if (overload.cycles - cycles < least_showing * overload.added_cycles) {
    return std::min(limit.cycles, measured);
  }
  return trusts_model ? std::min(limit.cycles, cycles) : measured;
}

}  // namespace uopscope

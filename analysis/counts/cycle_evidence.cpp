#include "analysis/counts/cycle_evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "support/text.h"

namespace uopscope {
namespace {

// A port this busy leaves no room for anything else to be the limit.
constexpr double saturated_port = 0.9;

struct ShareTitle {
  Counted counted;
  std::string_view title;
};

constexpr auto top_down_titles = std::to_array<ShareTitle>({
    {Counted::retiring_slots, "retiring"},
    {Counted::speculation_slots, "bad speculation"},
    {Counted::front_end_slots, "front end"},
    {Counted::back_end_slots, "back end"},
});

constexpr auto stall_titles = std::to_array<ShareTitle>({
    {Counted::front_end_stalls, "in the front end"},
    {Counted::back_end_stalls, "in the back end"},
    {Counted::memory_stalls, "on loads"},
    {Counted::llc_stalls, "on LLC misses"},
});

// A fraction of the cycles, and the words for where it comes from.
struct Clue {
  std::optional<double> share;
  std::string_view source;
};

class EvidenceScale {
 public:
  EvidenceScale(const KernelCounts& counts, const CostModel& model)
      : counts_(counts), model_(model), cycles_(counts[Counted::cycles]) {
    evidence_.cycles = cycles_.value_or(1);
  }

  [[nodiscard]] CycleEvidence weigh() && {
    list_shares("Top-down: ", top_down_titles, &EvidenceScale::share_of_slots);
    list_shares("Stalled cycles: ", stall_titles, &EvidenceScale::share_of_cycles);
    note_front_end();
    weigh_ports();
    weigh_memory();
    weigh_branches();
    weigh_issue();
    return std::move(evidence_);
  }

 private:
  [[nodiscard]] std::optional<double> share_of_cycles(Counted what) const {
    return cycles_ && counts_[what] ? std::optional(std::min(*counts_[what] / *cycles_, 1.0))
                                    : std::nullopt;
  }

  // Like perf, it divides by the sum of the four first-level parts where it has them all.
  [[nodiscard]] std::optional<double> share_of_slots(Counted what) const {
    std::optional<double> sum = 0;
    for (const ShareTitle& part : top_down_titles) {
      sum = sum && counts_[part.counted] ? std::optional(*sum + *counts_[part.counted])
                                         : std::nullopt;
    }
    // Percentages need not add up to 100: AMD leaves out the slots of the other hardware thread.
    const auto slots = sum && counts_[Counted::slots] != 100 ? sum : counts_[Counted::slots];
    return slots > 0 && counts_[what] ? std::optional(std::min(*counts_[what] / *slots, 1.0))
                                      : std::nullopt;
  }

  void list_shares(std::string_view opening, std::span<const ShareTitle> titles,
                   std::optional<double> (EvidenceScale::*share_of)(Counted) const) {
    std::vector<std::string> parts;
    for (const auto& [counted, title] : titles) {
      if (const auto share = std::invoke(share_of, this, counted)) {
        parts.push_back(fmt::format("{:.1f}% {}", 100 * *share, title));
      }
    }
    if (!parts.empty()) {
      evidence_.notes.push_back(fmt::format("{}{}.", opening, join(parts, ", ")));
    }
  }

  void note_front_end() {
    constexpr double starved = 0.3;
    if (share_of_slots(Counted::front_end_slots) >= starved ||
        share_of_cycles(Counted::front_end_stalls) >= starved) {
      evidence_.notes.emplace_back(
          "The front end starves the core. Those cycles are not lost to dependencies.");
    }
  }

  void weigh_ports() {
    if (!cycles_ || counts_.ports.empty()) {
      return;
    }
    std::vector<std::string> parts;
    double busiest = 0;
    for (const PortCount& port : counts_.ports) {
      const double busy = port.uops / port.port_count / *cycles_;
      parts.push_back(fmt::format("{} {:.1f}%", port.ports, 100 * busy));
      busiest = std::max(busiest, busy);
    }
    idle_ports_ = std::max(1 - busiest, 0.0);
    evidence_.notes.push_back(
        fmt::format("Ports busy: {}.{}", join(parts, ", "),
                    busiest >= saturated_port ? " The busiest port is the limit." : ""));
  }

  // For a cause whose own counter is unknown: the first stand-in, or else the tightest ceiling.
  Bounds from_clues(std::string_view cause, std::initializer_list<Clue> stand_ins,
                    std::initializer_list<Clue> ceilings) {
    for (const auto& [share, source] : stand_ins) {
      if (share) {
        evidence_.notes.push_back(fmt::format("The {} share is {}.", cause, source));
        return {.least = *share * evidence_.cycles, .most = *share * evidence_.cycles};
      }
    }
    const Clue tightest =
        std::ranges::min(ceilings, {}, [](const Clue& clue) { return clue.share.value_or(1); });
    if (tightest.share.value_or(1) < 1) {
      evidence_.notes.push_back(fmt::format("The {} share is at most {:.1f}%: {}.", cause,
                                            100 * *tightest.share, tightest.source));
    }
    return {.least = 0, .most = tightest.share.value_or(1) * evidence_.cycles};
  }

  void weigh_memory() {
    const Clue back_end{share_of_slots(Counted::back_end_slots), "top-down's back end"};
    const Clue llc_stalls{share_of_cycles(Counted::llc_stalls), "the cycles stalled on LLC misses"};
    const Clue memory_slots{share_of_slots(Counted::memory_slots), "top-down's memory bound"};
    std::optional<double> misses = counts_[Counted::llc_misses];
    std::optional<double> l2_misses = share_of_cycles(Counted::cache_misses);
    if (!misses && l2_misses && !llc_stalls.share && !memory_slots.share &&
        model_.vendor != Vendor::amd) {
      misses = counts_[Counted::cache_misses];
      evidence_.notes.emplace_back(
          "cache-misses stands in for LLC misses. It also counts prefetches, and on AMD it counts "
          "L2 misses, so the memory share may be too high.");
    }
    if (misses && cycles_) {
      const double cost = *misses * model_.llc_penalty;
      evidence_.memory = {.least = cost, .most = cost};
      note_overlapped_misses(std::min(cost / *cycles_, 1.0), {llc_stalls, memory_slots, back_end});
      return;
    }
    if (l2_misses) {
      *l2_misses *= model_.llc_penalty;
    }
    evidence_.memory = from_clues(
        "memory", {llc_stalls, memory_slots},
        {back_end,
         {share_of_cycles(Counted::memory_stalls), "the cycles stalled on loads"},
         {share_of_cycles(Counted::back_end_stalls), "the cycles stalled in the back end"},
         {idle_ports_, "the cycles in which the busiest port is idle"},
         {l2_misses, "what the L2 misses would cost if all went to memory"}});
  }

  void note_overlapped_misses(double share, std::initializer_list<Clue> ceilings) {
    constexpr double tolerance = 0.05;
    for (const auto& [ceiling, source] : ceilings) {
      if (ceiling && share > *ceiling + tolerance) {
        evidence_.notes.push_back(
            fmt::format("The memory share exceeds {} ({:.1f}%): the misses overlap, and each costs "
                        "less than the penalty.",
                        source, 100 * *ceiling));
        return;
      }
    }
  }

  void weigh_branches() {
    if (const auto misses = counts_[Counted::branch_misses]; misses && cycles_) {
      const double cost = *misses * model_.branch_penalty;
      evidence_.branch = {.least = cost, .most = cost};
      return;
    }
    // Ports also run the uops of a wrong path, so only a saturated one rules out many restarts.
    const bool saturated = idle_ports_ && *idle_ports_ <= 1 - saturated_port;
    evidence_.branch = from_clues(
        "branch",
        {{share_of_slots(Counted::mispredict_slots), "top-down's branch mispredictions"},
         {share_of_slots(Counted::speculation_slots), "top-down's bad speculation"}},
        {{saturated ? idle_ports_ : std::nullopt, "the cycles in which the busiest port is idle"}});
  }

  void weigh_issue() {
    const double slots = evidence_.cycles * model_.width;
    const auto exactly = [](double issued) { return Bounds{.least = issued, .most = issued}; };
    if (cycles_ && counts_[Counted::instructions]) {
      evidence_.issued = exactly(*counts_[Counted::instructions]);
    } else if (const auto retiring = share_of_slots(Counted::retiring_slots)) {
      evidence_.issued = exactly(*retiring * slots);
      evidence_.notes.emplace_back("Top-down's retiring share stands in for the efficiency.");
    } else if (cycles_ && counts_[Counted::uops]) {
      evidence_.issued = exactly(*counts_[Counted::uops]);
      evidence_.notes.push_back(fmt::format("Uops stand in for instructions: {:.2f} a cycle.",
                                            evidence_.issued.least / *cycles_));
    } else {
      evidence_.issued = {.least = 0, .most = slots};
    }
  }

  const KernelCounts& counts_;
  const CostModel& model_;
  std::optional<double> cycles_;
  std::optional<double> idle_ports_;
  CycleEvidence evidence_;
};

}  // namespace

CycleEvidence weigh_evidence(const KernelCounts& counts, const CostModel& model) {
  return EvidenceScale(counts, model).weigh();
}

}  // namespace uopscope

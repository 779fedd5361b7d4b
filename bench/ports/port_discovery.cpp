#include "bench/ports/port_discovery.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "analysis/ports/port_naming.h"
#include "analysis/ports/port_structure.h"
#include "bench/ports/blocker_candidates.h"
#include "bench/ports/mix_trial.h"
#include "instr_db/catalogue.h"

namespace uopscope {
namespace {

using Kind = ExecutionUnit::Kind;

bool is_possible_width(double uops_per_cycle) {
  constexpr int widest_core = 12;
  return uops_per_cycle >= 1 && uops_per_cycle <= widest_core;
}

// A candidate that timing has shown to be one uop on a whole number of ports.
struct ProvenBlocker {
  BlockerCandidate candidate;
  int size = 0;
  double cycles = 0;
};

template <typename Items, typename TrialOf>
void measure_each(Sampler& sampler, Items& items, TrialOf trial_of) {
  std::vector<Trial*> trials;
  for (auto& item : items) trials.push_back(&std::invoke(trial_of, item));
  sampler.measure(trials);
}

void measure_each(Sampler& sampler, std::deque<BlockingTrial>& trials) {
  measure_each(sampler, trials, [](BlockingTrial& each) -> Trial& { return each.trial(); });
}

class PortDiscovery {
 public:
  explicit PortDiscovery(Sampler& sampler) : sampler_(&sampler), cpu_(&sampler.machine().cpu()) {}

  std::optional<PortMap> run() && {
    if (!choose_filler()) return std::nullopt;
    prove_blockers();
    for (const auto& [kind, members] : group_into_units()) {
      if (members.empty()) return std::nullopt;
      map_.units.push_back(find_structure(kind, members));
    }
    name_ports(map_, port_names_of(cpu_->uarch.core));
    measure_signatures();
    if (saw_contention_) return std::nullopt;
    return std::move(map_);
  }

 private:
  [[nodiscard]] Trial solo_trial(const Form& form) const {
    Trial trial = mix_trial(std::array{MixPart{&form, 1}}, cpu_->features);
    // Every blocking experiment is a small difference from a multiple of this figure.
    trial.effort = Effort::precise;
    trial.tolerance = {.relative = 0.005, .absolute = 0};
    return trial;
  }

  double cycles_of(const Trial& trial) {
    saw_contention_ = saw_contention_ || trial.estimate.doubt == Doubt::contended;
    return trial.cycles();
  }

  // Zen 4 fuses NOPs, and Ice Lake executes moves, so a filler must prove that it takes one slot.
  bool choose_filler() {
    const Form& one_slot = form_named("add r64, r64");
    for (const std::string_view name : {"nop m32", "mov r64, r64", "movaps xmm, xmm"}) {
      const Form& filler = form_named(name);
      Trial alone = solo_trial(filler);
      alone.effort = Effort::calibration;
      sampler_->measure(std::array{&alone});
      const double width = std::round(1 / cycles_of(alone));
      if (alone.fault || !is_possible_width(width)) continue;
      // An odd number of fillers that fuse in pairs takes the same time as if they did not.
      std::deque<BlockingTrial> beside;
      for (const int count : {least_fillers, least_fillers + 1}) {
        beside.emplace_back(one_slot, BlockingTrial::Background{&filler, alone.cycles(), count},
                            cpu_->features);
      }
      measure_each(*sampler_, beside);
      if (std::ranges::any_of(beside, [](const BlockingTrial& each) {
            return std::abs(each.added_time() - 1) > 0.3;
          })) {
        continue;
      }
      map_.filler = &filler;
      map_.width = 1 / alone.cycles();
      return true;
    }
    return false;
  }

  void prove_blockers() {
    const std::vector<BlockerCandidate> candidates = blocker_candidates(*cpu_);
    std::deque<Trial> alone;
    std::deque<BlockingTrial> padded;
    for (const BlockerCandidate& candidate : candidates) {
      alone.push_back(solo_trial(*candidate.form));
      padded.emplace_back(*candidate.form,
                          BlockingTrial::Background{map_.filler, 1 / map_.width, least_fillers},
                          cpu_->features);
    }
    measure_each(*sampler_, alone, std::identity());
    measure_each(*sampler_, padded);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const double rate = 1 / cycles_of(alone[i]);
      const double ports = std::round(rate);
      if (alone[i].fault || !is_possible_width(ports) || std::abs(rate / ports - 1) > 0.06)
        continue;
      if (std::abs(padded[i].added_time() - 1) > 0.4) continue;
      proven_.push_back({candidates[i], static_cast<int>(ports), alone[i].cycles()});
    }
  }

  [[nodiscard]] std::vector<ProvenBlocker> proven_of(Kind kind) const {
    std::vector<ProvenBlocker> members;
    std::ranges::copy_if(proven_, std::back_inserter(members),
                         [&](const ProvenBlocker& each) { return each.candidate.unit == kind; });
    return members;
  }

  // Whether some integer and some vector blocker slow each other, where the front end would not.
  bool integers_share_ports_with_vectors() {
    std::deque<Trial> trials;
    for (const ProvenBlocker& integer : proven_of(Kind::integer)) {
      for (const ProvenBlocker& vector : proven_of(Kind::vector)) {
        // A result on its way to an integer register takes a turn on the integer side's buses.
        if (crosses_to_integer(*vector.candidate.form) ||
            integer.size + vector.size > map_.width + 0.5)
          continue;
        trials.push_back(mix_trial(std::array{MixPart{integer.candidate.form, integer.size},
                                              MixPart{vector.candidate.form, vector.size}},
                                   cpu_->features));
      }
    }
    measure_each(*sampler_, trials, std::identity());
    return std::ranges::any_of(trials, [&](const Trial& trial) { return cycles_of(trial) > 1.15; });
  }

  // Vector uops come before integer ones, since the slots that they leave bound the rest.
  std::vector<std::pair<Kind, std::vector<ProvenBlocker>>> group_into_units() {
    std::vector<ProvenBlocker> integers = proven_of(Kind::integer);
    const std::vector<ProvenBlocker> vectors = proven_of(Kind::vector);
    if (!integers_share_ports_with_vectors()) {
      return {{Kind::vector, vectors},
              {Kind::integer, integers},
              {Kind::memory, proven_of(Kind::memory)}};
    }
    integers.insert(integers.end(), vectors.begin(), vectors.end());
    return {{Kind::integer_and_vector, integers}, {Kind::memory, proven_of(Kind::memory)}};
  }

  void time_mixes(const std::vector<BlockerMix>& mixes, const std::vector<ProvenBlocker>& members,
                  StructureEvidence& evidence) {
    std::deque<Trial> trials;
    std::vector<const BlockerMix*> timed;
    for (const BlockerMix& mix : mixes) {
      std::vector<MixPart> parts;
      bool keep_their_ports = true;
      for (const auto& [blocker, count] : mix) {
        parts.push_back({members[blocker].candidate.form, count});
        keep_their_ports =
            keep_their_ports && std::ranges::all_of(mix, [&](const BlockerCount& other) {
              return keeps_its_ports_beside(*parts.back().form, members[blocker].size,
                                            *members[other.blocker].candidate.form, *cpu_);
            });
      }
      if (!keep_their_ports) continue;
      trials.push_back(mix_trial(parts, cpu_->features));
      timed.push_back(&mix);
    }
    measure_each(*sampler_, trials, std::identity());
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (!trials[i].fault) evidence.mixes.push_back({*timed[i], cycles_of(trials[i])});
    }
  }

  // Each pair in balance, and a few of the smaller set's uops among many of the larger's, which
  // asks less of the front end.
  static std::vector<BlockerMix> pair_mixes(const std::vector<int>& sizes) {
    std::vector<BlockerMix> mixes;
    for (std::size_t a = 0; a < sizes.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        mixes.push_back({{b, sizes[b]}, {a, sizes[a]}});
        const auto [small, large] = sizes[a] < sizes[b] ? std::pair(a, b) : std::pair(b, a);
        if (sizes[small] > 1 && sizes[large] > 2)
          mixes.push_back({{large, sizes[large]}, {small, 1}});
      }
    }
    return mixes;
  }

  ExecutionUnit find_structure(Kind kind, const std::vector<ProvenBlocker>& members) {
    constexpr int most_rounds = 6;
    StructureEvidence evidence{.width = map_.width};
    for (const ProvenBlocker& member : members) evidence.sizes.push_back(member.size);
    std::vector<PortLayout> layouts;
    std::vector<BlockerMix> mixes = pair_mixes(evidence.sizes);
    for (int round = 0; round < most_rounds && (round == 0 || !mixes.empty()); ++round) {
      time_mixes(mixes, members, evidence);
      layouts = layouts_fitting(evidence);
      mixes = mixes_separating(layouts, evidence);
    }
    ExecutionUnit unit{.kind = kind};
    for (std::size_t i = 0; i < members.size(); ++i) {
      const ProvenBlocker& member = members[i];
      const bool stores = member.candidate.form->operands[0].is_memory();
      // A store is not a load, even on the same ports.
      auto blocker = stores ? unit.blockers.end()
                            : std::ranges::find(unit.blockers, layouts.front()[i], &Blocker::ports);
      if (blocker == unit.blockers.end()) {
        blocker =
            unit.blockers.insert(blocker, {.form = member.candidate.form,
                                           .ports = layouts.front()[i],
                                           .cycles = member.cycles,
                                           .is_front_end_bound = member.size > map_.width - 0.5});
      }
      blocker->classes.emplace_back(member.candidate.instruction_class);
    }
    return unit;
  }

  void measure_signatures() {
    std::deque<BlockingTrial> trials;
    for (const ExecutionUnit& unit : map_.units) {
      for (const Blocker& measured : unit.blockers) {
        for (const Blocker& blocker : unit.blockers) {
          const int copies = copies_to_block(blocker, measured.cycles, 1, map_.width);
          for (const int count : {copies, other_ratio(blocker, copies)}) {
            trials
                .emplace_back(*measured.form,
                              BlockingTrial::Background{blocker.form, blocker.cycles, count},
                              cpu_->features)
                .trial()
                .count_events = true;
          }
        }
      }
    }
    measure_each(*sampler_, trials);
    auto trial = trials.begin();
    for (ExecutionUnit& unit : map_.units) {
      for (Blocker& measured : unit.blockers) {
        for (const Blocker& blocker : unit.blockers) {
          const auto next_reading = [&] {
            return trial++->uops_on(unit, blocker, cpu_->uarch.core).value_or(1);
          };
          const double first = next_reading();
          measured.signature.push_back(std::min(first, next_reading()));
        }
      }
    }
  }

  Sampler* sampler_;
  const CpuIdentity* cpu_;
  PortMap map_;
  std::vector<ProvenBlocker> proven_;
  bool saw_contention_ = false;
};

}  // namespace

std::optional<PortMap> discover_ports(Sampler& sampler) {
  return PortDiscovery(sampler).run();
}

}  // namespace uopscope

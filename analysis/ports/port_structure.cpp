#include "analysis/ports/port_structure.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace uopscope {
namespace {

constexpr std::size_t beam_width = 200;
constexpr double beam_loss_margin = 1.0;
constexpr double tie_loss_margin = 0.05;
constexpr double loss_for_each_port = 0.01;
constexpr double timing_noise = 0.04;
// Far above any slowness, yet finite, so that one spoilt reading cannot rule out every layout.
constexpr double loss_for_outrunning = 5;
constexpr int max_ports = 16;

struct ScoredLayout {
  PortLayout layout;
  double loss = 0;
};

double predicted_cycles(const PortLayout& layout, const BlockerMix& mix, double width) {
  std::vector<PortLoad> loads;
  double uops = 0;
  for (const auto& [blocker, count] : mix) {
    loads.push_back({layout[blocker], static_cast<double>(count)});
    uops += count;
  }
  return std::max(busiest_ports(loads).cycles, uops / width);
}

double loss_of(const PortLayout& layout, const TimedMix& timed, double width) {
  const double slowness = std::log(timed.cycles / predicted_cycles(layout, timed.mix, width));
  if (slowness < -timing_noise) return loss_for_outrunning * (1 - slowness);
  return std::max(slowness - timing_noise, 0.0);
}

int ports_in(const PortLayout& layout) {
  return std::popcount(std::accumulate(layout.begin(), layout.end(), PortMask{}, std::bit_or()));
}

// Groups of ports that no blocker so far tells apart, the unused ones among them.
std::vector<PortMask> interchangeable_ports(const PortLayout& layout) {
  std::vector<PortMask> groups{(PortMask{1} << max_ports) - 1};
  for (const PortMask set : layout) {
    std::vector<PortMask> split;
    for (const PortMask group : groups) {
      for (const PortMask part : {group & set, group & ~set}) {
        if (part != 0) split.push_back(part);
      }
    }
    groups = std::move(split);
  }
  return groups;
}

// Every way to take `size` ports, where within a group only how many are taken matters.
std::vector<PortMask> placements_of(int size, const std::vector<PortMask>& groups) {
  std::vector<PortMask> partial{0};
  for (const PortMask group : groups) {
    for (std::size_t i = 0, before = partial.size(); i < before; ++i) {
      PortMask set = partial[i];
      for (PortMask rest = group; rest != 0 && std::popcount(set) < size; rest &= rest - 1) {
        set |= rest & -rest;
        partial.push_back(set);
      }
    }
  }
  std::erase_if(partial, [&](PortMask set) { return std::popcount(set) != size; });
  return partial;
}

void keep_best(std::vector<ScoredLayout>& beam, double margin) {
  std::ranges::stable_sort(beam, {}, &ScoredLayout::loss);
  const double worst = beam.front().loss + margin;
  std::erase_if(beam, [&](const ScoredLayout& scored) { return scored.loss > worst; });
  beam.resize(std::min(beam.size(), beam_width));
}

std::vector<const TimedMix*> mixes_completed_by(std::size_t blocker,
                                                const std::vector<bool>& placed,
                                                const StructureEvidence& evidence) {
  std::vector<const TimedMix*> mixes;
  for (const TimedMix& timed : evidence.mixes) {
    if (std::ranges::count(timed.mix, blocker, &BlockerCount::blocker) != 0 &&
        std::ranges::all_of(timed.mix,
                            [&](const BlockerCount& part) { return placed[part.blocker]; })) {
      mixes.push_back(&timed);
    }
  }
  return mixes;
}

BlockerMix balanced_mix(std::uint32_t members, const std::vector<int>& sizes) {
  BlockerMix mix;
  for (std::size_t blocker = 0; blocker < sizes.size(); ++blocker) {
    if (((members >> blocker) & 1U) != 0) mix.push_back({blocker, sizes[blocker]});
  }
  return mix;
}

// The next larger number with as many bits set.
std::uint32_t next_subset(std::uint32_t members) {
  const std::uint32_t carried = members + (members & -members);
  return carried | ((members ^ carried) >> (std::countr_zero(members) + 2));
}

}  // namespace

std::vector<PortLayout> layouts_fitting(const StructureEvidence& evidence) {
  // Small sets go first: the front end hides least about them.
  std::vector<std::size_t> order(evidence.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t blocker) { return evidence.sizes[blocker]; });

  std::vector<ScoredLayout> beam{{PortLayout(order.size())}};
  std::vector<bool> placed(order.size());
  for (const std::size_t blocker : order) {
    placed[blocker] = true;
    const std::vector<const TimedMix*> now_complete = mixes_completed_by(blocker, placed, evidence);
    std::vector<ScoredLayout> extended;
    double best = std::numeric_limits<double>::max();
    for (const ScoredLayout& scored : beam) {
      for (const PortMask set :
           placements_of(evidence.sizes[blocker], interchangeable_ports(scored.layout))) {
        ScoredLayout next = scored;
        next.layout[blocker] = set;
        next.loss += loss_for_each_port * (ports_in(next.layout) - ports_in(scored.layout));
        for (const TimedMix* timed : now_complete) {
          if (next.loss > best + beam_loss_margin) break;
          next.loss += loss_of(next.layout, *timed, evidence.width);
        }
        best = std::min(best, next.loss);
        if (next.loss <= best + beam_loss_margin) extended.push_back(std::move(next));
      }
    }
    beam = std::move(extended);
    keep_best(beam, beam_loss_margin);
  }
  keep_best(beam, tie_loss_margin);
  std::vector<PortLayout> layouts;
  layouts.reserve(beam.size());
  for (ScoredLayout& scored : beam) layouts.push_back(std::move(scored.layout));
  return layouts;
}

std::vector<BlockerMix> mixes_separating(std::span<const PortLayout> layouts,
                                         const StructureEvidence& evidence) {
  constexpr std::size_t most_rivals = 12;
  constexpr double clear_difference = 2.5 * timing_noise;
  std::vector<BlockerMix> mixes;
  const auto is_new = [&](const BlockerMix& mix) {
    return std::ranges::count(evidence.mixes, mix, &TimedMix::mix) == 0;
  };
  for (const PortLayout& rival : layouts.subspan(1, std::min(most_rivals, layouts.size() - 1))) {
    const auto separates = [&](const BlockerMix& mix) {
      return std::abs(std::log(predicted_cycles(rival, mix, evidence.width) /
                               predicted_cycles(layouts.front(), mix, evidence.width))) >
             clear_difference;
    };
    for (const std::uint32_t first : {0b111U, 0b1111U}) {
      for (std::uint32_t members = first;
           members >> evidence.sizes.size() == 0 && std::ranges::none_of(mixes, separates);
           members = next_subset(members)) {
        BlockerMix mix = balanced_mix(members, evidence.sizes);
        if (separates(mix) && is_new(mix)) mixes.push_back(std::move(mix));
      }
    }
  }
  return mixes;
}

}  // namespace uopscope

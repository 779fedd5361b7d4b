// A curve is a staircase on log-log axes, with three complications: noise, knees that take an
// octave or more to climb, and half-steps where a TLB runs out. So the curve is first made
// monotone, without the measured cost of translation. Then the widest flat stretch is a level, all
// that lies within a half-step of its latency is set aside, and the search repeats on the rest.
#include "analysis/memory/level_finder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace uopscope {
namespace {

// The most that latency rises along a plateau, and the least that the size does.
constexpr double plateau_rise = 1.25;
constexpr double plateau_width = 1.9;
// Caches differ by a factor of 2 or more. A first-level TLB miss on top of an L2 hit is up to 1.65.
constexpr double least_step_between_levels = 1.75;
// A cache that keeps part of a set too large for it climbs slowly to the next level, and noise
// can put a short ledge in that slope. So a narrow plateau needs a tall step after it.
constexpr double ledge_width = 4.1;
constexpr double least_step_after_ledge = 3;
// At its capacity a cache misses between none and half of a cyclic chase's loads, depending on its
// replacement policy and on how evenly the pages fall on its sets.
constexpr double miss_share_at_capacity = 0.3;

struct FlatStretch {
  std::size_t first = 0;
  std::size_t last = 0;
  double cycles = 0;
};

// A median of three drops lone outliers and keeps steps. Other disturbances only add time, and a
// larger set is never faster, so each point is then held to the least of those after it.
template <typename Figure>
std::vector<double> monotone_figures(std::span<const CurvePoint> curve, Figure figure) {
  const auto at = [&](std::size_t i) { return std::invoke(figure, curve[i]); };
  std::vector<double> cycles(curve.size());
  for (std::size_t i = curve.size(); i-- > 0;) {
    const bool is_last = i + 1 == curve.size();
    std::array three{at(i == 0 ? i : i - 1), at(i), at(is_last ? i : i + 1)};
    std::ranges::sort(three);
    cycles[i] = is_last ? three[2] : std::min(three[1], cycles[i + 1]);
  }
  return cycles;
}

double cycles_without_translation(const CurvePoint& point) {
  // A disturbed control chase must not explain away a whole level.
  return std::max(point.cycles - point.tlb_cycles, point.cycles / 3);
}

double width_of(std::span<const CurvePoint> curve, std::size_t first, std::size_t last) {
  return static_cast<double>(curve[last].bytes) / static_cast<double>(curve[first].bytes);
}

std::optional<FlatStretch> widest_new_stretch(std::span<const CurvePoint> curve,
                                              std::span<const double> cycles,
                                              std::span<const FlatStretch> found) {
  const auto is_new = [&](std::size_t i) {
    return std::ranges::none_of(found, [&](const FlatStretch& level) {
      return std::max(cycles[i] / level.cycles, level.cycles / cycles[i]) <
             least_step_between_levels;
    });
  };
  std::optional<FlatStretch> widest;
  double width_to_beat = plateau_width;
  for (std::size_t first = 0; first < curve.size(); ++first) {
    for (std::size_t last = first;
         last < curve.size() && is_new(last) && cycles[last] <= plateau_rise * cycles[first];
         ++last) {
      const double width = width_of(curve, first, last);
      if (width <= width_to_beat) {
        continue;
      }
      width_to_beat = width;
      widest = {first, last, cycles[(first + last) / 2]};
    }
  }
  return widest;
}

std::vector<FlatStretch> level_stretches(std::span<const CurvePoint> curve,
                                         std::span<const double> cycles) {
  std::vector<FlatStretch> stretches;
  while (const auto stretch = widest_new_stretch(curve, cycles, stretches)) {
    stretches.push_back(*stretch);
  }
  std::ranges::sort(stretches, {}, &FlatStretch::first);
  std::erase_if(stretches, [&](const FlatStretch& stretch) {
    const double step_to_end = cycles.back() / stretch.cycles;
    return stretch.first > 0 && width_of(curve, stretch.first, stretch.last) < ledge_width &&
           step_to_end >= least_step_between_levels && step_to_end < least_step_after_ledge;
  });
  return stretches;
}

// Of the three points nearest the middle size, the one with the middle latency.
CurvePoint typical_point(std::span<const CurvePoint> stretch) {
  const double middle = std::sqrt(static_cast<double>(stretch.front().bytes) *
                                  static_cast<double>(stretch.back().bytes));
  std::vector<CurvePoint> points(stretch.begin(), stretch.end());
  std::ranges::stable_sort(points, {}, [&](const CurvePoint& point) {
    return std::abs(std::log(static_cast<double>(point.bytes) / middle));
  });
  points.resize(std::min<std::size_t>(points.size(), 3));
  std::ranges::stable_sort(points, {}, &CurvePoint::cycles);
  return points[(points.size() - 1) / 2];
}

// `cycles` must start below `threshold` and end above it.
std::uint64_t size_at_latency(std::span<const CurvePoint> curve, std::span<const double> cycles,
                              double threshold) {
  const std::size_t above = std::ranges::upper_bound(cycles, threshold) - cycles.begin();
  const double part = (threshold - cycles[above - 1]) / (cycles[above] - cycles[above - 1]);
  const auto low = static_cast<double>(curve[above - 1].bytes);
  return std::llround(low * std::pow(static_cast<double>(curve[above].bytes) / low, part));
}

std::string cache_level_name(int level) {
  return level == 1 ? "L1d" : "L" + std::to_string(level);
}

// Whether the curve ends well past every cache, reported or seen.
bool reaches_main_memory(std::uint64_t last_bytes, const Plateau& last,
                         std::span<const ReportedCache> caches) {
  constexpr std::uint64_t assumed_last_cache = std::uint64_t{64} << 20U;
  const std::uint64_t largest = caches.empty() ? assumed_last_cache : caches.back().bytes;
  return last_bytes >= 2 * std::max(largest, last.capacity.value_or(0));
}

}  // namespace

void limit_tlb_cycles(std::span<CurvePoint> curve) {
  const std::vector<double> whole = monotone_figures(curve, &CurvePoint::cycles);
  double most_translation = 0;
  double least_rest = 0;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    CurvePoint& point = curve[i];
    // The greatest so far, since one control that reads low must not raise all that follows.
    most_translation = std::max(most_translation, point.tlb_cycles);
    least_rest = std::max(least_rest, whole[i] - most_translation);
    point.tlb_cycles = std::min(point.tlb_cycles, std::max(point.cycles - least_rest, 0.0));
  }
}

std::vector<Plateau> find_plateaus(std::span<const CurvePoint> curve) {
  const std::vector<double> cycles = monotone_figures(curve, cycles_without_translation);
  const std::vector<FlatStretch> stretches = level_stretches(curve, cycles);
  std::vector<Plateau> plateaus;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const auto& [first, last, own] = stretches[i];
    Plateau plateau{curve[first].bytes, curve[last].bytes,
                    typical_point(curve.subspan(first, last - first + 1))};
    const double next = i + 1 < stretches.size() ? stretches[i + 1].cycles : cycles.back();
    if (next >= least_step_between_levels * own) {
      plateau.capacity =
          size_at_latency(curve, cycles, std::lerp(own, next, miss_share_at_capacity));
    }
    plateaus.push_back(plateau);
  }
  return plateaus;
}

std::vector<MemoryLevel> find_levels(std::span<const CurvePoint> curve,
                                     std::span<const ReportedCache> caches) {
  std::vector<Plateau> plateaus = find_plateaus(curve);
  bool has_memory = false;
  if (!plateaus.empty()) {
    const bool is_past_reports = !caches.empty() && plateaus.size() > caches.size();
    const bool ends_flat = !plateaus.back().capacity;
    has_memory = (ends_flat && is_past_reports) ||
                 reaches_main_memory(curve.back().bytes, plateaus.back(), caches);
    if (has_memory && ends_flat) {
      plateaus.pop_back();
    }
  }

  std::vector<MemoryLevel> levels;
  auto cache = caches.begin();
  int depth = 0;
  const auto add_cache = [&] {
    depth = cache->level;
    levels.push_back({.name = cache_level_name(depth), .reported = *cache++});
  };
  const auto add_unseen_cache = [&] {
    // Where the curve goes on, the knee of the level before may as well be this cache's.
    if (!levels.empty() && has_memory) {
      levels.back().measured_bytes.reset();
    }
    add_cache();
  };
  for (const Plateau& plateau : plateaus) {
    while (cache != caches.end() && cache->bytes < plateau.first_bytes) {
      add_unseen_cache();
    }
    if (cache != caches.end()) {
      add_cache();
    } else {
      levels.push_back({.name = cache_level_name(++depth)});
    }
    levels.back().measured_bytes = plateau.capacity;
    levels.back().latency = plateau.typical;
  }
  while (cache != caches.end()) {
    add_unseen_cache();
  }
  // The largest set, since smaller ones still find some of their lines in the last cache.
  if (has_memory) {
    levels.push_back({.name = std::string(main_memory_name), .latency = curve.back()});
  }
  return levels;
}

std::optional<int> useful_chains(std::span<const ParallelismPoint> points) {
  if (points.empty()) {
    return std::nullopt;
  }
  const double best =
      std::ranges::min(points, {}, &ParallelismPoint::cycles_per_load).cycles_per_load;
  return std::ranges::find_if(
             points,
             [&](const ParallelismPoint& point) { return point.cycles_per_load <= 1.1 * best; })
      ->chains;
}

}  // namespace uopscope

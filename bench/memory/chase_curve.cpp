// Huge pages do not always keep TLB misses out of the curve: a hypervisor may back them with small
// ones. So two control chases measure what translation costs. Both visit the same number of lines,
// which gives them the same cache hits; one packs the lines together, and the other puts each in
// a page of its own and so spans the whole working set. Their difference is the TLB's share.
#include "bench/memory/chase_curve.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/memory/level_finder.h"
#include "jit/memory/chase_plan.h"
#include "jit/memory_layout.h"
#include "support/error.h"
#include "support/files.h"

namespace uopscope {
namespace {

// Sets up to this size take little time to link, and hold the knees of the private caches.
constexpr std::uint64_t largest_quick_set = 4 * mebibyte;
// Every x86-64 core's first TLB covers this much.
constexpr std::uint64_t least_tlb_reach = 0x1'0000;

std::uint64_t scaled_size(std::uint64_t start, double octaves, std::uint64_t unit) {
  return unit *
         std::llround(static_cast<double>(start) * std::exp2(octaves) / static_cast<double>(unit));
}

// Linking a chase takes time in proportion to its size, so large ones are further apart.
std::vector<std::uint64_t> curve_sizes(std::uint64_t max_bytes) {
  std::vector<std::uint64_t> sizes;
  for (double octaves = 0;;) {
    const std::uint64_t bytes = scaled_size(smallest_working_set, octaves, layout::line_bytes);
    if (bytes + bytes / 8 > max_bytes) {
      break;
    }
    sizes.push_back(bytes);
    octaves += bytes < 16 * mebibyte ? 0.25 : 0.5;
  }
  sizes.push_back(max_bytes);
  return sizes;
}

std::vector<std::uint64_t> control_sizes(std::uint64_t max_bytes) {
  std::vector<std::uint64_t> sizes;
  for (int step = 1; sizes.empty() || sizes.back() < max_bytes; ++step) {
    const double octaves = step / 2.0;
    sizes.push_back(std::min(scaled_size(least_tlb_reach, octaves, layout::page_bytes), max_bytes));
  }
  return sizes;
}

// Around each knee, since a set of exactly a cache's size may read as a hit or as a miss.
std::vector<std::uint64_t> knee_sizes(std::span<const CurvePoint> curve) {
  std::vector<std::uint64_t> sizes;
  for (const Plateau& plateau : find_plateaus(curve)) {
    if (!plateau.capacity || *plateau.capacity > largest_quick_set) {
      continue;
    }
    for (const double octaves : {-0.2, -0.12, -0.04, 0.04, 0.12, 0.2}) {
      const std::uint64_t bytes = scaled_size(*plateau.capacity, octaves, layout::line_bytes);
      if (bytes < curve.back().bytes && std::ranges::count(curve, bytes, &CurvePoint::bytes) == 0) {
        sizes.push_back(bytes);
      }
    }
  }
  return sizes;
}

// A larger set is never faster, so a point above a later one was disturbed.
std::vector<std::uint64_t> disturbed_sizes(std::span<const CurvePoint> curve) {
  constexpr double noise = 1.15;
  std::vector<std::uint64_t> sizes;
  double least_later = curve.back().cycles;
  for (const CurvePoint& point : std::views::reverse(curve)) {
    if (point.cycles > noise * least_later) {
      sizes.push_back(point.bytes);
    }
    least_later = std::min(least_later, point.cycles);
  }
  return sizes;
}

Trial one_chain_trial(std::uint64_t bytes, ChaseNodes nodes, const FeatureSet& target) {
  // Enough that one trip holds a fair mix of hits and misses.
  constexpr int loads = 256;
  return {
      .kernel = emit_loop(plan_chase({.bytes = bytes, .chains = 1, .nodes = nodes}, target), loads),
      .tolerance = tolerance_for_working_set(bytes)};
}

}  // namespace

Tolerance tolerance_for_working_set(std::uint64_t bytes) {
  if (bytes <= least_tlb_reach) {
    return {.relative = 0.015};
  }
  return {.relative = bytes <= mebibyte ? 0.04 : 0.08};
}

void measure_memory_trials(Sampler& sampler, std::span<Trial> trials, Duration deadline) {
  std::vector<Trial*> pointers;
  for (Trial& trial : trials) {
    pointers.push_back(&trial);
  }
  sampler.measure(pointers, deadline);
  for (const Trial& trial : trials) {
    if (trial.fault) {
      throw Error(ExitStatus::failed, "a memory kernel failed: " + trial.fault->cause);
    }
  }
}

ChaseCurve::ChaseCurve(Sampler& sampler, std::uint64_t max_bytes, Duration patience)
    : sampler_(&sampler) {
  const Duration start = sampler.machine().now();
  const std::vector<std::uint64_t> sizes = curve_sizes(max_bytes);
  const std::vector<std::uint64_t> controls = control_sizes(max_bytes);
  const auto large_sizes = std::ranges::upper_bound(sizes, largest_quick_set);
  const auto large_controls = std::ranges::upper_bound(controls, largest_quick_set);
  // Apart, so that quick sets can wait out a busy spell without the large ones being linked again.
  measure({large_sizes, sizes.end()}, {large_controls, controls.end()}, start + patience * 2 / 5);
  measure({sizes.begin(), large_sizes}, {controls.begin(), large_controls},
          start + patience * 3 / 4);
  measure(disturbed_sizes(points_), {}, start + patience * 7 / 8);
  measure(knee_sizes(points_), {}, start + patience);
}

void ChaseCurve::measure(std::span<const std::uint64_t> sizes,
                         std::span<const std::uint64_t> controls, Duration deadline) {
  const FeatureSet& target = sampler_->target();
  std::vector<Trial> trials;
  for (const std::uint64_t bytes : sizes) {
    trials.push_back(one_chain_trial(bytes, ChaseNodes::lines, target));
  }
  for (const std::uint64_t bytes : controls) {
    trials.push_back(one_chain_trial(bytes, ChaseNodes::words_of_a_line_a_page, target));
    trials.push_back(one_chain_trial(bytes / layout::page_bytes * layout::line_bytes,
                                     ChaseNodes::words, target));
  }
  measure_memory_trials(*sampler_, trials, deadline);

  auto trial = trials.begin();
  for (const std::uint64_t bytes : sizes) {
    points_.push_back(
        {.bytes = bytes, .cycles = trial->cycles(), .unstable = !trial->unstable().empty()});
    for (const Visit& visit : trial++->visits) {
      ticks_per_cycle_.push_back(visit.back().after.ticks_per_cycle);
    }
  }
  for (const std::uint64_t bytes : controls) {
    translation_cycles_[bytes] = std::max(trial[0].cycles() - trial[1].cycles(), 0.0);
    trial += 2;
  }
  std::ranges::sort(points_, {}, [](const CurvePoint& p) { return std::pair(p.bytes, p.cycles); });
  points_.erase(std::ranges::unique(points_, {}, &CurvePoint::bytes).begin(), points_.end());
  for (CurvePoint& point : points_) {
    point.tlb_cycles = translation_cycles_at(point.bytes);
  }
  limit_tlb_cycles(points_);
}

double ChaseCurve::translation_cycles_at(std::uint64_t bytes) const {
  const auto above = translation_cycles_.lower_bound(bytes);
  if (above == translation_cycles_.begin()) {
    return 0;
  }
  const auto& [low, low_cycles] = *std::prev(above);
  return std::lerp(low_cycles, above->second,
                   static_cast<double>(bytes - low) / static_cast<double>(above->first - low));
}

}  // namespace uopscope

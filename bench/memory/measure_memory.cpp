#include "bench/memory/measure_memory.h"

#include <algorithm>
#include <array>

#include "analysis/memory/level_finder.h"
#include "bench/memory/chase_curve.h"
#include "jit/memory/access_plans.h"
#include "jit/memory/bandwidth_plan.h"
#include "jit/memory/chase_plan.h"
#include "support/files.h"

namespace uopscope {
namespace {

using namespace std::chrono_literals;

// Time that one stage does not need goes to the next.
constexpr Duration curve_patience = 2700ms;
constexpr Duration patience_for_each_experiment = 100ms;

constexpr auto chain_counts = std::to_array<std::uint32_t>({1, 2, 4, 6, 8, 12, 16, 24, 32});

CycleFigure cycle_figure_of(const Trial& trial) {
  return {trial.cycles(), !trial.unstable().empty()};
}

std::vector<ParallelismPoint> measure_parallelism(Sampler& sampler, const CurvePoint& level,
                                                  Duration deadline) {
  constexpr int loads_a_trip = 192;
  constexpr double cycles_a_run = 6000;
  std::vector<Trial> trials;
  trials.reserve(chain_counts.size());
  for (const std::uint32_t chains : chain_counts) {
    trials.push_back(
        {.kernel = emit_loop(plan_chase({.bytes = level.bytes, .chains = chains}, sampler.target()),
                             loads_a_trip),
         .tolerance = tolerance_for_working_set(level.bytes),
         .runs_flat_out = chains > 1,
         .trips = 1 + static_cast<std::uint64_t>(cycles_a_run * chains /
                                                 (level.cycles * loads_a_trip))});
  }
  measure_memory_trials(sampler, trials, deadline);
  std::vector<ParallelismPoint> points;
  points.reserve(trials.size());
  for (const Trial& trial : trials) {
    const Plan& plan = trial.kernel.plan;
    points.push_back(
        {plan.instances, trial.cycles(), plan.includes_helpers, !trial.unstable().empty()});
  }
  return points;
}

std::vector<Bandwidth> measure_bandwidth(Sampler& sampler, std::uint64_t bytes, Duration deadline) {
  // A run of 256 KiB is long beside the time that the prefetchers take to start.
  constexpr std::uint64_t blocks_a_run = 128;
  bytes = bytes / layout::page_bytes * layout::page_bytes;
  std::vector<Trial> trials;
  trials.reserve(stream_accesses.size());
  for (const StreamAccess& access : stream_accesses) {
    trials.push_back({.kernel = emit_loop(plan_bandwidth(access, bytes, sampler.target()), 1),
                      .tolerance = tolerance_for_working_set(bytes),
                      .runs_flat_out = true,
                      .trips = blocks_a_run});
  }
  measure_memory_trials(sampler, trials, deadline);
  std::vector<Bandwidth> rates;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const CycleFigure block = cycle_figure_of(trials[i]);
    if (block.cycles <= 0) {
      continue;
    }
    rates.push_back({std::string(stream_accesses.at(i).name), stream_block_bytes / block.cycles,
                     block.unstable});
  }
  return rates;
}

void measure_awkward_accesses(Sampler& sampler, MemoryResults& results, Duration deadline) {
  std::vector<Trial> trials;
  const auto add = [&](Plan plan) {
    constexpr int accesses_a_trip = 96;
    trials.push_back({.kernel = emit_loop(std::move(plan), accesses_a_trip),
                      .tolerance = {0.03},
                      .runs_flat_out = true});
  };
  for (const ForwardingCase& forwarding : forwarding_cases) {
    add(plan_forwarding(forwarding, sampler.target()));
  }
  for (const Boundary& boundary : boundaries) {
    using enum CrossingAccess;
    for (const CrossingAccess access : {dependent_load, load, store}) {
      add(plan_crossing(boundary, access, sampler.target()));
    }
  }
  measure_memory_trials(sampler, trials, deadline);

  auto next = [trial = trials.begin()]() mutable { return cycle_figure_of(*trial++); };
  for (const ForwardingCase& forwarding : forwarding_cases) {
    results.forwarding.push_back(
        {std::string(forwarding.name), std::string(forwarding.detail), next()});
  }
  for (const Boundary& boundary : boundaries) {
    results.crossing.push_back({std::string(boundary.name), next(), next(), next()});
  }
}

}  // namespace

std::uint64_t default_max_working_set(std::span<const ReportedCache> caches) {
  return std::clamp<std::uint64_t>(caches.empty() ? 0 : 6 * caches.back().bytes, 256 * mebibyte,
                                   768 * mebibyte);
}

MemoryResults measure_memory(Sampler& sampler, const MemoryOptions& options) {
  Duration deadline = sampler.machine().now() + curve_patience;
  const auto next_deadline = [&] { return deadline += patience_for_each_experiment; };
  const ChaseCurve curve(sampler, options.max_bytes / layout::page_bytes * layout::page_bytes,
                         curve_patience);
  MemoryResults results{.core_ghz = options.tsc_hertz / curve.ticks_per_cycle() / 1e9,
                        .huge_page_share = sampler.machine().huge_page_share(),
                        .vector_bytes = widest_vector_bytes(sampler.target()),
                        .levels = find_levels(curve.points(), options.caches),
                        .curve = curve.points()};
  measure_awkward_accesses(sampler, results, next_deadline());
  for (MemoryLevel& level : results.levels) {
    if (!level.latency) {
      continue;
    }
    level.parallelism = measure_parallelism(sampler, *level.latency, next_deadline());
    level.useful_chains = useful_chains(level.parallelism);
    level.bandwidth = measure_bandwidth(sampler, level.latency->bytes, next_deadline());
  }
  return results;
}

}  // namespace uopscope

#include "bench/throughput_experiment.h"

#include <fmt/format.h>

#include <algorithm>

#include "jit/branch_plan.h"

namespace uopscope {
namespace {

// No throttle holds a stream back to more cycles than this.
constexpr double throttled_below = 1.6;

// Enough that the loop's own branch is lost in the figure, and few enough for any uop cache.
int instances_for(const Form& form, double rough_cycles) {
  constexpr double cycles_in_trip = 600;
  const int most = is_branch(form) ? 64 : 288;
  return std::clamp(static_cast<int>(cycles_in_trip / std::max(rough_cycles, 0.1)), 2, most);
}

// If its twin has several rhythms and is faster, a trial may have kept to a slow one by chance.
void look_for_faster_rhythm(Trial& trial, const Trial& twin, std::vector<Trial*>& trials) {
  if (trial.is_restless || !twin.is_restless || trial.fault || twin.fault ||
      trial.cycles() < 1.03 * twin.cycles())
    return;
  trial.is_restless = true;
  trial.visits.clear();
  trials.push_back(&trial);
}

}  // namespace

ThroughputExperiment::ThroughputExperiment(const Form& form, const StreamOptions& options,
                                           double rough_cycles, const FeatureSet& target)
    : form_(&form),
      options_(options),
      instances_(instances_for(form, rough_cycles)),
      is_fast_(rough_cycles < throttled_below),
      target_(&target) {
  options_.max_instances = instances_;
}

void ThroughputExperiment::add_stream(const StreamOptions& options, std::vector<Trial*>& trials) {
  Kernel kernel = emit_loop(plan_stream(*form_, *target_, options), instances_);
  streams_.push_back({options,
                      {.kernel = std::move(kernel),
                       .runs_flat_out = is_fast_,
                       .is_usually_simple = is_fast_,
                       .count_events = true}});
  trials.push_back(&streams_.back().loop);
}

void ThroughputExperiment::add_unrolled(Stream& stream, std::vector<Trial*>& trials) {
  stream.unrolled = {.kernel = emit_unrolled(stream.loop.kernel.plan, instances_),
                     .runs_flat_out = is_fast_,
                     .is_usually_simple = is_fast_};
  trials.push_back(&*stream.unrolled);
}

std::size_t ThroughputExperiment::best_index() const {
  const auto fastest = std::ranges::min_element(streams_, {}, [](const Stream& stream) {
    return std::pair(stream.loop.fault.has_value(), stream.loop.cycles());
  });
  // The first that is as good, so that noise does not choose between equals.
  return std::ranges::find_if(streams_,
                              [&](const Stream& stream) {
                                return &stream == &*fastest ||
                                       (!stream.loop.fault &&
                                        stream.loop.estimate.doubt == Doubt::none &&
                                        stream.loop.cycles() < 1.02 * fastest->loop.cycles());
                              }) -
         streams_.begin();
}

void ThroughputExperiment::advance(std::vector<Trial*>& trials, double own_latency) {
  if (streams_.empty()) {
    for (const int period : reset_periods_for(*form_)) {
      options_.reset_period = period;
      add_stream(options_, trials);
    }
    if (const auto stride = other_stride_for(*form_)) {
      options_.stride = stride;
      if (form_->prefix == Prefix::lock) options_.reset_period = 1;
      add_stream(options_, trials);
    }
    if (streams_.size() == 1) add_unrolled(streams_.front(), trials);
    return;
  }
  Stream& fastest = streams_[best_index()];
  if (fastest.loop.fault) return;
  const int rotation = rotation_length(fastest.loop.kernel.plan, *form_);
  const bool chain_could_bind =
      rotation > 0 && own_latency / rotation > 0.7 * fastest.loop.cycles();
  if (chain_could_bind && !std::exchange(tried_resets_, true)) {
    StreamOptions options = fastest.options;
    options.reset_destinations = true;
    add_stream(options, trials);
    return;
  }
  for (Stream& stream : streams_) {
    // Locked streams that are equals in a loop differ without one.
    const bool is_wanted =
        &stream == &fastest || (form_->prefix == Prefix::lock && !stream.loop.fault &&
                                stream.loop.cycles() < 1.1 * fastest.loop.cycles());
    if (!is_wanted) continue;
    if (stream.unrolled) {
      look_for_faster_rhythm(stream.loop, *stream.unrolled, trials);
      look_for_faster_rhythm(*stream.unrolled, stream.loop, trials);
    } else {
      add_unrolled(stream, trials);
    }
  }
}

Throughput ThroughputExperiment::result() const {
  const Stream& stream = best();
  Throughput throughput{.loop = stream.loop.cycles(),
                        .loop_spread = stream.loop.estimate.spread,
                        .upper_bound = stream.loop.kernel.plan.includes_helpers,
                        .unstable = stream.loop.unstable()};
  const Trial* unrolled = nullptr;
  for (const Stream& each : streams_) {
    if (!each.unrolled || each.unrolled->fault) continue;
    if (unrolled == nullptr || each.unrolled->cycles() < unrolled->cycles())
      unrolled = &*each.unrolled;
  }
  if (unrolled != nullptr) {
    throughput.unrolled = unrolled->cycles();
    throughput.unrolled_spread = unrolled->estimate.spread;
    if (throughput.unstable.empty()) throughput.unstable = unrolled->unstable();
  }
  return throughput;
}

Evidence ThroughputExperiment::evidence() const {
  Evidence evidence{.figure = "throughput",
                    .arithmetic = fmt::format("the fastest loop: {:.3f}", best().loop.cycles())};
  for (const Stream& stream : streams_) {
    evidence.add_run("In a loop", stream.loop);
    if (stream.unrolled) evidence.add_run("Unrolled", *stream.unrolled);
  }
  return evidence;
}

}  // namespace uopscope

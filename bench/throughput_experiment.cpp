#include "bench/throughput_experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "instr_db/catalogue.h"
#include "jit/branch_plan.h"

namespace uopscope {
namespace {

// No throttle holds a stream back to more cycles than this.
constexpr double throttled_below = 1.6;
// A slower form is held up by one unit, not by its mix of pipes.
constexpr double paced_below = 1.9;

// Enough that the loop's own branch is lost in the figure, and few enough for any uop cache.
int instances_for(const Form& form, double rough_cycles) {
  constexpr double cycles_in_trip = 600;
  const int most = is_branch(form) ? 64 : 288;
  return std::clamp(static_cast<int>(cycles_in_trip / std::max(rough_cycles, 0.1)), 2, most);
}

}  // namespace

ThroughputExperiment::ThroughputExperiment(const Form& form, const StreamOptions& options,
                                           double rough_cycles, const CpuIdentity& cpu)
    : form_(&form),
      options_(options),
      instances_(instances_for(form, rough_cycles)),
      is_fast_(rough_cycles < throttled_below),
      cpu_(&cpu) {
  options_.max_instances = instances_;
}

void ThroughputExperiment::add_stream(const StreamOptions& options, std::vector<Trial*>& trials) {
  Kernel kernel = emit_loop(plan_stream(*form_, cpu_->features, options), instances_);
  streams_.push_back({options,
                      {.kernel = std::move(kernel),
                       .runs_flat_out = is_fast_,
                       .count_events = true}});
  trials.push_back(&streams_.back().loop);
}

void ThroughputExperiment::add_unrolled(Stream& stream, std::vector<Trial*>& trials) {
  stream.unrolled = {.kernel = emit_unrolled(stream.loop.kernel.plan, stream.loop.kernel.instances),
                     .runs_flat_out = is_fast_};
  trials.push_back(&*stream.unrolled);
}

const ThroughputExperiment::Stream& ThroughputExperiment::fastest_of(
    const std::deque<Stream>& streams) {
  const Stream& fastest = *std::ranges::min_element(streams, {}, [](const Stream& stream) {
    return std::pair(stream.loop.fault.has_value(), stream.loop.cycles());
  });
  // The first that is as good, so that noise does not choose between equals.
  return *std::ranges::find_if(streams, [&](const Stream& stream) {
    return &stream == &fastest ||
           (!stream.loop.fault && stream.loop.estimate.doubt == Doubt::none &&
            stream.loop.cycles() < 1.02 * fastest.loop.cycles());
  });
}

const ThroughputExperiment::Stream& ThroughputExperiment::winner() const {
  if (paced_.empty()) return best();
  const Stream& paced = fastest_of(paced_);
  return !paced.loop.fault && paced.loop.cycles() < 0.98 * best().loop.cycles() ? paced : best();
}

bool ThroughputExperiment::is_near_winner(const Stream& stream) const {
  return !stream.loop.fault && stream.loop.cycles() < 1.05 * winner().loop.cycles();
}

void ThroughputExperiment::add_first_streams(std::vector<Trial*>& trials) {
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
}

bool ThroughputExperiment::may_gain_from_pacing() const {
  const Trial& loop = best().loop;
  const double rate = 1 / loop.cycles();
  const bool is_simple = std::abs(rate / std::max(std::round(rate), 1.0) - 1) < 0.03;
  return !is_simple && loop.cycles() < paced_below && loop.traits.widest_vector != RegisterClass::none &&
         !loop.traits.stores && std::ssize(loop.kernel.plan.body) == loop.kernel.plan.instances;
}

// Every pace from a little to a quarter faster than the stream ran, for a form of one slot or two.
void ThroughputExperiment::add_paced_streams(std::vector<Trial*>& trials) {
  const double slots = best().loop.cycles() * cpu_->uarch.core.dispatch_width;
  const int most = static_cast<int>(0.97 * slots) - 1;
  for (int fillers = std::max(static_cast<int>(std::ceil(0.74 * slots)) - 2, 1); fillers <= most; ++fillers) {
    const std::array parts{MixPart{form_, 1}, MixPart{&form_named("mov r64, r64"), fillers}};
    Plan plan = plan_mix(parts, cpu_->features, best().options);
    paced_.push_back({best().options, {.kernel = emit_loop(std::move(plan), instances_ / 3), .runs_flat_out = is_fast_}});
    trials.push_back(&paced_.back().loop);
  }
}

void ThroughputExperiment::advance(std::vector<Trial*>& trials, double own_latency) {
  if (streams_.empty()) {
    add_first_streams(trials);
    return;
  }
  const Stream& fastest = best();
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
  if (!std::exchange(tried_pacing_, true) && may_gain_from_pacing()) {
    add_paced_streams(trials);
    if (!paced_.empty()) return;
  }
  // Streams that are equals in a loop may differ without one.
  for (std::deque<Stream>* streams : {&streams_, &paced_}) {
    for (Stream& stream : *streams) {
      const bool is_wanted = &stream == &winner() || (form_->prefix == Prefix::lock && is_near_winner(stream));
      if (is_wanted && !stream.unrolled) add_unrolled(stream, trials);
    }
  }
}

Throughput ThroughputExperiment::result() const {
  const Stream& stream = winner();
  Throughput throughput{.loop = stream.loop.cycles(),
                        .loop_spread = stream.loop.estimate.spread,
                        .upper_bound = stream.loop.kernel.plan.includes_helpers,
                        .unstable = stream.loop.unstable()};
  const Trial* unrolled = nullptr;
  for (const std::deque<Stream>* streams : {&streams_, &paced_}) {
    for (const Stream& each : *streams) {
      if (!each.unrolled || each.unrolled->fault || !is_near_winner(each)) continue;
      if (unrolled == nullptr || each.unrolled->cycles() < unrolled->cycles()) unrolled = &*each.unrolled;
    }
  }
  if (unrolled != nullptr) {
    throughput.unrolled = unrolled->cycles();
    throughput.unrolled_spread = unrolled->estimate.spread;
    if (throughput.unstable.empty()) throughput.unstable = unrolled->unstable();
  }
  return throughput;
}

std::string ThroughputExperiment::note() const {
  if (&winner() == &best()) return {};
  return fmt::format("its throughput is with other work in between; back to back it is {:.2f}", best().loop.cycles());
}

Evidence ThroughputExperiment::evidence() const {
  Evidence evidence{.figure = "throughput",
                    .arithmetic = fmt::format("the fastest loop: {:.3f}", winner().loop.cycles())};
  for (const auto& [streams, how] : {std::pair(&streams_, ""), std::pair(&paced_, ", paced by moves")}) {
    for (const Stream& stream : *streams) {
      evidence.add_run(fmt::format("In a loop{}", how), stream.loop);
      if (stream.unrolled) evidence.add_run(fmt::format("Unrolled{}", how), *stream.unrolled);
    }
  }
  return evidence;
}

}  // namespace uopscope

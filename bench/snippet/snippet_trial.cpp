#include "bench/snippet/snippet_trial.h"

#include <algorithm>
#include <bit>

namespace uopscope {
namespace {

// Twice this still fits the smallest uop caches.
constexpr std::int64_t looped_instructions = 128;
constexpr std::int64_t unrolled_instructions = 512;
// More random branches than any predictor remembers, and few enough that every one does.
constexpr std::int64_t unlearnable_iterations = 60'000;
constexpr std::int64_t learnable_iterations = 256;

constexpr std::int64_t foreseeable_trips = 256;

// Copies in the short pass against twice as many in the long, with the same loop around both.
void shape_straight_passes(const Subject& subject, const Staging& staging,
                           const Variation& variation, SnippetKernelSpec& spec) {
  const std::int64_t length = std::ssize(subject.region.body);
  const std::int64_t all = variation.is_replayed
                               ? std::min(staging.long_iterations, learnable_iterations)
                               : staging.long_iterations;
  const std::int64_t wanted = variation.is_unrolled ? unrolled_instructions : looped_instructions;
  const std::int64_t copies =
      std::clamp<std::int64_t>(wanted / length, 1, std::max<std::int64_t>(all / 2, 1));
  const auto shape = [&](std::int64_t its_copies, std::int64_t trips) {
    return PassShape{staging.long_scenario, static_cast<int>(its_copies), trips};
  };
  if (staging.method == Staging::Method::stream) {
    // Whole trips must cover the window, or each pass would skip some of it.
    std::int64_t divisor = copies;
    while (all % divisor != 0) --divisor;
    spec.long_pass = shape(divisor, all / divisor);
    spec.iterations = all;
    return;
  }
  const std::int64_t trips =
      variation.is_unrolled ? 1 : std::max<std::int64_t>(all / (2 * copies), 1);
  // The rhythms that vector code can fall into depend on the length of the loop around it, so both
  // passes get the same loop, whose branch then adds a slot to hundreds. A much shorter short pass
  // also leaves its own rhythm little weight.
  if (subject.flow.widest_vector != RegisterClass::none && (trips > 1 || copies > 1)) {
    const bool is_looped = trips > 1;
    const std::int64_t short_trips = is_looped ? std::max<std::int64_t>(trips / 4, 2) : 1;
    const std::int64_t short_copies = is_looped ? copies : copies / 2;
    const std::int64_t long_trips = is_looped ? 2 * trips : 1;
    const std::int64_t long_copies = is_looped ? copies : 2 * copies;
    spec.short_pass = shape(short_copies, short_trips);
    spec.long_pass = shape(long_copies, long_trips);
    spec.iterations = long_copies * long_trips - short_copies * short_trips;
    return;
  }
  // Two copies of long code might not fit the cache that one fits.
  const bool doubles_trips = length > wanted && trips > 1;
  spec.short_pass = shape(copies, trips);
  spec.long_pass = doubles_trips ? shape(copies, 2 * trips) : shape(2 * copies, trips);
  spec.iterations = copies * trips;
}

void shape_loop_passes(const Subject& subject, const Staging& staging, SnippetKernelSpec& spec) {
  spec.long_pass = {staging.long_scenario};
  if (staging.method != Staging::Method::stream) {
    spec.short_pass = {staging.short_scenario, staging.method == Staging::Method::slope ? 1 : 0};
  }
  spec.iterations = staging.long_iterations - staging.short_iterations;
  // A predictor may foresee the end of one length and not of the other, which would put a whole
  // misprediction into the slope. It foresees neither if they vary.
  const Roles& roles = staging.roles;
  const bool is_counted =
      !staging.choices.sentinel && !roles.counted_exits.empty() && roles.has_exact_count;
  if (is_counted && staging.method == Staging::Method::slope && !staging.trace.has_mixed_branch() &&
      staging.short_iterations < foreseeable_trips) {
    spec.jitter = static_cast<int>(std::bit_floor<std::uint64_t>(
        std::clamp<std::int64_t>(staging.short_iterations / 2, 1, 8)));
  }
  spec.layout.only_exit = subject.rows[staging.trace.passes[0].last_row];
}

// New contents must not change the number of trips.
bool can_renew_memory(const Subject& subject, const Staging& staging) {
  const Roles& roles = staging.roles;
  const Contents::Kind kind = staging.choices.contents.kind;
  return roles.branches_on_memory && staging.method == Staging::Method::slope &&
         kind != Contents::Kind::number && kind != Contents::Kind::ascending &&
         (roles.loads_at_exits.empty() || kind == Contents::Kind::text) &&
         subject.init_flow.accesses.empty() && roles.has_exact_count;
}

}  // namespace

SnippetTrial::SnippetTrial(const Subject& subject, const Staging& staging,
                           const Variation& variation, const FeatureSet& target)
    : subject_(&subject) {
  SnippetKernelSpec spec{.layout = {.code_offset = variation.code_offset}};
  for (const auto& [row, code] : variation.before) spec.layout.before[subject.rows[row]] = code;
  for (const auto& [row, code] : variation.after) spec.layout.after[subject.rows[row]] = code;
  if (subject.region.is_loop) {
    shape_loop_passes(subject, staging, spec);
  } else {
    shape_straight_passes(subject, staging, variation, spec);
  }
  if (staging.trace.has_mixed_branch()) {
    trial_.tolerance.relative = 0.04;
    trial_.is_repeatable = false;
    if (!variation.is_replayed) {
      spec.keeps_data = true;
      spec.renews_memory = can_renew_memory(subject, staging);
    }
    // A replay needs many passes to be learnt, and anything else many iterations not to be.
    constexpr std::int64_t most_steps = 1'500'000;
    const std::int64_t iterations =
        std::min(unlearnable_iterations / (spec.keeps_data && !spec.renews_memory ? 1 : 8),
                 most_steps / std::ssize(subject.rows));
    if (!staging.is_slow)
      trial_.trips = static_cast<std::uint64_t>(iterations / spec.iterations + 1);
  }
  if (staging.method == Staging::Method::stream) trial_.tolerance.relative = 0.06;
  if (staging.method == Staging::Method::stream || spec.jitter > 1) trial_.is_repeatable = false;

  marks_ = emit_snippet(subject, spec, target);
  trial_.kernel = std::move(marks_.kernel);
  trial_.runs_flat_out = true;
}

std::optional<double> SnippetTrial::cycles() const {
  return trial_.fault ? std::nullopt : std::optional(trial_.cycles());
}

void SnippetTrial::throw_if_faulted() const {
  if (trial_.fault) throw error_of(*trial_.fault, marks_, *subject_);
}

}  // namespace uopscope

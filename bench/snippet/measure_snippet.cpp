#include "bench/snippet/measure_snippet.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "bench/snippet/assumptions.h"
#include "bench/snippet/paths.h"
#include "jit/snippet/assembler.h"

namespace uopscope {
namespace {

class SnippetExperiment {
 public:
  SnippetExperiment(Sampler& sampler, const Subject& subject, const SnippetOptions& options)
      : sampler_(&sampler),
        subject_(&subject),
        options_(&options),
        plain_{.code_offset = options.code_offset},
        staging_(stage(sampler.machine(), subject, options)),
        result_(result_for(subject)) {}

  SnippetResult run(HostCosts& costs) && {
    SnippetTrial& main = add_trial(staging_, plain_);
    main.trial().effort = is_streaming() ? Effort::confirmed : Effort::precise;
    main.trial().count_events = sampler_->machine().has_counters();
    const SnippetTrial* unrolled = nullptr;
    if (!subject_->region.is_loop && !is_streaming() && !staging_.trace.has_mixed_branch()) {
      unrolled = &add_trial(staging_, {.code_offset = plain_.code_offset, .is_unrolled = true});
    }
    if (options_->finds_bottleneck && !is_streaming()) add_alternatives();
    measure_trials();
    main.throw_if_faulted();
    const Trial& trial = main.trial();
    result_.cycles = trial.cycles();
    result_.spread = trial.estimate.spread;
    result_.unstable = trial.unstable();
    result_.counts = trial.counts;
    result_.instructions = static_cast<double>(staging_.trace.steps.size()) /
                           static_cast<double>(staging_.long_iterations);
    if (unrolled != nullptr) result_.unrolled_cycles = unrolled->cycles();
    result_.assumptions = assumptions_of(*subject_, staging_, *options_);
    note_alternatives();
    if (options_->finds_bottleneck) result_.verdict = find_verdict(costs);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_streaming() const { return staging_.method == Staging::Method::stream; }

  SnippetTrial& add_trial(const Staging& staging, const Variation& variation) {
    SnippetTrial& added = trials_.emplace_back(*subject_, staging, variation, sampler_->target());
    waiting_.push_back(&added.trial());
    return added;
  }

  void measure_trials() {
    sampler_->measure(waiting_);
    waiting_.clear();
  }

  [[nodiscard]] std::optional<Staging> try_staging(const SnippetOptions& options) const {
    try {
      return stage(sampler_->machine(), *subject_, options);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void add_alternative(std::string option, const Staging& staging, const Variation& variation) {
    SnippetTrial& added = add_trial(staging, variation);
    added.trial().tolerance.relative = 0.04;
    alternatives_.emplace_back(std::move(option), &added);
  }

  // The choices that were made for the user, made another way.
  void add_alternatives() {
    const DataFlow& flow = subject_->flow;
    SnippetOptions other = *options_;
    const bool loads = std::ranges::any_of(
        flow.accesses, [](const Access& access) { return access.value.has_value(); });
    if (!options_->contents && loads) {
      const bool was_random = staging_.choices.contents.kind == Contents::Kind::plain;
      other.contents = Contents{was_random ? Contents::Kind::number : Contents::Kind::random};
      if (const auto staging = try_staging(other)) {
        add_alternative(was_random ? "--fill zero" : "--fill random", *staging, plain_);
      }
    }
    const bool is_wide =
        std::ranges::any_of(flow.accesses, [](const Access& access) { return access.bytes >= 16; });
    if (options_->misalign == 0 && is_wide &&
        std::ranges::none_of(flow.accesses, &Access::needs_alignment)) {
      other = *options_;
      other.misalign = 8;
      if (const auto staging = try_staging(other))
        add_alternative("--misalign 8", *staging, plain_);
    }
    if (subject_->region.is_loop && options_->code_offset == 0) {
      // Far enough to put the loop across one more cache line than it needs.
      constexpr int late_in_line = 56;
      add_alternative(fmt::format("--code-offset {}", late_in_line), staging_,
                      {.code_offset = late_in_line});
    }
  }

  void note_alternatives() {
    constexpr double notable = 0.10;
    for (const auto& [option, trial] : alternatives_) {
      const std::optional<double> cycles = trial->cycles();
      if (!cycles || std::abs(*cycles - result_.cycles) <= notable * result_.cycles) continue;
      const bool is_steady = trial->trial().unstable().empty();
      result_.notes.push_back(fmt::format("With {} it takes {}{:.2f} cycles.", option,
                                          is_steady ? "" : "about ", *cycles));
    }
  }

  std::optional<double> time_of(const Staging& staging, const Variation& variation) {
    const SnippetTrial& trial = add_trial(staging, variation);
    measure_trials();
    return trial.cycles();
  }

  Verdict verdict_in_cache(HostCosts& costs, const Staging& staging, double cycles) {
    Variation replay = plain_;
    replay.is_replayed = true;
    // Few enough trips for any predictor to learn.
    constexpr std::int64_t learnable_trips = 128;
    std::optional<Staging> brief;
    if (staging.trace.has_mixed_branch()) {
      SnippetOptions options = *options_;
      options.working_set = 0;
      options.contents = staging.choices.contents;
      options.trips = std::min(learnable_trips, staging.long_iterations / 2);
      brief = try_staging(options);
    }
    const std::optional<double> learnt = brief ? time_of(*brief, replay) : std::nullopt;
    if (!learnt)
      return core_verdict_of(*sampler_, costs, *subject_, staging, plain_, cycles, result_);
    Limit mispredictions{
        .kind = LimitKind::branch,
        .what = "mispredicted branches",
        .rows = staging.trace.mixed_branches,
        .evidence = fmt::format(
            "Repeating a short run until the predictor knew it gave {:.2f} cycles.", *learnt)};
    return verdict_with(
        std::move(mispredictions), cycles, *learnt,
        core_verdict_of(*sampler_, costs, *subject_, *brief, replay, *learnt, result_));
  }

  // Where the code's own strides overflow the cache, there is no smaller working set to try.
  Verdict verdict_from_model(HostCosts& costs, Limit misses) {
    const Path path = traced_path(*subject_, staging_.trace);
    const FormCosts forms = costs.of(forms_in(*subject_));
    ResourceLimits resources = resource_limits_of(path, forms, sampler_->machine().cpu().uarch);
    add_resources(*subject_, resources, result_);
    add_chain_limits(critical_chains_of(path, forms), resources.limits);
    const double bound =
        std::min(std::ranges::max(resources.limits, {}, &Limit::cycles).cycles, result_.cycles);
    misses.evidence = fmt::format(
        "Its accesses do not fit in the L1 cache, and its instructions "
        "alone would allow {:.2f} cycles.",
        bound);
    return verdict_with(std::move(misses), result_.cycles, bound,
                        verdict_of(bound, std::move(resources.limits)));
  }

  Verdict find_verdict(HostCosts& costs) {
    if (!is_streaming() && staging_.trace.fits_in_l1)
      return verdict_in_cache(costs, staging_, result_.cycles);
    Limit misses{.kind = LimitKind::memory, .what = "cache misses"};
    SnippetOptions small = *options_;
    small.working_set = 0;
    small.trips.reset();
    const std::optional<Staging> cached = try_staging(small);
    const bool fits = cached && cached->trace.fits_in_l1;
    const std::optional<double> cycles = fits ? time_of(*cached, plain_) : std::nullopt;
    if (!cycles) return verdict_from_model(costs, std::move(misses));
    misses.evidence =
        fmt::format("Shrinking the working set to fit the L1 cache gave {:.2f} cycles.", *cycles);
    return verdict_with(std::move(misses), result_.cycles, *cycles,
                        verdict_in_cache(costs, *cached, *cycles));
  }

  Sampler* sampler_;
  const Subject* subject_;
  const SnippetOptions* options_;
  Variation plain_;
  Staging staging_;
  SnippetResult result_;
  std::deque<SnippetTrial> trials_;
  std::vector<Trial*> waiting_;
  std::vector<std::pair<std::string, const SnippetTrial*>> alternatives_;
};

std::vector<SnippetResult> measure_program(Sampler& sampler, const Program& program,
                                           const SnippetOptions& options) {
  HostCosts costs(sampler);
  std::vector<SnippetResult> results;
  for (const Region& region : find_regions(program, options.loop)) {
    try {
      results.push_back(measure_subject(sampler, costs, Subject(program, region), options));
    } catch (const Error& error) {
      results.push_back({.name = region.name, .is_loop = region.is_loop, .refusal = error});
    }
  }
  return results;
}

}  // namespace

SnippetResult measure_subject(Sampler& sampler, HostCosts& costs, const Subject& subject,
                              const SnippetOptions& options) {
  const CpuIdentity& cpu = sampler.machine().cpu();
  if (const std::string lack = subject.lacking_in(cpu.features); !lack.empty()) {
    throw Error(
        ExitStatus::unsupported,
        fmt::format("{}, which this CPU ({}) lacks. `uopscope run --uarch skx,zen4` predicts "
                    "from stored tables.",
                    lack, cpu.uarch.display_name));
  }
  return SnippetExperiment(sampler, subject, options).run(costs);
}

std::vector<SnippetResult> measure_snippet(Sampler& sampler, std::string_view text,
                                           const SnippetOptions& options) {
  return measure_program(sampler, assemble_program(text, options.init), options);
}

std::vector<SnippetResult> measure_snippet(Sampler& sampler, std::span<const std::uint8_t> code,
                                           const SnippetOptions& options) {
  return measure_program(sampler, assemble_program(code, options.init), options);
}

}  // namespace uopscope

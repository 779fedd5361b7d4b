#include "bench/measure_forms.h"

#include <algorithm>
#include <deque>
#include <memory>

#include "bench/form_experiment.h"
#include "bench/ports/port_experiment.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

// Enough that a figure's two visits are tens of milliseconds apart, and that little time goes to
// waiting for a batch's last few; few enough that Ctrl-C is answered within a second.
constexpr std::size_t forms_in_batch = 160;
// Another guest may share the core for many seconds, and then leave.
constexpr int most_passes = 3;

std::string reason_not_to_measure(const Form& form, const FeatureSet& target) {
  if (const auto missing = target.missing_for(form.isa_set)) return "this CPU lacks " + *missing;
  return std::string(reason_to_skip(form));
}

PortExperiment::Stream stream_of(const FormExperiment& experiment) {
  const Trial& loop = experiment.throughput().best_loop();
  const Plan& plan = loop.kernel.plan;
  return {.form = &experiment.form(),
          .options = experiment.throughput().best_options(),
          .cycles = loop.cycles(),
          .instructions = static_cast<double>(plan.body.size()) / plan.instances,
          .includes_helpers = plan.includes_helpers,
          .counts = loop.counts};
}

void record(const FormExperiment& experiment, const PortExperiment* ports,
            const MeasureOptions& options, Measurements& result) {
  Entry& entry = result.table.forms.emplace_back(experiment.entry());
  if (ports != nullptr) ports->add_to(entry.figures);
  const EventCounts& counts = experiment.throughput().best_loop().counts;
  for (const std::string& event : options.extra_events) {
    if (counts.contains(event)) entry.figures.events[event] = counts.at(event);
  }
  if (!options.keep_evidence) return;
  std::vector<Evidence>& evidence = result.evidence[entry.form] = experiment.evidence();
  if (ports != nullptr) std::ranges::move(ports->evidence(), std::back_inserter(evidence));
}

Measurements measure_together(Sampler& sampler, std::span<const Form* const> forms,
                              const MeasureOptions& options, HelperCosts& helpers) {
  Measurements result;
  std::deque<FormExperiment> experiments;
  for (const Form* form : forms) {
    if (std::string reason = reason_not_to_measure(*form, sampler.target()); !reason.empty()) {
      result.table.skipped.push_back({form->name, std::move(reason)});
    } else {
      experiments.emplace_back(*form, sampler.target(), helpers);
    }
  }
  sampler.run_to_end(experiments);
  std::deque<PortExperiment> port_experiments;
  for (const FormExperiment& experiment : experiments) {
    if (options.port_map == nullptr || !experiment.failure().empty()) continue;
    port_experiments.emplace_back(stream_of(experiment), *options.port_map, sampler.machine());
  }
  sampler.run_to_end(port_experiments);

  auto ports = port_experiments.begin();
  for (const FormExperiment& experiment : experiments) {
    if (experiment.failure().empty()) {
      record(experiment, ports == port_experiments.end() ? nullptr : &*ports++, options, result);
    } else {
      result.table.skipped.push_back({experiment.form().name, experiment.failure()});
    }
  }
  return result;
}

struct Batch {
  std::span<const Form* const> forms;
  std::optional<Measurements> result;
  // The conditions in which it was measured.
  bool was_cut_short = false;
  double quiet_nop_cycles = 0;

  [[nodiscard]] bool is_sound(const Sampler& sampler) const {
    // If the core has since proved quieter, what passed for quiet was a core lightly shared.
    constexpr double clearly_quieter = 0.92;
    return result && !was_cut_short &&
           sampler.quiet_nop_cycles() >= clearly_quieter * quiet_nop_cycles;
  }
};

// Measures the batches that are not sound. Returns false if told to stop.
bool make_pass(Sampler& sampler, std::span<Batch> batches, const MeasureOptions& options) {
  HelperCosts helpers;
  std::size_t done = 0;
  for (const Batch& batch : batches) done += batch.is_sound(sampler) ? batch.forms.size() : 0;
  const auto keeps_going = [&] { return !options.keep_going || options.keep_going(done); };
  // A wait may last minutes, and must not hold up Ctrl-C.
  sampler.wait_only_while(keeps_going);
  const auto forget = [](Sampler* waiting) { waiting->wait_only_while({}); };
  const std::unique_ptr<Sampler, decltype(forget)> until_return(&sampler, forget);
  for (Batch& batch : batches) {
    if (batch.is_sound(sampler)) continue;
    if (!keeps_going()) return false;
    const std::int64_t given_up = sampler.trials_given_up();
    batch.result = measure_together(sampler, batch.forms, options, helpers);
    batch.was_cut_short = sampler.trials_given_up() > given_up;
    batch.quiet_nop_cycles = sampler.quiet_nop_cycles();
    done += batch.forms.size();
  }
  return true;
}

}  // namespace

void Measurements::append(Measurements more) {
  const auto move_all = [](auto& from, auto& to) {
    std::ranges::move(from, std::back_inserter(to));
  };
  move_all(more.table.forms, table.forms);
  move_all(more.table.skipped, table.skipped);
  move_all(more.table.pending, table.pending);
  evidence.merge(more.evidence);
}

Measurements measure_forms(Sampler& sampler, std::span<const Form* const> forms,
                           const MeasureOptions& options) {
  std::vector<Batch> batches;
  for (std::size_t first = 0; first < forms.size(); first += forms_in_batch)
    batches.push_back({forms.subspan(first, std::min(forms_in_batch, forms.size() - first))});
  bool is_stopped = false;
  for (int pass = 0; pass < most_passes && !is_stopped; ++pass)
    is_stopped = !make_pass(sampler, batches, options);

  Measurements all;
  all.table.uarch = sampler.machine().cpu().uarch.name;
  if (options.port_map != nullptr) all.table.port_map = port_roles_of(*options.port_map);
  for (Batch& batch : batches) {
    if (batch.result && (!is_stopped || batch.is_sound(sampler))) {
      all.append(std::move(*batch.result));
    } else {
      for (const Form* form : batch.forms) all.table.pending.push_back(form->name);
    }
  }
  return all;
}

}  // namespace uopscope

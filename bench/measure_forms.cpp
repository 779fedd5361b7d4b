#include "bench/measure_forms.h"

#include <algorithm>
#include <deque>

#include "bench/form_experiment.h"
#include "bench/ports/port_experiment.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

// Enough that a figure's two visits are tens of milliseconds apart, and that little time goes to
// waiting for a batch's last few; few enough that Ctrl-C is answered within a second.
constexpr std::size_t forms_in_batch = 160;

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

class Sweep {
 public:
  Sweep(Sampler& sampler, const MeasureOptions& options) : sampler_(&sampler), options_(&options) {
    result_.table.uarch = sampler.machine().cpu().uarch.name;
    if (options.port_map != nullptr) result_.table.port_map = port_roles_of(*options.port_map);
  }

  void measure_batch(std::span<const Form* const> forms) {
    std::deque<FormExperiment> experiments;
    for (const Form* form : forms) {
      if (std::string reason = reason_not_to_measure(*form, sampler_->target()); !reason.empty()) {
        result_.table.skipped.push_back({form->name, std::move(reason)});
      } else {
        experiments.emplace_back(*form, sampler_->target(), helpers_);
      }
    }
    sampler_->run_to_end(experiments);
    std::deque<PortExperiment> port_experiments;
    for (const FormExperiment& experiment : experiments) {
      if (options_->port_map == nullptr || !experiment.failure().empty()) continue;
      port_experiments.emplace_back(stream_of(experiment), *options_->port_map,
                                    sampler_->machine());
    }
    sampler_->run_to_end(port_experiments);

    auto ports = port_experiments.begin();
    for (const FormExperiment& experiment : experiments) {
      if (experiment.failure().empty()) {
        record(experiment, ports == port_experiments.end() ? nullptr : &*ports++);
      } else {
        result_.table.skipped.push_back({experiment.form().name, experiment.failure()});
      }
    }
  }

  Measurements finish(std::span<const Form* const> pending) && {
    for (const Form* form : pending) result_.table.pending.push_back(form->name);
    return std::move(result_);
  }

 private:
  void record(const FormExperiment& experiment, const PortExperiment* ports) {
    Entry& entry = result_.table.forms.emplace_back(experiment.entry());
    if (ports != nullptr) ports->add_to(entry.figures);
    const EventCounts& counts = experiment.throughput().best_loop().counts;
    for (const std::string& event : options_->extra_events) {
      if (counts.contains(event)) entry.figures.events[event] = counts.at(event);
    }
    if (!options_->keep_evidence) return;
    std::vector<Evidence>& evidence = result_.evidence[entry.form] = experiment.evidence();
    if (ports != nullptr) std::ranges::move(ports->evidence(), std::back_inserter(evidence));
  }

  Sampler* sampler_;
  const MeasureOptions* options_;
  HelperCosts helpers_;
  Measurements result_;
};

}  // namespace

Measurements measure_forms(Sampler& sampler, std::span<const Form* const> forms,
                           const MeasureOptions& options) {
  std::optional<Sweep> sweep(std::in_place, sampler, options);
  std::size_t done = 0;
  double first_quiet_level = 0;
  while (done < forms.size() && (!options.keep_going || options.keep_going(done))) {
    const std::size_t count = std::min(forms_in_batch, forms.size() - done);
    sweep->measure_batch(forms.subspan(done, count));
    if (done == 0) first_quiet_level = sampler.quiet_nop_cycles();
    done += count;
    // What passed for quiet so far was a core lightly shared. The level cannot fall so far often.
    constexpr double clearly_quieter = 0.92;
    if (sampler.quiet_nop_cycles() < clearly_quieter * first_quiet_level) {
      sweep.emplace(sampler, options);
      done = 0;
    }
  }
  return std::move(*sweep).finish(forms.subspan(done));
}

}  // namespace uopscope

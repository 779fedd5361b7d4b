#include "bench/measure_forms.h"

#include <algorithm>
#include <deque>

#include "bench/form_experiment.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

// Enough that a figure's two visits are tens of milliseconds apart, and few enough that the
// kernels stay in the cache and Ctrl-C is answered at once.
constexpr std::size_t forms_in_batch = 48;

std::string reason_not_to_measure(const Form& form, const FeatureSet& target) {
  if (const auto missing = target.missing_for(form.isa_set)) return "this CPU lacks " + *missing;
  return std::string(reason_to_skip(form));
}

class Sweep {
 public:
  Sweep(Sampler& sampler, const MeasureOptions& options) : sampler_(&sampler), options_(&options) {
    result_.table.uarch = sampler.machine().cpu().uarch.name;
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
    for (const FormExperiment& experiment : experiments) {
      const std::string& name = experiment.form().name;
      if (!experiment.failure().empty()) {
        result_.table.skipped.push_back({name, experiment.failure()});
        continue;
      }
      result_.table.forms.push_back(experiment.entry());
      if (options_->keep_evidence) result_.evidence[name] = experiment.evidence();
    }
  }

  Measurements finish(std::span<const Form* const> pending) && {
    for (const Form* form : pending) result_.table.pending.push_back(form->name);
    return std::move(result_);
  }

 private:
  Sampler* sampler_;
  const MeasureOptions* options_;
  HelperCosts helpers_;
  Measurements result_;
};

}  // namespace

Measurements measure_forms(Sampler& sampler, std::span<const Form* const> forms,
                           const MeasureOptions& options) {
  Sweep sweep(sampler, options);
  std::size_t done = 0;
  while (done < forms.size() && (!options.keep_going || options.keep_going(done))) {
    const std::size_t count = std::min(forms_in_batch, forms.size() - done);
    sweep.measure_batch(forms.subspan(done, count));
    done += count;
  }
  return std::move(sweep).finish(forms.subspan(done));
}

}  // namespace uopscope

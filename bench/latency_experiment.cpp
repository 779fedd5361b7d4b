#include "bench/latency_experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "jit/quirks.h"
#include "support/error.h"

namespace uopscope {
namespace {

// No instruction that executes takes less than a cycle.
constexpr double least_real_latency = 0.75;
constexpr double zero_latency_margin = 0.5;
// Beyond this, padding would outgrow any scheduler and prove nothing.
constexpr int max_padding = 400;

bool is_floating_point(const Form& form) {
  return std::ranges::any_of(form.operands, [](const Operand& operand) {
    return operand.element == Element::f32 || operand.element == Element::f64;
  });
}

std::string idiom_name(const Form& form) {
  if (is_listed(form, "pcmpeq*|vpcmpeq*|kxnor*")) return "ones idiom";
  const bool gives_zero = is_listed(form,
                                    "xor*|vxor*|pxor|vpxor*|kxor*|sub|psub*|vpsub*|pcmpgt*|"
                                    "vpcmpgt*|andn*|vandn*|pandn|vpandn*");
  return gives_zero ? "zero idiom" : "dependency-breaking idiom";
}

}  // namespace

void LatencyExperiment::add_chains(ChainOptions options, std::vector<Trial*>& trials) {
  constexpr double cycles_in_trip = 400;
  constexpr int instructions_in_trip = 160;
  const int affordable = std::max(2, static_cast<int>(cycles_in_trip / (setting_.throughput + 1)));
  options.max_instances = affordable;
  for (const Domain domain : {Domain::integer, Domain::floating}) {
    options.domain = domain;
    ChainPlan chain;
    try {
      chain = plan_chain(*setting_.form, setting_.pair, *target_, options);
    } catch (const Error& error) {
      if (error.status() != ExitStatus::unsupported) throw;
      return;
    }
    const double length = static_cast<double>(chain.plan.body.size()) / chain.plan.instances;
    const int instances = std::min(affordable, static_cast<int>(instructions_in_trip / length));
    helpers_->request(chain.cost, *target_, trials);
    chains_.push_back(
        {{.kernel = emit_loop(std::move(chain.plan), instances), .owner = setting_.form},
         std::move(chain.cost),
         options,
         length - 1});
    trials.push_back(&chains_.back().trial);
    if (!chain.has_vector_helpers || !is_floating_point(*setting_.form)) return;
  }
}

double LatencyExperiment::latency_of(const Chain& chain) const {
  return chain.trial.cycles() - helpers_->cycles_of(chain.cost);
}

const LatencyExperiment::Chain* LatencyExperiment::best(bool padded, bool cut) const {
  const Chain* least = nullptr;
  for (const Chain& chain : chains_) {
    if (chain.trial.fault || (chain.options.padding > 0) != padded || chain.options.cut != cut)
      continue;
    if (least == nullptr || latency_of(chain) < latency_of(*least)) least = &chain;
  }
  return least;
}

bool LatencyExperiment::is_conclusive(const Chain& plain) const {
  // A bound holds whatever limited the chain.
  if (plain.cost.is_bound) return true;
  if (latency_of(plain) < least_real_latency)
    return !is_true_input(*setting_.form, setting_.pair.from);
  return plain.trial.cycles() >
         1.2 * setting_.throughput + 0.15 * plain.helpers_per_instance + 0.05;
}

void LatencyExperiment::advance(std::vector<Trial*>& trials) {
  const int step = step_++;
  if (step == 0) {
    add_chains(setting_.options, trials);
    return;
  }
  const Chain* plain = best(false);
  if (step > 2 || plain == nullptr) return;
  ChainOptions padded = setting_.options;
  padded.padding = static_cast<int>(std::ceil(1.5 * setting_.throughput)) + 4;
  if (step == 2 || is_conclusive(*plain) || padded.padding > max_padding) {
    conclude();
    step_ = 3;
    return;
  }
  add_chains(padded, trials);
  // Microcode can hold up what follows it without any dependency, which the control reveals.
  padded.cut = true;
  if (setting_.throughput > 1.5) add_chains(padded, trials);
}

void LatencyExperiment::conclude() {
  const Form& form = *setting_.form;
  const Chain* plain = best(false);
  const Chain* padded = best(true);
  const Chain* control = best(true, true);
  // Each is at least the latency, and padding may add a bypass delay of its own.
  const Chain& chosen =
      padded != nullptr && latency_of(*padded) < latency_of(*plain) ? *padded : *plain;
  const double cycles = latency_of(chosen);
  const bool is_input = is_true_input(form, setting_.pair.from);
  Latency latency{.from = name_of(form, setting_.pair.from),
                  .to = name_of(form, setting_.pair.to),
                  .cycles = std::max(cycles, 0.0),
                  .spread = chosen.trial.estimate.spread,
                  .upper_bound = chosen.cost.is_bound,
                  .unstable = chosen.trial.unstable()};
  if (latency.unstable.empty()) latency.unstable = helpers_->unstable(chosen.cost);
  arithmetic_ = fmt::format("{:.3f}{} = {:.3f}", chosen.trial.cycles(),
                            helpers_->arithmetic(chosen.cost), cycles);

  const double zero_below = padded != nullptr ? zero_latency_margin : least_real_latency;
  const bool cut_changes_nothing = control != nullptr && padded != nullptr &&
                                   padded->trial.cycles() < 1.04 * control->trial.cycles() + 0.3;
  if (!latency.upper_bound && cycles < zero_below) {
    latency.cycles = 0;
    latency.spread.reset();
    latency.eliminated = is_input && cycles > -zero_latency_margin;
    latency.independent = !latency.eliminated;
    if (latency.independent && setting_.options.same_register) latency.note = idiom_name(form);
    arithmetic_ += latency.eliminated ? ": the chain holds, but the form adds nothing to it"
                                      : ": too fast for any chain to run through this pair";
    // So far below the padding's time, how much the readings vary does not matter.
    if (cycles < -2 * zero_latency_margin && chosen.trial.estimate.readings > 0)
      latency.unstable.clear();
  } else if (cut_changes_nothing || (padded == nullptr && !is_conclusive(*plain))) {
    latency.upper_bound = true;
    arithmetic_ += ": at most this, since the form takes as long without the chain";
  } else if (!is_input) {
    latency.note = "false dependency";
  }
  result_ = std::move(latency);
}

Evidence LatencyExperiment::evidence() const {
  const Form& form = *setting_.form;
  Evidence evidence{.figure = fmt::format("latency {} to {}", name_of(form, setting_.pair.from),
                                          name_of(form, setting_.pair.to)),
                    .arithmetic = arithmetic_};
  for (const Chain& chain : chains_) {
    const ChainOptions& options = chain.options;
    std::string title = options.cut           ? "control, with the chain cut"
                        : options.padding > 0 ? "padded chain"
                                              : "chain";
    if (options.domain == Domain::floating) title += ", floating-point helpers";
    evidence.add_run(std::move(title), chain.trial);
  }
  return evidence;
}

}  // namespace uopscope

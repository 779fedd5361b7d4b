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
constexpr int spacing_nops = 14;
constexpr int padding_through_memory = 6;
// Zen 3 learns a few dozen pairs of store and load, and then forwards between them in no time.
constexpr int pairs_beyond_prediction = 80;
constexpr double narrowest_dispatch = 4;

bool is_whole(double cycles) {
  return std::abs(cycles - std::round(cycles)) <= 0.06 + 0.002 * cycles;
}

std::string idiom_name(const Form& form) {
  if (is_listed(form, "pcmpeq*|vpcmpeq*|kxnor*")) return "ones idiom";
  const bool gives_zero = is_listed(form,
                                    "xor*|vxor*|pxor|vpxor*|kxor*|sub|psub*|vpsub*|pcmpgt*|"
                                    "vpcmpgt*|andn*|vandn*|pandn|vpandn*");
  return gives_zero ? "zero idiom" : "dependency-breaking idiom";
}

}  // namespace

void LatencyExperiment::add_chains(Role role, ChainOptions options, std::vector<Trial*>& trials) {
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
    const int wanted = is_through_memory() ? pairs_beyond_prediction
                                           : static_cast<int>(instructions_in_trip / length);
    const int instances = std::min(affordable, wanted);
    helpers_->request(chain.cost, *target_, trials);
    chains_.push_back({role,
                       {.kernel = emit_loop(std::move(chain.plan), instances),
                        .effort = role == Role::padded ? Effort::precise : Effort::confirmed,
                        .is_usually_simple =
                            role == Role::first && options.spacing == 0 && setting_.throughput < 4},
                       std::move(chain.cost),
                       options,
                       length});
    trials.push_back(&chains_.back().trial);
    // A bound is not worth a second kernel to save a bypass delay.
    if (!chain.has_vector_helpers || chains_.back().cost.is_bound) return;
    // Nor is a pair that should turn out independent, or a form that has no such delay.
    const auto& operands = setting_.form->operands;
    if (!is_true_input(*setting_.form, setting_.pair.from) ||
        std::ranges::count(operands, Element::integer, &Operand::element) == std::ssize(operands)) {
      return;
    }
  }
}

bool LatencyExperiment::is_through_memory() const {
  return is_data_in_memory(*setting_.form, setting_.pair.from) ||
         is_data_in_memory(*setting_.form, setting_.pair.to);
}

// Back to back, loads run ahead of the stores that they depend on and are replayed at random.
void LatencyExperiment::add_first_chains(std::vector<Trial*>& trials) {
  ChainOptions options = setting_.options;
  const auto& [from, to] = setting_.pair;
  if (is_data_in_memory(*setting_.form, from) && from == to) {
    options.spacing = spacing_nops;
  } else if (is_through_memory()) {
    options.padding = padding_through_memory;
  }
  add_chains(Role::first, options, trials);
}

// On Zen 4 a simple operation on three vectors takes a cycle more if its destination was ready
// earlier.
bool LatencyExperiment::may_be_slowed_by_reset(const Chain& first) const {
  const auto& [from, to] = setting_.pair;
  if (from == to || !first.cost.helpers.empty() || first.cost.is_bound) return false;
  const Operand& destination = setting_.form->operands[to.operand];
  // Floating-point arithmetic, which takes three cycles or more, is spared.
  const double most = destination.element == Element::integer ? 3.5 : 2.5;
  return destination.file() == RegisterFile::vector && is_true_input(*setting_.form, to) &&
         latency_of(first) > 1.5 && latency_of(first) < most;
}

void LatencyExperiment::add_second_chains(const Chain& first, std::vector<Trial*>& trials) {
  ChainOptions options = setting_.options;
  const double cycles = first.trial.cycles();
  if (first.options.spacing > 0) {
    // A core that renames memory can be faster than the NOPs.
    if (cycles < 1.2 * first.length / narrowest_dispatch)
      add_chains(Role::respaced, options, trials);
  } else if (!is_conclusive(first)) {
    options.padding = static_cast<int>(std::ceil(1.25 * setting_.throughput)) + 3;
    if (options.padding > max_padding) return;
    add_chains(Role::padded, options, trials);
    // Microcode can hold up what follows it without any dependency, which the control reveals.
    options.cut = true;
    if (setting_.throughput > 1.5) add_chains(Role::control, options, trials);
  } else if (may_be_slowed_by_reset(first)) {
    options.keeps_destination = true;
    add_chains(Role::unreset, options, trials);
  } else if (!first.cost.is_bound) {
    if (cycles > 2.5 && cycles < 20 && (setting_.throughput > 0.9 || !is_whole(cycles))) {
      options.spacing = spacing_nops;
      add_chains(Role::respaced, options, trials);
    } else if (cycles > 1 && cycles < 1.5 && !is_whole(cycles)) {
      // Each may be waiting for the pipe that the one before still holds.
      options.padding = 2;
      add_chains(Role::padded, options, trials);
    }
  }
}

double LatencyExperiment::latency_of(const Chain& chain) const {
  return chain.trial.cycles() - helpers_->cycles_of(chain.cost);
}

const LatencyExperiment::Chain* LatencyExperiment::best(Role role) const {
  const Chain* least = nullptr;
  for (const Chain& chain : chains_) {
    if (chain.trial.fault || chain.role != role) continue;
    if (least == nullptr || latency_of(chain) < latency_of(*least)) least = &chain;
  }
  return least;
}

bool LatencyExperiment::is_conclusive(const Chain& chain) const {
  // A bound holds whatever limited the chain.
  if (chain.cost.is_bound) return true;
  if (latency_of(chain) < least_real_latency)
    return !is_true_input(*setting_.form, setting_.pair.from);
  // A false dependency is a claim that only padding can prove.
  if (!is_true_input(*setting_.form, setting_.pair.from)) return false;
  const double helpers = chain.length - 1 - chain.options.spacing;
  return chain.trial.cycles() > 1.2 * setting_.throughput + 0.15 * helpers + 0.05;
}

bool LatencyExperiment::control_shows_no_chain() const {
  const Chain* padded = best(Role::padded);
  const Chain* control = best(Role::control);
  return control != nullptr && padded != nullptr &&
         padded->trial.cycles() < 1.04 * control->trial.cycles() + 0.3;
}

// A latency that is a small part of a padded chain needs that chain's time more exactly.
void LatencyExperiment::refine_small_difference(std::vector<Trial*>& trials) {
  constexpr double small_share = 0.15;
  for (Chain& chain : chains_) {
    const double cycles = latency_of(chain);
    if (&chain != best(Role::padded) || cycles < zero_latency_margin ||
        cycles > small_share * chain.trial.cycles() || chain.cost.is_bound) {
      continue;
    }
    const double resolution = std::max(0.025, 0.025 * cycles);
    // Microcode's own time varies by more than that, so that its bounds stay rough.
    if (chain.trial.cycles() < 10 || control_shows_no_chain()) return;
    chain.trial = {.kernel = std::move(chain.trial.kernel),
                   .effort = Effort::precise,
                   .tolerance = {.relative = 0, .absolute = resolution},
                   .is_restless = true};
    trials.push_back(&chain.trial);
    return;
  }
}

void LatencyExperiment::advance(std::vector<Trial*>& trials) {
  if (step_++ == 0) {
    add_first_chains(trials);
    return;
  }
  const Chain* first = best(Role::first);
  if (result_ || first == nullptr) return;
  const std::size_t asked = trials.size();
  if (step_ == 2) add_second_chains(*first, trials);
  if (step_ == 3) refine_small_difference(trials);
  if (trials.size() == asked) conclude(*first);
}

// What the first chain took, if another did better for a reason that users can meet.
std::string LatencyExperiment::note_on(const Chain& chosen, const Chain& first) const {
  if (chosen.options.keeps_destination) {
    return fmt::format("{:.2f} if {} is ready earlier", latency_of(first),
                       name_of(*setting_.form, setting_.pair.to));
  }
  const bool was_crowded = chosen.options.spacing > first.options.spacing ||
                           (chosen.role == Role::padded && is_conclusive(first));
  return was_crowded ? fmt::format("{:.2f} back to back", latency_of(first)) : "";
}

// Each is at least the latency, since helpers can only add delays of their own.
const LatencyExperiment::Chain* LatencyExperiment::better_than(const Chain& first) const {
  constexpr double clear_gain = 0.05;
  for (const Role role : {Role::unreset, Role::padded, Role::respaced}) {
    const Chain* second = best(role);
    if (second != nullptr && latency_of(*second) < latency_of(first) - clear_gain) return second;
  }
  return nullptr;
}

void LatencyExperiment::conclude(const Chain& first) {
  const Form& form = *setting_.form;
  const Chain* padded = best(Role::padded);
  const Chain* better = better_than(first);
  const Chain& chosen = better != nullptr ? *better : first;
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
  if (!latency.upper_bound && cycles < zero_below) {
    const double least = padded != nullptr ? std::min(cycles, latency_of(*padded)) : cycles;
    latency.cycles = 0;
    latency.spread.reset();
    latency.eliminated = is_input && least > -zero_latency_margin;
    latency.independent = !latency.eliminated;
    if (latency.independent && setting_.options.same_register) latency.note = idiom_name(form);
    arithmetic_ += latency.eliminated ? ": the chain holds, but the form adds nothing to it"
                                      : ": too fast for any chain to run through this pair";
    // So far below the padding's time, how much the readings vary does not matter.
    if (cycles < -2 * zero_latency_margin && chosen.trial.estimate.readings > 0 &&
        helpers_->unstable(chosen.cost).empty())
      latency.unstable.clear();
  } else if (control_shows_no_chain() || (padded == nullptr && !is_conclusive(chosen))) {
    latency.upper_bound = true;
    arithmetic_ += ": at most this, since the form takes about as long without the chain";
  } else {
    latency.note = is_input ? note_on(chosen, first) : "false dependency";
    if (best(Role::unreset) != nullptr && !is_whole(cycles) && latency.unstable.empty())
      latency.unstable = "some instances take a cycle more than others, and their share varies";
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
    std::string title = options.cut ? "Control, with the chain cut" : "Chain";
    if (options.padding > 0) title += ", padded";
    if (options.spacing > 0) title += ", spaced out";
    if (options.keeps_destination) title += ", without resets";
    if (options.domain == Domain::floating) title += ", with floating-point helpers";
    evidence.add_run(std::move(title), chain.trial);
  }
  return evidence;
}

}  // namespace uopscope

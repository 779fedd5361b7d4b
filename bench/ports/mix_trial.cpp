#include "bench/ports/mix_trial.h"

#include <algorithm>
#include <cmath>

#include "instr_db/pmu_events.h"

namespace uopscope {

Trial mix_trial(std::span<const MixPart> parts, const FeatureSet& target,
                const StreamOptions& options) {
  constexpr int instructions_planned = 130;
  constexpr int instructions_in_trip = 700;
  // So that destinations rotate through enough registers.
  constexpr int least_groups = 8;
  int group = 0;
  for (const MixPart& part : parts) group += part.count;
  StreamOptions capped = options;
  capped.max_instances = std::max(instructions_planned / group, least_groups);
  Plan plan = plan_mix(parts, target, capped);
  const int groups = instructions_in_trip * plan.instances / static_cast<int>(plan.body.size());
  // Only a mix that is mostly loads and stores comes near the throttle.
  const auto busiest = std::ranges::max_element(parts, {}, &MixPart::count);
  return {
      .kernel = emit_loop(std::move(plan), groups),
      .tolerance = {.relative = 0.012, .absolute = 0.02},
      .runs_flat_out = std::ranges::any_of(busiest->form->operands, [&](const Operand& operand) {
        return operand.is_memory() && busiest->form->mnemonic != "nop";
      })};
}

BlockingTrial::BlockingTrial(const Form& form, const Background& background,
                             const FeatureSet& target, const StreamOptions& options)
    : background_(background),
      trial_(mix_trial(std::array{MixPart{background.form, background.count}, MixPart{&form, 1}},
                       target, options)) {
  constexpr double uops_resolved = 0.12;
  trial_.tolerance.absolute = uops_resolved * background.cycles;
  const Plan& plan = trial_.kernel.plan;
  const double groups = plan.instances;
  helpers_ = static_cast<double>(plan.body.size()) / groups - background.count - 1;
  integer_helpers_ = static_cast<double>(std::ranges::count_if(
                         plan.body,
                         [&](const Instruction& instruction) {
                           const Form& helper = *instruction.form;
                           return &helper != &form && helper.mnemonic == "mov" &&
                                  helper.operands[1].kind == OperandKind::immediate;
                         })) /
                     groups;
}

double BlockingTrial::added_time() const {
  return trial_.cycles() / background_.cycles - background_.count;
}

std::optional<double> BlockingTrial::uops_on(const ExecutionUnit& unit, const Blocker& blocker,
                                             const CoreDesign& core) const {
  if (trial_.fault) return std::nullopt;
  const PortSet ports = unit.name_of(blocker.ports);
  double uops = 0;
  std::uint16_t covered = 0;
  for (const PmuEvent& event : pmu_of(core).events) {
    const auto count = trial_.counts.find(std::string(event.name));
    const std::optional<PortSet> counted = parse_port_set(event.ports);
    if (count == trial_.counts.end() || !counted || counted->unit != ports.unit ||
        (counted->ports & ~ports.ports) != 0) {
      continue;
    }
    uops += count->second;
    covered |= counted->ports;
  }
  if (covered == ports.ports && ports.size() == blocker.size()) return uops - background_.count;
  return blocker.is_front_end_bound ? std::nullopt : std::optional(added_time());
}

int copies_to_block(const Blocker& blocker, double cycles, double slots, double width) {
  // Few, because the form's share of the time is the measurement.
  double rounds = std::max(2.0, 1.8 * cycles);
  if (!blocker.is_front_end_bound)
    rounds = std::max(rounds, slots / (0.95 * width - blocker.size()));
  return blocker.size() * static_cast<int>(std::ceil(rounds));
}

}  // namespace uopscope

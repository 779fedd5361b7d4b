#include "bench/helper_costs.h"

#include <fmt/format.h>

#include "jit/chain_plan.h"

namespace uopscope {

void HelperCosts::request(const ChainCost& cost, const FeatureSet& target,
                          std::vector<Trial*>& trials) {
  constexpr int instances = 100;
  for (const auto& [helper, count] : cost.helpers) {
    const auto [place, is_new] = trials_.try_emplace(helper);
    Trial& trial = place->second;
    // One that never settled gets another chance, since every later chain would inherit its doubt.
    if (!is_new && (trial.visits.empty() || trial.estimate.doubt == Doubt::none)) continue;
    trial = {.kernel = emit_loop(plan_helper_chain(*helper, target), instances),
             .effort = Effort::calibration,
             .tolerance = {.relative = 0.002, .absolute = 0}};
    trials.push_back(&trial);
  }
}

double HelperCosts::cycles_of(const ChainCost& cost) const {
  double cycles = cost.crossings;
  for (const auto& [helper, count] : cost.helpers) cycles += count * trials_.at(helper).cycles();
  return cycles;
}

std::string HelperCosts::unstable(const ChainCost& cost) const {
  for (const auto& [helper, count] : cost.helpers) {
    if (std::string reason = trials_.at(helper).unstable(); !reason.empty()) return reason;
  }
  return {};
}

std::string HelperCosts::arithmetic(const ChainCost& cost) const {
  std::string text;
  for (const auto& [helper, count] : cost.helpers) {
    text += fmt::format(" - {} x {:.3f} ({})", count, trials_.at(helper).cycles(), helper->name);
  }
  if (cost.crossings > 0)
    text += fmt::format(" - {} (the least for a move between files)", cost.crossings);
  return text;
}

}  // namespace uopscope

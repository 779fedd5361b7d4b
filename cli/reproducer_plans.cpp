#include "cli/reproducer_plans.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/figure_view.h"
#include "instr_db/catalogue.h"
#include "jit/chain_plan.h"
#include "jit/stream_plan.h"
#include "support/error.h"

namespace uopscope {
namespace {

constexpr std::size_t most_mixes_tried = 3;
constexpr int reproducer_instances = 24;

class ReproducerPlanner {
 public:
  ReproducerPlanner(const Form& form, const Microarchitecture& uarch)
      : form_(form), target_(uarch.features()) {}

  // Through the named pair. A source's single latency stands for the slowest pair that it covers.
  void add_chain(const Discrepancy& discrepancy, const Figures& detailed) {
    const std::vector<LatencyPair> pairs = latency_pairs(form_);
    const auto promise = [&](const LatencyPair& pair) {
      const std::string from = name_of(form_, pair.from);
      const std::string to = name_of(form_, pair.to);
      const bool from_address = pair.from.part == End::Part::base;
      const bool from_data =
          pair.from.part == End::Part::value && form_.operands[pair.from.operand].is_memory();
      const auto known = std::ranges::find_if(detailed.latency, [&](const Latency& latency) {
        return latency.from == from && latency.to == to && !latency.upper_bound;
      });
      return std::tuple(from == discrepancy.from && to == discrepancy.to,
                        !from_data && pair.from.part != End::Part::index,
                        from_address == discrepancy.from.empty(),
                        known == detailed.latency.end() ? 0 : std::round(known->cycles.value_or(0)),
                        is_true_input(form_, pair.from), pair.to.part == End::Part::value,
                        pair.from.part == End::Part::value && from != "mask", from == to);
    };
    const auto pair = std::ranges::max_element(pairs, {}, promise);
    if (pair == pairs.end()) {
      return;
    }
    add(fmt::format("a chain from {} to {}", name_of(form_, pair->from), name_of(form_, pair->to)),
        [&] { return plan_chain(form_, *pair, target_, {.max_instances = 2}).plan; });
  }

  void add_stream() {
    add("a stream without dependencies",
        [&] { return plan_stream(form_, target_, {.max_instances = reproducer_instances}); });
  }

  void add_mix(int instances, const Form& companion, int count, const std::string& remark) {
    const std::array<MixPart, 2> parts{{{&form_, instances}, {&companion, count}}};
    add(fmt::format("a stream with {} for every {} of `{}`{}", instances, count, companion.name,
                    remark),
        [&] { return plan_mix(parts, target_, {.max_instances = reproducer_instances}); });
  }

  std::vector<ReproducerPlan> plans;

 private:
  template <typename MakePlan>
  void add(const std::string& description, MakePlan make_plan) {
    try {
      Plan plan = make_plan();
      const auto instances = std::ranges::count(plan.body, &form_, &Instruction::form);
      plans.push_back(
          {std::move(plan), fmt::format("{} in {}", counted(instances, "instance"), description)});
    } catch (const Error& error) {
      // The target lacks a helper, or the registers do not suffice.
      if (error.status() != ExitStatus::unsupported) {
        throw;
      }
    }
  }

  const Form& form_;
  FeatureSet target_;
};

}  // namespace

std::vector<ReproducerPlan> plan_reproducers(const Discrepancy& discrepancy, const Entry& entry,
                                             const Entry* reference, const TellingMixFinder& mixes,
                                             const Microarchitecture& uarch) {
  const Form* form = find_form(discrepancy.form);
  if (form == nullptr || form->privileged || discrepancy.aspect == Aspect::entry) {
    return {};
  }
  const Figures& own = entry.figures;
  const Figures& other = reference != nullptr ? reference->figures : own;
  ReproducerPlanner planner(*form, uarch);
  if (discrepancy.aspect == Aspect::latency) {
    planner.add_chain(discrepancy, other.latency.size() >= own.latency.size() ? other : own);
    return std::move(planner.plans);
  }
  if (discrepancy.aspect == Aspect::ports) {
    for (const TellingMix& mix : mixes.mixes_for(*form, own, other)) {
      if (planner.plans.size() == most_mixes_tried) {
        break;
      }
      planner.add_mix(
          mix.instances, *mix.companion, mix.companions,
          fmt::format(". For each such group the table implies {} cycles, and the reference {}",
                      short_figure(mix.cycles_a), short_figure(mix.cycles_b)));
    }
  }
  if (discrepancy.aspect == Aspect::uops) {
    // Enough NOPs for dispatch to be the limit.
    constexpr double most_nops = 24;
    const double cycles = std::max(cycles_per_instruction(own.throughput).value_or(1),
                                   cycles_per_instruction(other.throughput).value_or(1));
    const double nops = std::clamp(std::ceil(cycles * uarch.core.nops_in_cycle()), 1.0, most_nops);
    planner.add_mix(1, form_named("nop"), static_cast<int>(nops),
                    ", which make dispatch the limit");
  }
  planner.add_stream();
  return std::move(planner.plans);
}

}  // namespace uopscope

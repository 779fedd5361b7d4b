#include "bench/snippet/core_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "bench/measure_forms.h"
#include "bench/ports/port_discovery.h"
#include "bench/snippet/paths.h"
#include "jit/snippet/perturbation.h"

namespace uopscope {
namespace {

// More would push the code out of the uop cache, and measure that instead.
constexpr int most_added_instructions = 400;

const Blocker* blocker_for(const PortMap& map, const PortSet& ports) {
  for (const ExecutionUnit& unit : map.units) {
    for (const Blocker& blocker : unit.blockers) {
      if (!blocker.is_front_end_bound && unit.name_of(blocker.ports) == ports) return &blocker;
    }
  }
  return nullptr;
}

// Such a loop can settle at several speeds, and which one depends on how it is called.
void note_crowded_memory_ports(const Subject& subject, const std::vector<Limit>& limits,
                               double cycles, SnippetResult& result) {
  const double bound = std::ranges::max(limits, {}, &Limit::cycles).cycles;
  const auto touches_memory = [&](std::size_t row) {
    return address_parts_of(subject.statement(row)).has_value();
  };
  const bool is_crowded = std::ranges::any_of(limits, [&](const Limit& limit) {
    return limit.kind == LimitKind::ports && limit.cycles >= 0.95 * bound &&
           std::ranges::all_of(limit.rows, touches_memory);
  });
  if (!subject.region.is_loop || !is_crowded || cycles < 1.1 * bound || cycles > 1.7 * bound)
    return;
  result.notes.push_back(
      fmt::format("Its loads and stores nearly fill their ports, so in a program it may settle at "
                  "another speed, down to {:.2f} cycles.",
                  bound));
}

class OverloadExperiment {
 public:
  OverloadExperiment(Sampler& sampler, const Subject& subject, const Staging& staging,
                     const Variation& base, double cycles)
      : sampler_(&sampler), subject_(&subject), staging_(&staging), base_(&base), cycles_(cycles) {}

  void lengthen(Limit& limit, const CriticalChain& chain) {
    if (!chain.link) return;
    const auto [row, reg] = *chain.link;
    const int links = 2 * count_for(2, 4);
    Variation variation = *base_;
    variation.after[row] = chain_links_through(reg, *subject_->instructions[row].form, links);
    add(limit, variation, links, "Lengthening it", !chain.has_store);
  }

  void pad(Limit& limit, int nops_in_cycle) {
    const int nops = count_for(1.0 / nops_in_cycle, 2 * nops_in_cycle);
    add(limit, at_start(padding_nops(nops)), static_cast<double>(nops) / nops_in_cycle,
        "Padding it with NOPs", true);
  }

  void block(Limit& limit, const Blocker& blocker) {
    const int copies = count_for(blocker.cycles, 2 * blocker.size());
    if (const auto code = blocker_copies(*subject_, *blocker.form, copies)) {
      add(limit, at_start(*code), copies * blocker.cycles,
          fmt::format("Loading it with `{}`", blocker.form->mnemonic), true);
    }
  }

  void correct(std::vector<Limit>& limits) {
    std::vector<Trial*> trials;
    trials.reserve(tests_.size());
    for (Test& test : tests_) trials.push_back(&test.trial.trial());
    sampler_->measure(trials);
    std::erase_if(tests_, [](const Test& test) { return !test.trial.cycles(); });
    for (const Test& test : tests_) {
      test.limit->cycles = checked_cycles(*test.limit, test.overload(), cycles_, test.trusts_model);
      test.limit->evidence =
          fmt::format("{} by {:.2f} cycles added {:.2f}.", test.action, test.added_cycles,
                      std::max(*test.trial.cycles() - cycles_, 0.0));
    }
    if (!is_explained(limits)) stretch_to_slow_values(limits);
    if (!is_explained(limits)) believe_overloads();
    for (Limit& limit : limits) limit.cycles = std::min(limit.cycles, cycles_);
  }

 private:
  struct Test {
    Limit* limit;
    SnippetTrial trial;
    double added_cycles;
    std::string action;
    bool trusts_model;

    [[nodiscard]] Overload overload() const { return {added_cycles, *trial.cycles()}; }
  };

  // Enough to add about half the time, so that the limit binds even if it had some slack.
  [[nodiscard]] int count_for(double cycles_each, int fewest) const {
    const auto count = static_cast<int>(std::min(std::ceil(cycles_ / 2 / cycles_each), 1e6));
    return std::clamp(count, fewest / 2, most_added_instructions);
  }

  [[nodiscard]] Variation at_start(Bytes code) const {
    Variation variation = *base_;
    variation.before[subject_->row_of.at(subject_->region.header)] = std::move(code);
    return variation;
  }

  void add(Limit& limit, const Variation& variation, double added_cycles, std::string action,
           bool trusts_model) {
    // Too small a change would be lost in the noise.
    constexpr double least_share = 0.2;
    if (added_cycles < least_share * cycles_) return;
    Test& test = tests_.emplace_back(
        &limit, SnippetTrial(*subject_, *staging_, variation, sampler_->target()), added_cycles,
        std::move(action), trusts_model);
    test.trial.trial().tolerance.relative = 0.04;
  }

  [[nodiscard]] bool is_explained(const std::vector<Limit>& limits) const {
    return std::ranges::any_of(
        limits, [&](const Limit& limit) { return limit.cycles >= explaining_share * cycles_; });
  }

  static void stretch_to_slow_values(std::vector<Limit>& limits) {
    for (Limit& limit : limits)
      limit.cycles = std::max(limit.cycles, limit.most_cycles.value_or(0));
  }

  // The forms' figures miss bypass delays and the decoders. An overload does not, but it can also
  // slow the code by filling the scheduler, so it is believed only if no other one shows as much.
  void believe_overloads() {
    const auto measured = [&](const Test& test) {
      return checked_cycles(*test.limit, test.overload(), cycles_, false);
    };
    const auto binds = [&](const Test& test) {
      return measured(test) >= explaining_share * cycles_;
    };
    const auto chain = std::ranges::find_if(tests_, [&](const Test& test) {
      return test.limit->kind == LimitKind::dependency && binds(test);
    });
    for (const Test& test : tests_) {
      if (binds(test) && (chain == tests_.end() || &test == &*chain))
        test.limit->cycles = measured(test);
    }
  }

  Sampler* sampler_;
  const Subject* subject_;
  const Staging* staging_;
  const Variation* base_;
  double cycles_;
  std::deque<Test> tests_;
};

}  // namespace

const PortMap* HostCosts::port_map() {
  if (!has_looked_for_ports_) port_map_ = discover_ports(*sampler_);
  has_looked_for_ports_ = true;
  return port_map_ ? &*port_map_ : nullptr;
}

FormCosts HostCosts::of(std::span<const Form* const> forms) {
  std::vector<const Form*> wanted;
  for (const Form* form : forms) {
    if (entries_.emplace(form->name, std::nullopt).second) wanted.push_back(form);
  }
  const Measurements measured = measure_forms(*sampler_, wanted, {.port_map = port_map()});
  for (const Entry& entry : measured.table.forms) entries_[entry.form] = entry;
  FormCosts costs;
  for (const auto& [name, entry] : entries_) {
    if (entry) costs[name] = &*entry;
  }
  return costs;
}

Verdict core_verdict_of(Sampler& sampler, HostCosts& host_costs, const Subject& subject,
                        const Staging& staging, const Variation& base, double cycles,
                        SnippetResult& result) {
  const Microarchitecture& uarch = sampler.machine().cpu().uarch;
  const FormCosts costs = host_costs.of(forms_in(subject));
  const Path path = traced_path(subject, staging.trace);
  ResourceLimits resources = resource_limits_of(path, costs, uarch);
  add_resources(subject, resources, result);
  std::array<CriticalChain, 2> chains = critical_chains_of(path, costs);
  if (chains[0].has_store && chains[0].cycles * explaining_share > cycles) {
    chains = critical_chains_of(path, costs, true);
  }
  std::vector<Limit>& limits = resources.limits;
  add_chain_limits(chains, limits);

  note_crowded_memory_ports(subject, limits, cycles, result);

  OverloadExperiment experiment(sampler, subject, staging, base, cycles);
  experiment.lengthen(limits.back(), chains[0]);
  for (Limit& limit : limits) {
    if (limit.kind == LimitKind::front_end && limit.rows.empty())
      experiment.pad(limit, uarch.core.nops_in_cycle());
    const PortMap* map = host_costs.port_map();
    const Blocker* blocker =
        limit.ports && map != nullptr ? blocker_for(*map, *limit.ports) : nullptr;
    if (blocker != nullptr && limit.cycles >= cycles / 2) experiment.block(limit, *blocker);
  }
  experiment.correct(limits);
  return verdict_of(cycles, std::move(limits));
}

}  // namespace uopscope

#include "bench/form_experiment.h"

#include <algorithm>
#include <cmath>

#include "jit/branch_plan.h"
#include "jit/operand_values.h"
#include "jit/quirks.h"
#include "support/error.h"

namespace uopscope {

namespace {

// In steps of a half octave, so that noise in a glance seldom changes the kernels that follow.
double coarse_cycles_of(const Trial& glance) {
  constexpr double fastest = 0.1;
  return std::exp2(std::round(2 * std::log2(std::max(glance.cycles(), fastest))) / 2);
}

}  // namespace

double own_latency_of(std::span<const Latency> latencies) {
  double cycles = 0;
  for (const Latency& latency : latencies) {
    if (latency.from == latency.to && latency.from.starts_with("op") && !latency.upper_bound) {
      cycles = std::max(cycles, latency.cycles.value_or(0));
    }
  }
  return cycles;
}

std::vector<Latency> FormExperiment::Case::latency_results() const {
  std::vector<Latency> results;
  for (const LatencyExperiment& experiment : latencies) {
    if (const auto& latency = experiment.result()) results.push_back(*latency);
  }
  return results;
}

Figures FormExperiment::Case::figures() const {
  Figures figures{.latency = latency_results()};
  if (throughput && !throughput->fault()) figures.throughput = throughput->result();
  return figures;
}

void FormExperiment::add_glance(Values values, std::vector<Trial*>& trials) {
  // Few, because some forms take tens of microseconds each.
  constexpr int instances = 24;
  Plan plan = plan_stream(*form_, *target_, {.values = values, .max_instances = instances});
  glances_.push_back({.kernel = emit_loop(std::move(plan), instances), .effort = Effort::glance});
  trials.push_back(&glances_.back());
}

void FormExperiment::add_full_case(std::string name, Values values, double rough_cycles) {
  Case& added = cases_.emplace_back(Case{std::move(name)});
  added.throughput.emplace(*form_, StreamOptions{.values = values}, rough_cycles, *target_);
  for (const LatencyPair& pair : latency_pairs(*form_)) {
    added.latencies.emplace_back(
        LatencyExperiment::Setting{form_, pair, {.values = values}, rough_cycles}, *target_,
        *helpers_);
  }
}

void FormExperiment::add_cases() {
  const double rough_cycles = coarse_cycles_of(glances_.front());
  add_full_case("", Values::fast, rough_cycles);
  if (const auto pair = same_register_pair(*form_)) {
    cases_.emplace_back(Case{"same register"})
        .latencies.emplace_back(
            LatencyExperiment::Setting{form_, *pair, {.same_register = true}, rough_cycles},
            *target_, *helpers_);
  }
  if (has_slow_values(*form_))
    add_full_case("slow values", Values::slow, coarse_cycles_of(glances_.back()));
  if (has_taken_variant(*form_)) {
    cases_.emplace_back(Case{"taken"})
        .throughput.emplace(*form_, StreamOptions{.taken = true}, rough_cycles, *target_);
  }
}

void FormExperiment::note_fault(const std::optional<Fault>& fault) {
  if (fault && failure_.empty()) failure_ = "failed when run: " + fault->cause;
}

void FormExperiment::advance(std::vector<Trial*>& trials) {
  if (!failure_.empty()) return;
  if (glances_.empty()) {
    try {
      add_glance(Values::fast, trials);
      if (has_slow_values(*form_)) add_glance(Values::slow, trials);
    } catch (const Error& error) {
      if (error.status() != ExitStatus::unsupported) throw;
      failure_ = error.what();
    }
    return;
  }
  note_fault(cases_.empty() ? glances_.front().fault : throughput().fault());
  if (!failure_.empty()) return;
  if (cases_.empty()) add_cases();
  for (Case& each : cases_) {
    // The latencies move on first, so that the throughput sees their results; its kernels run
    // first, because they are the ones that need the warm-up.
    std::vector<Trial*> chains;
    for (LatencyExperiment& latency : each.latencies) latency.advance(chains);
    if (each.throughput) each.throughput->advance(trials, own_latency_of(each.latency_results()));
    trials.insert(trials.end(), chains.begin(), chains.end());
  }
}

Entry FormExperiment::entry() const {
  Entry entry{.form = form_->name, .figures = cases_.front().figures()};
  for (const Case& each : cases_) {
    if (each.name.empty()) continue;
    if (Figures figures = each.figures(); figures != Figures{})
      entry.variants.push_back({each.name, std::move(figures)});
  }
  const Quirk& quirk = quirk_of(*form_);
  if (!quirk.note.empty()) entry.about["note"] = quirk.note;
  if (quirk.waits_for_memory) {
    const std::string reason = "it goes at the pace of memory, which differs from page to page";
    entry.figures.throughput.unstable = reason;
    for (Latency& latency : entry.figures.latency) latency.unstable = reason;
  }
  return entry;
}

std::vector<Evidence> FormExperiment::evidence() const {
  std::vector<Evidence> all;
  for (const Case& each : cases_) {
    const std::size_t first = all.size();
    for (const LatencyExperiment& latency : each.latencies) {
      if (latency.result()) all.push_back(latency.evidence());
    }
    if (each.throughput) all.push_back(each.throughput->evidence());
    for (std::size_t i = first; i < all.size() && !each.name.empty(); ++i)
      all[i].figure += " (" + each.name + ")";
  }
  return all;
}

}  // namespace uopscope

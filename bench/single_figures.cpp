#include "bench/single_figures.h"

#include <algorithm>

#include "bench/form_experiment.h"
#include "bench/measure_forms.h"
#include "support/error.h"

namespace uopscope {
namespace {

// Lets Sampler::run_to_end run a throughput experiment without the rest of its form.
struct LoneThroughput {
  ThroughputExperiment experiment;
  double own_latency = 0;

  void advance(std::vector<Trial*>& trials) { experiment.advance(trials, own_latency); }
};

double ticks_per_cycle_during(const Evidence::Run& run) {
  std::vector<double> rates;
  for (const Visit& visit : run.visits) {
    for (const Sample& sample : visit) rates.push_back(sample.after.ticks_per_cycle);
  }
  if (rates.empty()) throw Error(ExitStatus::failed, "the kernel gave no samples");
  return middle_of(std::move(rates)).mean;
}

FigureReading figure_reading(double cycles, bool upper_bound, const std::string& unstable,
                             const Evidence& evidence, double tsc_hertz) {
  const Evidence::Run& run = evidence.runs.front();
  FigureReading reading{cycles, (cycles > 0 ? cycles : run.estimate.cycles) *
                                    ticks_per_cycle_during(run) / tsc_hertz};
  if (reading.seconds <= 0) throw Error(ExitStatus::failed, "the kernel took no time");
  if (upper_bound) reading.remarks.emplace_back("upper bound");
  if (!unstable.empty()) reading.remarks.push_back("unstable: " + unstable);
  return reading;
}

}  // namespace

SingleFigures::SingleFigures(HostSession& session, bool with_ports)
    : session_(&session),
      with_ports_(with_ports),
      tsc_hertz_(session.watch(std::chrono::milliseconds(2)).tsc_hertz) {}

std::vector<LatencyPair> SingleFigures::pairs_of(const Form& form) const {
  std::vector<LatencyPair> pairs = latency_pairs(form);
  std::erase_if(pairs, [&](const LatencyPair& pair) {
    try {
      std::ignore = plan_chain(form, pair, session_->cpu().features, {.max_instances = 2});
      return false;
    } catch (const Error& error) {
      if (error.status() != ExitStatus::unsupported) throw;
      return true;
    }
  });
  return pairs;
}

const Figures& SingleFigures::figures_of(const Form& form) {
  if (!figures_.contains(&form)) {
    const Table table = measure_forms(session_->sampler(), std::array{&form},
                                      {.port_map = with_ports_ ? session_->port_map() : nullptr})
                            .table;
    if (table.forms.empty()) throw Error(ExitStatus::unsupported, table.skipped.at(0).reason);
    figures_.emplace(&form, table.forms.front().figures);
  }
  return figures_.at(&form);
}

FigureReading SingleFigures::throughput(const Form& form) {
  const Figures& known = figures_of(form);
  std::array lone{
      LoneThroughput{{form, {}, known.throughput.loop.value_or(1), session_->cpu().features},
                     own_latency_of(known.latency)}};
  session_->sampler().run_to_end(lone);
  const ThroughputExperiment& experiment = lone[0].experiment;
  if (const auto fault = experiment.fault()) throw Error(ExitStatus::failed, fault->cause);
  const Throughput result = experiment.result();
  return figure_reading(result.loop.value_or(0), result.upper_bound, result.unstable,
                        experiment.evidence(), tsc_hertz_);
}

FigureReading SingleFigures::latency(const Form& form, const LatencyPair& pair) {
  const double rough_cycles = figures_of(form).throughput.loop.value_or(1);
  std::array lone{
      LatencyExperiment({&form, pair, {}, rough_cycles}, session_->cpu().features, helpers_)};
  session_->sampler().run_to_end(lone);
  const std::optional<Latency>& result = lone[0].result();
  if (!result) throw Error(ExitStatus::failed, "no chain runs through this pair");
  FigureReading reading = figure_reading(result->cycles.value_or(0), result->upper_bound,
                                         result->unstable, lone[0].evidence(), tsc_hertz_);
  if (result->independent) reading.remarks.emplace_back("independent, so the time is its chain's");
  if (result->eliminated) reading.remarks.emplace_back("eliminated, so the time is its chain's");
  if (!result->note.empty()) reading.remarks.push_back(result->note);
  return reading;
}

}  // namespace uopscope

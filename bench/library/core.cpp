#include <fmt/format.h>
#include <uopscope/core.h>

#include "bench/host_session.h"
#include "bench/measure_forms.h"
#include "bench/snippet/measure_snippet.h"
#include "instr_db/form_names.h"
#include "support/text.h"

namespace uopscope {
namespace {

FormFigures public_figures_of(const Entry& entry) {
  const Figures& figures = entry.figures;
  const Throughput& throughput = figures.throughput;
  FormFigures result{.form = entry.form,
                     .throughput = {throughput.loop.value(), throughput.loop_spread.value_or(0),
                                    throughput.upper_bound, throughput.unstable},
                     .uops = figures.uops.slots,
                     .ports = figures.ports,
                     .bottleneck = figures.bottleneck.kind};
  for (const Latency& pair : figures.latency) {
    if (!pair.cycles) continue;
    result.latencies.push_back(
        {pair.from,
         pair.to,
         {*pair.cycles, pair.spread.value_or(0), pair.upper_bound, pair.unstable},
         pair.independent});
  }
  return result;
}

template <typename Code>
CodeFigures measure_one_region(Sampler& sampler, Code code, const CodeOptions& options) {
  const std::vector<SnippetResult> results = measure_snippet(
      sampler, code,
      {.init = options.init, .loop = options.loop, .finds_bottleneck = options.find_bottleneck});
  if (results.size() != 1) {
    throw Error(ExitStatus::bad_input,
                fmt::format("the code has {} loops; pass one, or name it in CodeOptions::loop",
                            results.size()));
  }
  const SnippetResult& result = results.front();
  if (result.refusal) throw Error(*result.refusal);
  return {
      .iteration = {.cycles = result.cycles, .spread = result.spread, .unstable = result.unstable},
      .bottleneck = std::string(result.verdict ? result.verdict->kind_name() : ""),
      .assumptions = result.assumptions};
}

}  // namespace

struct Core::State : HostSession {
  using HostSession::HostSession;
};

Core::Core(std::optional<int> cpu) : state_(std::make_unique<State>(HostOptions{.cpu = cpu})) {}

Core::~Core() = default;

std::string Core::microarchitecture() const {
  return state_->cpu().uarch.name;
}

FormFigures Core::measure_form(std::string_view name) {
  const std::vector<const Form*> forms = forms_matching(name);
  if (forms.size() != 1) {
    throw Error(ExitStatus::bad_input, fmt::format("{} names {} forms, such as '{}'; name one",
                                                   in_quotes(name), forms.size(), forms[0]->name));
  }
  const Table table =
      measure_forms(state_->sampler(), forms, {.port_map = state_->port_map()}).table;
  if (table.forms.empty()) {
    throw Error(ExitStatus::unsupported,
                fmt::format("cannot measure '{}': {}", forms[0]->name, table.skipped.at(0).reason));
  }
  return public_figures_of(table.forms.front());
}

CodeFigures Core::measure_snippet(std::string_view assembly, const CodeOptions& options) {
  return measure_one_region(state_->sampler(), assembly, options);
}

CodeFigures Core::measure_code(std::span<const std::uint8_t> code, const CodeOptions& options) {
  return measure_one_region(state_->sampler(), code, options);
}

}  // namespace uopscope

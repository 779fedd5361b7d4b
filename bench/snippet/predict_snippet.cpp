#include "bench/snippet/predict_snippet.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/snippet/paths.h"
#include "instr_db/table_entries.h"

namespace uopscope {

Prediction predict_snippet(const Subject& subject, const Microarchitecture& uarch,
                           std::span<const Table> tables) {
  Prediction prediction{result_for(subject)};
  SnippetResult& result = prediction.result;
  if (const std::string lack = subject.lacking_in(uarch.features()); !lack.empty()) {
    result.refusal =
        Error(ExitStatus::unsupported, fmt::format("{}, which {} lacks", lack, uarch.display_name));
    return prediction;
  }
  const std::vector<const Form*> forms = forms_in(subject);
  std::vector<SourcedEntry> entries = best_entries(tables);
  std::erase_if(entries, [&](const SourcedEntry& each) {
    return std::ranges::count(forms, each.entry->form, &Form::name) == 0;
  });
  prediction.tables = tables_of(entries);
  FormCosts costs;
  for (const SourcedEntry& each : entries) costs[each.entry->form] = each.entry;

  const Path path = planned_path(subject);
  ResourceLimits resources = resource_limits_of(path, costs, uarch);
  add_resources(subject, resources, result);
  add_chain_limits(critical_chains_of(path, costs), resources.limits);
  result.cycles = std::ranges::max(resources.limits, {}, &Limit::cycles).cycles;
  result.instructions = static_cast<double>(path.steps.size()) / path.iterations;
  result.verdict = verdict_of(result.cycles, std::move(resources.limits));
  result.assumptions.emplace_back(
      subject.flow.branches.empty()
          ? "Data is aligned and in the L1 cache, and the scheduler is ideal."
          : "Data is aligned and in the L1 cache, the scheduler is ideal, and the branches inside "
            "an "
            "iteration are predicted and not taken.");
  if (uses_512_bits(path) && uarch.core.name == "skylake") {
    result.notes.push_back(
        fmt::format("AVX-512 may lower {}'s clock, which a count of cycles does not show.",
                    uarch.display_name));
  }
  return prediction;
}

}  // namespace uopscope

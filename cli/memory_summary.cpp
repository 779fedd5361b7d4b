#include "cli/memory_summary.h"

#include <fmt/format.h>

#include <set>

#include "cli/figure_view.h"
#include "cli/memory_store.h"
#include "cli/output.h"
#include "support/byte_size.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string summary_of_levels(const MemoryResults& results) {
  std::vector<std::string> levels;
  for (const MemoryLevel& level : results.levels) {
    if (!level.latency) {
      continue;
    }
    levels.push_back(fmt::format("{} {:.0f}{}", level.name, level.latency->cycles,
                                 level.latency->unstable ? ", unstable" : ""));
    if (level.measured_bytes) {
      levels.back() += " (" + byte_size_text(*level.measured_bytes) + ")";
    }
  }
  return fmt::format("cycles for a dependent load: {}\n{}", join(levels, "; "),
                     describe_source({results.uarch, results.source}));
}

std::string summary_of_groups(const CoresResults& results) {
  std::vector<std::string> groups;
  groups.reserve(results.groups.size());
  for (const PairGroup& group : results.groups) {
    groups.push_back(fmt::format("{:.0f} ns ({})", group.typical_ns, group.relation));
  }
  return fmt::format("one way between CPUs: {}\n{}", join(groups, ", "),
                     describe_source({results.uarch, results.source}));
}

}  // namespace

void add_memory_summary(View& view, const TableStore& store, std::span<const Table* const> tables) {
  Facts facts;
  std::set<std::string_view> seen;
  for (const Table* table : tables) {
    if (!seen.insert(table->uarch).second) {
      continue;
    }
    try {
      if (const auto memory = stored_memory_results(store, table->uarch)) {
        facts.add(table->uarch + " memory", summary_of_levels(*memory));
      }
      if (const auto cores = stored_cores_results(store, table->uarch)) {
        facts.add(table->uarch + " cores", summary_of_groups(*cores));
      }
    } catch (const Error& error) {
      print_warning(error.what());
    }
  }
  if (facts.items.empty()) {
    return;
  }
  view.heading("When the data is not in L1", 2);
  view.add(std::move(facts));
}

}  // namespace uopscope

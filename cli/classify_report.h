#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/counts/classification.h"
#include "cli/view.h"

namespace uopscope {

// A cost model, and where each of its figures came from: "given", "zen4", "zen3, this host".
struct SourcedCostModel {
  CostModel model;
  std::string width_source;
  std::string llc_penalty_source;
  std::string branch_penalty_source;
};

struct ClassifyReport {
  SourcedCostModel costs;
  // For the efficiency cores of a hybrid CPU, if any kernel ran there and their design is known.
  std::optional<SourcedCostModel> efficiency_costs;
  std::vector<KernelCounts> kernels;
  std::vector<Classification> results;  // One for each kernel.

  [[nodiscard]] const CostModel& model_of(const KernelCounts& kernel) const {
    const bool is_efficiency = efficiency_costs && kernel.core_kind == CoreKind::efficiency;
    return is_efficiency ? efficiency_costs->model : costs.model;
  }
};

[[nodiscard]] std::vector<std::string_view> possible_names(const Classification& result);

// The `perf stat` command that counts all that a verdict needs.
[[nodiscard]] std::string settling_command(const std::vector<std::string>& program,
                                           const CostModel& model);

[[nodiscard]] View classify_view(const ClassifyReport& report);
[[nodiscard]] Grid classify_csv(const ClassifyReport& report);
[[nodiscard]] std::string classify_json(const ClassifyReport& report);

}  // namespace uopscope

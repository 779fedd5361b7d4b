#pragma once

#include <optional>

#include "analysis/ports/port_map.h"
#include "bench/snippet/snippet_result.h"
#include "bench/snippet/snippet_trial.h"

namespace uopscope {

// What this core's instructions cost, measured the first time that they are asked for.
class HostCosts {
 public:
  explicit HostCosts(Sampler& sampler) : sampler_(&sampler) {}

  [[nodiscard]] FormCosts of(std::span<const Form* const> forms);
  // Null if timing found none.
  [[nodiscard]] const PortMap* port_map();

 private:
  Sampler* sampler_;
  bool has_looked_for_ports_ = false;
  std::optional<PortMap> port_map_;
  std::map<std::string, std::optional<Entry>> entries_;
};

// What limits code that takes `cycles` with no misses or mispredictions. The forms' own figures
// say what each limit should be, and overloading each in turn shows whether it binds. Adds the
// pressure and the unknown forms to `result`.
[[nodiscard]] Verdict core_verdict_of(Sampler& sampler, HostCosts& host_costs,
                                      const Subject& subject, const Staging& staging,
                                      const Variation& base, double cycles, SnippetResult& result);

}  // namespace uopscope

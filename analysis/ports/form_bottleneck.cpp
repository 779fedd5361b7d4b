#include "analysis/ports/form_bottleneck.h"

#include <fmt/format.h>

namespace uopscope {

Bottleneck bottleneck_of(const StreamLimits& limits) {
  constexpr double explains = 0.85;
  const auto binds = [&](std::optional<double> cycles) {
    return cycles >= explains * limits.cycles;
  };
  if (limits.is_ordered) return {"dependency", "each waits for the one before it to finish"};
  if (limits.is_branch) return {"front-end", "the rate of branches"};
  if (binds(limits.port_cycles)) return {"ports", limits.busiest_ports};
  if (limits.is_microcoded) return {"microcode", ""};
  if (binds(limits.front_end_cycles)) return {"front-end", "the dispatch width"};
  // Only well clear of the ports' limit is a slow unit more likely than an imperfect scheduler.
  if (limits.port_cycles && *limits.port_cycles * 1.7 <= limits.cycles) {
    return {"non-pipelined",
            fmt::format("a unit behind the ports takes one every {:.2f} cycles", limits.cycles)};
  }
  return {"unknown",
          limits.port_cycles ? "neither the ports nor the front end account for the time" : ""};
}

}  // namespace uopscope

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/helper_costs.h"
#include "bench/host_session.h"
#include "jit/latency_pairs.h"

namespace uopscope {

// One fresh measurement of one figure.
struct FigureReading {
  double cycles = 0;
  // `cycles` at the clock rate that its kernels ran at. If that is 0, a link of its chain instead.
  double seconds = 0;
  // "upper bound", "independent", "unstable: ..."
  std::vector<std::string> remarks;
};

// Measures a form's figures one at a time and as often as asked, with the experiments of a sweep.
// A form that fails throws Error.
class SingleFigures {
 public:
  SingleFigures(HostSession& session, bool with_ports);

  // The pairs for which a chain can be built.
  [[nodiscard]] std::vector<LatencyPair> pairs_of(const Form& form) const;
  // All of them together, measured on first use.
  [[nodiscard]] const Figures& figures_of(const Form& form);

  [[nodiscard]] FigureReading throughput(const Form& form);
  [[nodiscard]] FigureReading latency(const Form& form, const LatencyPair& pair);

 private:
  HostSession* session_;
  bool with_ports_;
  double tsc_hertz_;
  HelperCosts helpers_;
  std::map<const Form*, Figures> figures_;
};

}  // namespace uopscope

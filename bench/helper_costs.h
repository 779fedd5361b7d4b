#pragma once

#include <map>

#include "bench/sampler.h"
#include "jit/chain_links.h"

namespace uopscope {

// The latencies of the helpers that close chains, each measured once on this machine.
class HelperCosts {
 public:
  // Adds a trial to `trials` for each helper not seen before.
  void request(const ChainCost& cost, const FeatureSet& target, std::vector<Trial*>& trials);

  // These need the requested trials to have been measured.
  [[nodiscard]] double cycles_of(const ChainCost& cost) const;
  // Why one of the helpers' figures did not settle, if so.
  [[nodiscard]] std::string unstable(const ChainCost& cost) const;
  // "2 x 1.00 (not r64) + ..."
  [[nodiscard]] std::string arithmetic(const ChainCost& cost) const;

 private:
  std::map<const Form*, Trial> trials_;
};

}  // namespace uopscope

#include "analysis/memory/contention.h"

#include <algorithm>
#include <numeric>

#include "analysis/estimator.h"

namespace uopscope {
namespace {

Repeated cycles_over_laps(std::span<const Lap> laps) {
  std::vector<double> cycles(laps.size());
  std::ranges::transform(laps, cycles.begin(), &Lap::cycles);
  return over_repeats(std::move(cycles));
}

}  // namespace

Repeated over_repeats(std::vector<double> values) {
  const Middle middle = middle_of(std::move(values));
  return {middle.mean, middle.range / 2};
}

double jain_index(std::span<const double> shares) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double squares = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  return sum * sum / (static_cast<double>(shares.size()) * squares);
}

void summarise_contention(Contention& contention, std::span<const SenderLaps> senders,
                          int messages) {
  for (const SenderLaps& sender : senders) {
    contention.senders.push_back(
        {sender.cpu, cycles_over_laps(sender.together), cycles_over_laps(sender.alone).value});
  }
  // Repeat by repeat: senders that take turns to starve each other are not treated fairly.
  std::vector<double> rates;
  std::vector<double> fairness;
  for (std::size_t repeat = 0; repeat < senders.front().together.size(); ++repeat) {
    double slowest_ns = 0;
    std::vector<double> speeds;
    for (std::size_t i = 0; i < senders.size(); ++i) {
      const Lap& lap = senders[i].together[repeat];
      slowest_ns = std::max(slowest_ns, lap.ns);
      speeds.push_back(contention.senders[i].alone_cycles / lap.cycles);
    }
    rates.push_back(1000.0 * messages * static_cast<double>(senders.size()) / slowest_ns);
    fairness.push_back(jain_index(speeds));
  }
  contention.messages_per_us = over_repeats(std::move(rates));
  contention.fairness = over_repeats(std::move(fairness));
}

}  // namespace uopscope

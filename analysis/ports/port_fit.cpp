#include "analysis/ports/port_fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace uopscope {
namespace {

constexpr double close_error = 0.25;
constexpr double tolerable_error = 0.7;
// Squared error by which the best usage must lead.
constexpr double decisive_lead = 0.15;
// Between usages that fit alike, prefer fewer uops, sets that a blocker has shown to exist, and
// the expected hold.
constexpr double cost_of_uop = 0.01;
constexpr double cost_of_inferred_set = 0.25;
constexpr double cost_of_holding = 0.3;
constexpr double throughput_noise = 1.15;
constexpr int longest_hold = 3;

struct Column {
  PortMask ports = 0;
  std::vector<double> signature;
  double cost = cost_of_uop;
};

// The sets of the blockers in use, and what two of those have in common.
std::vector<Column> columns_for(const ExecutionUnit& unit, const Signature& signature) {
  std::vector<Column> columns;
  for (std::size_t i = 0; i < unit.blockers.size(); ++i) {
    if (signature[i]) columns.push_back({unit.blockers[i].ports, unit.blockers[i].signature});
  }
  const std::size_t real = columns.size();
  for (std::size_t a = 0; a < real; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const PortMask shared = columns[a].ports & columns[b].ports;
      if (shared == 0 || std::ranges::count(columns, shared, &Column::ports) != 0) continue;
      Column column{shared, {}, cost_of_inferred_set};
      for (const Blocker& blocker : unit.blockers)
        column.signature.push_back((shared & ~blocker.ports) == 0 ? 1 : 0);
      columns.push_back(std::move(column));
    }
  }
  return columns;
}

class UsageSearch {
 public:
  UsageSearch(const ExecutionUnit& unit, const Signature& signature, const FitLimits& limits)
      : signature_(&signature),
        limits_(limits),
        columns_(columns_for(unit, signature)),
        counts_(columns_.size()),
        sums_(signature.size()) {}

  // Tries every usage that adds up to `uops_left` uops from column `first` on.
  void extend(std::size_t first, int uops_left) {  // NOLINT(misc-no-recursion)
    for (int hold = 1; hold <= longest_hold; ++hold) consider(hold);
    for (std::size_t column = first; column < columns_.size() && uops_left > 0; ++column) {
      add(column, 1);
      if (!overshoots()) extend(column, uops_left - 1);
      add(column, -1);
    }
  }

  [[nodiscard]] UnitFit result() const {
    const bool is_contested = second_.loss - best_.loss < decisive_lead;
    return {best_.usage, is_contested ? std::optional(second_.usage) : std::nullopt};
  }

 private:
  struct Candidate {
    UnitUsage usage;
    double loss = std::numeric_limits<double>::infinity();
  };

  void add(std::size_t column, int count) {
    counts_[column] += count;
    cost_ += count * columns_[column].cost;
    for (std::size_t row = 0; row < sums_.size(); ++row)
      sums_[row] += count * columns_[column].signature[row];
  }

  // More uops only add to the sums.
  [[nodiscard]] bool overshoots() const {
    for (std::size_t row = 0; row < sums_.size(); ++row) {
      if (sums_[row] > (*signature_)[row].value_or(sums_[row]) + 1.5) return true;
    }
    return false;
  }

  void consider(int hold) {
    Candidate candidate{{.hold = hold}, cost_ + (hold == limits_.passes ? 0 : cost_of_holding)};
    for (std::size_t row = 0; row < sums_.size(); ++row) {
      const double difference =
          ((*signature_)[row].value_or(hold * sums_[row]) - hold * sums_[row]) / limits_.passes;
      candidate.loss += difference * difference;
      candidate.usage.error = std::max(candidate.usage.error, std::abs(difference));
    }
    if (candidate.loss >= second_.loss) return;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (counts_[column] > 0)
        candidate.usage.uops.push_back({columns_[column].ports, counts_[column]});
    }
    if (busiest_ports(candidate.usage.loads()).cycles > throughput_noise * limits_.cycles) return;
    const bool same_uops = std::isfinite(best_.loss) && candidate.usage.uops == best_.usage.uops;
    if (candidate.loss < best_.loss) std::swap(candidate, best_);
    if (!same_uops) second_ = std::move(candidate);
  }

  const Signature* signature_;
  FitLimits limits_;
  std::vector<Column> columns_;
  std::vector<int> counts_;
  std::vector<double> sums_;
  double cost_ = 0;
  Candidate best_;
  Candidate second_;
};

}  // namespace

int UnitUsage::count() const {
  return std::accumulate(uops.begin(), uops.end(), 0,
                         [](int sum, const UopsOnSet& set) { return sum + set.count; });
}

std::vector<PortLoad> UnitUsage::loads() const {
  std::vector<PortLoad> loads;
  loads.reserve(uops.size());
  for (const auto& [ports, count] : uops) loads.push_back({ports, 1.0 * count * hold});
  return loads;
}

bool UnitFit::is_close() const {
  return !rival && best.error <= close_error;
}

bool UnitFit::is_decided() const {
  return !rival && best.error <= tolerable_error;
}

UnitFit fit_unit(const ExecutionUnit& unit, const Signature& signature, const FitLimits& limits) {
  UsageSearch search(unit, signature, limits);
  search.extend(0, limits.max_uops);
  return search.result();
}

}  // namespace uopscope

#include "analysis/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "instr_db/catalogue.h"
#include "instr_db/form_names.h"

namespace uopscope {
namespace {

constexpr std::array kinds_best_first{SourceKind::measured, SourceKind::published,
                                      SourceKind::model};
constexpr unsigned every_kind = 0b111;

unsigned kind_bit(SourceKind kind) {
  return 1U << static_cast<unsigned>(kind);
}

// For each form, the kinds of source that have it on each side.
class KindCoverage {
 public:
  KindCoverage(const std::vector<Table>& a, const std::vector<Table>& b) {
    for (std::size_t side = 0; side < 2; ++side) {
      for (const Table& table : side == 0 ? a : b) {
        for (const Entry& entry : table.forms) {
          if (has_figures(entry.figures)) {
            kinds_[entry.form].at(side) |= kind_bit(table.source.kind);
          }
        }
      }
    }
  }

  [[nodiscard]] bool covers_most(unsigned kinds_a, unsigned kinds_b) const {
    return 2 * pairs(kinds_a, kinds_b) > pairs(every_kind, every_kind);
  }

 private:
  [[nodiscard]] std::ptrdiff_t pairs(unsigned kinds_a, unsigned kinds_b) const {
    return std::ranges::count_if(kinds_, [&](const auto& form) {
      return (form.second[0] & kinds_a) != 0 && (form.second[1] & kinds_b) != 0;
    });
  }

  std::unordered_map<std::string_view, std::array<unsigned, 2>> kinds_;
};

std::pair<unsigned, unsigned> comparable_kinds(const KindCoverage& coverage) {
  for (const SourceKind kind : kinds_best_first) {
    if (coverage.covers_most(kind_bit(kind), kind_bit(kind))) {
      return {kind_bit(kind), kind_bit(kind)};
    }
  }
  for (const SourceKind a : kinds_best_first) {
    for (const SourceKind b : kinds_best_first) {
      if (coverage.covers_most(kind_bit(a), kind_bit(b))) {
        return {kind_bit(a), kind_bit(b)};
      }
    }
  }
  return {every_kind, every_kind};
}

// Exact figures, where there are any, say more than bounds that may be far too high.
FigurePair slowest_shared_latency(const Entry& a, const Entry& b, const Form* form) {
  std::vector<SharedLatency> shared = shared_latencies(a, b, form);
  const auto is_bound = [](const SharedLatency& latency) {
    return (latency.a.low == 0 && latency.a.high > 0) ||
           (latency.b.low == 0 && latency.b.high > 0) || std::isinf(latency.a.high) ||
           std::isinf(latency.b.high);
  };
  if (!std::ranges::all_of(shared, is_bound)) {
    std::erase_if(shared, is_bound);
  }
  if (shared.empty()) {
    return {};
  }
  FigureRange slowest_a;
  FigureRange slowest_b;
  for (const SharedLatency& latency : shared) {
    slowest_a = {std::max(slowest_a.low, latency.a.low), std::max(slowest_a.high, latency.a.high)};
    slowest_b = {std::max(slowest_b.low, latency.b.low), std::max(slowest_b.high, latency.b.high)};
  }
  return {slowest_a, slowest_b};
}

// `floor` keeps a latency of 0 from making the factor infinite.
double certain_factor(const FigurePair& pair, double floor) {
  if (!pair.a || !pair.b) {
    return 1;
  }
  const auto [a, b] = nearest_ends(*pair.a, *pair.b);
  return std::max({a, b, floor}) / std::max(std::min(a, b), floor);
}

ComparedForm compared_form(const SourcedEntry& a, const SourcedEntry& b, const Form* form) {
  constexpr double least_latency = 0.5;
  constexpr double least_throughput = 0.05;
  ComparedForm compared{a,
                        b,
                        slowest_shared_latency(*a.entry, *b.entry, form),
                        {throughput_range(*a.entry), throughput_range(*b.entry)}};
  compared.difference = std::max(certain_factor(compared.latency, least_latency),
                                 certain_factor(compared.throughput, least_throughput));
  return compared;
}

class RatioMean {
 public:
  void add(std::optional<double> ratio) {
    if (!ratio) {
      return;
    }
    log_sum_ += std::log(*ratio);
    ++count_;
  }
  [[nodiscard]] std::optional<double> value() const {
    return count_ == 0 ? std::nullopt : std::optional(std::exp(log_sum_ / count_));
  }

 private:
  double log_sum_ = 0;
  int count_ = 0;
};

struct IsaTally {
  IsaSummary summary;
  RatioMean latency;
  RatioMean throughput;

  void add(const ComparedForm& form) {
    constexpr double clearly_faster = 1.1;
    ++summary.forms;
    latency.add(form.latency.ratio());
    throughput.add(form.throughput.ratio());
    const double ratio = form.throughput.ratio().value_or(1);
    summary.faster_in_a += ratio > clearly_faster ? 1 : 0;
    summary.faster_in_b += ratio < 1 / clearly_faster ? 1 : 0;
  }
};

std::string_view isa_family_of(const Form* form) {
  return form == nullptr ? "unknown" : isa_family(form->isa_set);
}

}  // namespace

std::pair<std::span<const Table>, std::span<const Table>> comparable_tables(
    const std::vector<Table>& a, const std::vector<Table>& b) {
  const auto part = [](const std::vector<Table>& tables, unsigned kinds) {
    const auto fits = [&](const Table& table) {
      return (kind_bit(table.source.kind) & kinds) != 0;
    };
    const auto first = std::ranges::find_if(tables, fits);
    return std::span(first, std::find_if_not(first, tables.end(), fits));
  };
  const auto [kinds_a, kinds_b] = comparable_kinds(KindCoverage(a, b));
  return {part(a, kinds_a), part(b, kinds_b)};
}

std::optional<double> FigurePair::ratio() const {
  if (!a || !b || !a->is_exact() || !b->is_exact() || a->low <= 0 || b->low <= 0) {
    return std::nullopt;
  }
  return b->low / a->low;
}

Comparison compare_entries(std::span<const SourcedEntry> a, std::span<const SourcedEntry> b) {
  std::unordered_map<std::string_view, const SourcedEntry*> unpaired;
  for (const SourcedEntry& entry : b) {
    unpaired.emplace(entry.entry->form, &entry);
  }
  Comparison comparison;
  std::map<std::string_view, IsaTally> tallies;
  for (const SourcedEntry& entry : a) {
    const Form* form = find_form(entry.entry->form);
    IsaTally& tally = tallies[isa_family_of(form)];
    if (const auto partner = unpaired.extract(entry.entry->form)) {
      tally.add(comparison.forms.emplace_back(compared_form(entry, *partner.mapped(), form)));
    } else {
      tally.summary.only_in_a.push_back(entry.entry->form);
    }
  }
  for (const SourcedEntry& entry : b) {
    const std::string& name = entry.entry->form;
    if (unpaired.contains(name)) {
      tallies[isa_family_of(find_form(name))].summary.only_in_b.push_back(name);
    }
  }
  for (auto& [isa, tally] : tallies) {
    tally.summary.isa = isa;
    tally.summary.latency_ratio = tally.latency.value();
    tally.summary.throughput_ratio = tally.throughput.value();
    comparison.summary.push_back(std::move(tally.summary));
  }
  std::ranges::stable_sort(comparison.forms, std::greater(), &ComparedForm::difference);
  return comparison;
}

}  // namespace uopscope

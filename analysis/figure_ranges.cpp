#include "analysis/figure_ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "instr_db/table_entries.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr double no_upper_limit = std::numeric_limits<double>::infinity();

const Figures* slow_values_of(const Entry& entry) {
  const auto slow = std::ranges::find(entry.variants, "slow values", &Variant::name);
  return slow == entry.variants.end() ? nullptr : &slow->figures;
}

const Latency* find_latency(const Figures& figures, std::string_view from, std::string_view to) {
  const auto found = std::ranges::find_if(figures.latency, [&](const Latency& latency) {
    return latency.from == from && latency.to == to;
  });
  return found == figures.latency.end() ? nullptr : &*found;
}

std::optional<FigureRange> latency_range_of(const Entry& entry, const Latency* latency) {
  if (latency == nullptr || !latency->cycles || !latency->unstable.empty()) {
    return std::nullopt;
  }
  FigureRange range{latency->upper_bound ? 0 : *latency->cycles, *latency->cycles};
  if (const Figures* figures = slow_values_of(entry)) {
    const Latency* slow = find_latency(*figures, latency->from, latency->to);
    if (slow != nullptr) {
      range.high = std::max(range.high, slow->cycles.value_or(0));
    }
  }
  return range;
}

bool is_summary_latency(const Latency& latency) {
  return latency.from.empty() || latency.from == any_register_input;
}

bool is_memory_data(std::string_view end, const Form* form) {
  return form != nullptr && std::ranges::any_of(form->operands, [&](const Operand& operand) {
           return operand.is_memory() && operand.name == end;
         });
}

bool is_load_address(std::string_view end, const Form* form) {
  return contains(end, ".") && is_memory_data(end.substr(0, end.find('.')), form);
}

bool accesses_memory(const Form* form, bool Operand::* access) {
  return form != nullptr && std::ranges::any_of(form->operands, [&](const Operand& operand) {
           return operand.is_memory() && operand.*access;
         });
}

// The slowest pair, or the slowest that starts at a register. A pair that starts at memory's data
// includes the store that put it there, which no single latency does.
std::optional<FigureRange> slowest_pair_range(const Entry& entry, const Form* form,
                                              bool from_registers) {
  std::optional<FigureRange> slowest;
  bool has_address = false;
  for (const Latency& latency : entry.figures.latency) {
    const bool from_address = is_load_address(latency.from, form);
    if (latency.from.empty() || latency.independent || is_memory_data(latency.from, form)) {
      continue;
    }
    if (from_registers && from_address) {
      continue;
    }
    const FigureRange range =
        latency_range_of(entry, &latency).value_or(FigureRange{0, no_upper_limit});
    const FigureRange so_far = slowest.value_or(range);
    slowest = {std::max(so_far.low, range.low), std::max(so_far.high, range.high)};
    has_address = has_address || from_address;
  }
  if (slowest && !from_registers && !has_address && accesses_memory(form, &Operand::read)) {
    slowest->high = no_upper_limit;
  }
  return slowest;
}

void add_summary_latency(std::vector<SharedLatency>& shared, const Entry& a, const Entry& b,
                         const Form* form, bool from_registers) {
  const std::string from(from_registers ? any_register_input : "");
  const std::string to(from_registers ? any_output : "");
  const Latency* stated_a = find_latency(a.figures, from, to);
  const Latency* stated_b = find_latency(b.figures, from, to);
  if (stated_a == nullptr && stated_b == nullptr) {
    return;
  }
  // Sources do not agree on what the one latency of a store means.
  if ((stated_a == nullptr || stated_b == nullptr) && accesses_memory(form, &Operand::written)) {
    return;
  }
  const auto range_of = [&](const Entry& entry, const Latency* stated) {
    return stated != nullptr ? latency_range_of(entry, stated)
                             : slowest_pair_range(entry, form, from_registers);
  };
  const auto range_a = range_of(a, stated_a);
  const auto range_b = range_of(b, stated_b);
  if (!range_a || !range_b) {
    return;
  }
  shared.push_back(
      {from, to, *range_a, *range_b, !from_registers && accesses_memory(form, &Operand::read)});
}

}  // namespace

std::string to_string(const FigureRange& range) {
  const auto text = [](double value) { return fmt::to_string(std::round(value * 100) / 100); };
  if (range.is_exact()) {
    return text(range.low);
  }
  if (range.high == no_upper_limit) {
    return ">=" + text(range.low);
  }
  return (range.low == 0 ? "<=" : text(range.low) + "..") + text(range.high);
}

std::pair<double, double> nearest_ends(const FigureRange& a, const FigureRange& b) {
  if (a.high < b.low) {
    return {a.high, b.low};
  }
  if (b.high < a.low) {
    return {a.low, b.high};
  }
  return {std::max(a.low, b.low), std::max(a.low, b.low)};
}

bool Margin::covers(double a, double b) const {
  constexpr double rounding = 1e-9;
  return std::abs(a - b) <= std::max(absolute, relative * std::max(a, b)) + rounding;
}

bool Margin::covers(const FigureRange& a, const FigureRange& b) const {
  const auto [end_a, end_b] = nearest_ends(a, b);
  return covers(end_a, end_b);
}

std::optional<FigureRange> throughput_range(const Entry& entry) {
  const Throughput& throughput = entry.figures.throughput;
  const auto cycles = cycles_per_instruction(throughput);
  if (!cycles || !throughput.unstable.empty()) {
    return std::nullopt;
  }
  FigureRange range{throughput.upper_bound ? 0 : *cycles, *cycles};
  if (const Figures* slow = slow_values_of(entry)) {
    range.high = std::max(range.high, cycles_per_instruction(slow->throughput).value_or(0));
  }
  return range;
}

std::vector<SharedLatency> shared_latencies(const Entry& a, const Entry& b, const Form* form) {
  std::vector<SharedLatency> shared;
  for (const Latency& latency : a.figures.latency) {
    if (is_summary_latency(latency)) {
      continue;
    }
    const auto range_a = latency_range_of(a, &latency);
    const auto range_b = latency_range_of(b, find_latency(b.figures, latency.from, latency.to));
    if (!range_a || !range_b) {
      continue;
    }
    shared.push_back({latency.from, latency.to, *range_a, *range_b,
                      is_load_address(latency.from, form) || is_memory_data(latency.from, form) ||
                          is_memory_data(latency.to, form)});
  }
  add_summary_latency(shared, a, b, form, true);
  add_summary_latency(shared, a, b, form, false);
  return shared;
}

}  // namespace uopscope

#include "jit/snippet/scenario.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

#include "jit/snippet/memory_contents.h"
#include "jit/snippet/snippet_layout.h"
#include "support/error.h"

namespace uopscope {
namespace {

constexpr std::int64_t greatest_index = 255;
// How many iterations beyond the last an exit is put that should not be taken.
constexpr std::int64_t exit_margin = 64;
// A loop may look a little ahead, or test before it steps.
constexpr std::int64_t spare_iterations = 2;

// Odd, large and different for each register, which suits hashes and random number generators.
std::int64_t data_value(SymbolId symbol) {
  return static_cast<std::int64_t>(
      (0x9e37'79b9'7f4a'7c15ULL * (2 * symbol + 1) >> 1U & ~0x8000'0000ULL) | 1U);
}

// A value in the first iteration, and what each iteration adds.
struct Affine {
  std::int64_t start = 0;
  std::int64_t step = 0;

  [[nodiscard]] std::int64_t at(std::int64_t iteration) const {
    return wrapping_add(start, step, iteration);
  }
};

// Steps beyond this belong to data, or to an access that will fault anyway.
bool is_sane(const Affine& place) {
  constexpr std::int64_t greatest_step = std::int64_t{1} << 30U;
  return place.step > -greatest_step && place.step < greatest_step && place.start >= 0 &&
         place.start < std::int64_t{1} << 47U;
}

class ScenarioSolver {
 public:
  ScenarioSolver(const DataFlow& flow, const Roles& roles, const Choices& choices)
      : flow_(&flow), roles_(&roles), choices_(&choices) {
    find_chasers();
    choose_plain_values();
    choose_steps();
    place_buffers();
  }

  Scenario solve() && {
    const std::vector<StartingValue> next_window =
        solve_for(scenario_.windows > 1 ? 1 : 0, choices_->iterations);
    const std::vector<StartingValue> trip_less = solve_for(0, choices_->iterations - 1);
    scenario_.values = solve_for(0, choices_->iterations);
    for (std::size_t i = 0;
         i < std::min({scenario_.values.size(), next_window.size(), trip_less.size()}); ++i) {
      StartingValue& start = scenario_.values[i];
      if (scenario_.windows > 1)
        start.window_step = wrapping_add(next_window[i].value, start.value, -1);
      start.trip_step = wrapping_add(trip_less[i].value, start.value, -1);
    }
    for (const Access& access : flow_->accesses) {
      const Affine place = evaluate(access.address);
      scenario_.places.emplace_back(place.start, is_sane(place) ? place.step : 0);
    }
    fill_memory();
    scenario_.control = roles_->control;
    const bool steers_by_memory =
        roles_->branches_on_memory || std::ranges::any_of(roles_->control, [&](SymbolId id) {
          return symbol(id).kind == Symbol::Kind::load;
        });
    scenario_.spoils_memory =
        steers_by_memory && std::ranges::any_of(flow_->accesses, &Access::writes);
    return std::move(scenario_);
  }

 private:
  [[nodiscard]] const Symbol& symbol(SymbolId id) const { return flow_->symbols[id]; }

  [[nodiscard]] Affine evaluate(SymbolId id) const {
    if (roles_->followers.contains(id)) {
      const Affine end = evaluate(flow_->ends.at(id));
      return {end.at(-1), end.step};
    }
    if (const auto alias = roles_->aliases.find(id); alias != roles_->aliases.end()) {
      return evaluate(alias->second);
    }
    return values_[id];
  }

  [[nodiscard]] Affine evaluate(const Linear& value) const {
    Affine sum{value.constant};
    for (const auto& [id, times] : value.terms) {
      const Affine term = evaluate(id);
      sum = {wrapping_add(sum.start, term.start, times), wrapping_add(sum.step, term.step, times)};
    }
    return sum;
  }

  [[nodiscard]] bool is_loaded_pointer(SymbolId id) const {
    return roles_->of(id) == Role::pointer && !symbol(id).is_variable();
  }

  // A random cycle has no end, so a list that is followed to its end stays in address order.
  void find_chasers() {
    if (choices_->working_set == 0 || choices_->sentinel) return;
    for (const SymbolId id : roles_->followers) {
      const Linear end = roles_->flattened(*flow_, Linear::of(id));
      if (id < gpr_count && flow_->read_registers.contains(id) && end.terms.size() == 1 &&
          is_loaded_pointer(end.terms.begin()->first)) {
        scenario_.chasers.push_back(id);
      }
    }
  }

  // For a register that starts with what the trip before would have loaded.
  [[nodiscard]] std::int64_t usual_element() const {
    const Contents& contents = choices_->contents;
    return contents.kind == Contents::Kind::number ? std::llround(contents.number) : 0;
  }

  [[nodiscard]] std::int64_t plain_value(SymbolId id) const {
    switch (roles_->of(id)) {
      case Role::given:
        return choices_->given.at(id);
      case Role::stride:
        return roles_->strides.at(id);
      case Role::limit:
        return symbol(id).is_variable() ? greatest_index : 0;
      case Role::key:
        return choices_->key.value_or(data_value(id));
      case Role::data:
        if (symbol(id).kind == Symbol::Kind::load) return usual_element();
        return id == rsp.index ? home_of(id) : data_value(id);
      default:
        return 0;
    }
  }

  void choose_plain_values() {
    values_.resize(flow_->symbols.size());
    for (SymbolId id = 0; id < values_.size(); ++id) values_[id].start = plain_value(id);
  }

  void choose_steps() {
    for (const auto& [id, end] : flow_->ends) {
      if (end.times(id) != 1) continue;
      values_[id].step = end.constant;
      for (const auto& [term, times] : end.terms) {
        if (term == id) continue;
        // A step that the data decides is taken to be 1.
        const std::int64_t amount = flow_->is_invariant(term) ? values_[term].start : 1;
        values_[id].step = wrapping_add(values_[id].step, amount, times);
      }
    }
    // In a loop each loaded pointer leads to a new object. Straight-line code stays at one.
    if (!choices_->should_leave || !scenario_.chasers.empty()) return;
    for (const Stream& stream : roles_->streams) {
      if (!stream.unknown || !is_loaded_pointer(*stream.unknown)) continue;
      values_[*stream.unknown].step =
          layout::rounded_up(stream.high - std::min<std::int64_t>(stream.low, 0), 16);
    }
  }

  [[nodiscard]] std::int64_t step_of(const Stream& stream) const {
    const Affine place{0, evaluate(stream.base).step};
    return is_sane(place) ? place.step : 0;
  }

  // How far from its array's start the code before the loop leaves the stream, if it shows that.
  [[nodiscard]] std::optional<std::int64_t> lead_in_of(const Stream& stream) const {
    std::optional<std::int64_t> lead_in;
    for (const auto& [id, times] : stream.base.terms) {
      if (flow_->is_invariant(id)) continue;
      const auto offset = flow_->entry_offsets.find(id);
      if (offset == flow_->entry_offsets.end()) return std::nullopt;
      lead_in = wrapping_add(lead_in.value_or(0), offset->second, times) & (layout::line_bytes - 1);
    }
    return lead_in;
  }

  // The pointer is aligned, unless that would leave every widest access of a loop out of line.
  [[nodiscard]] std::int64_t skew_of(const Stream& stream) const {
    const auto offset_of = [&](std::size_t access) {
      return wrapping_add(evaluate(flow_->accesses[access].address).start,
                          evaluate(stream.base).start, -1);
    };
    std::size_t widest = stream.accesses.front();
    for (const std::size_t access : stream.accesses) {
      const Access& each = flow_->accesses[access];
      if (each.needs_alignment) return offset_of(access) & (each.bytes - 1);
      if (each.bytes > flow_->accesses[widest].bytes) widest = access;
    }
    const int bytes = flow_->accesses[widest].bytes;
    if (const auto lead_in = lead_in_of(stream)) return -*lead_in & (bytes - 1);
    const std::int64_t skew = offset_of(widest) & (bytes - 1);
    const bool all_agree = std::ranges::all_of(stream.accesses, [&](std::size_t access) {
      return flow_->accesses[access].bytes < bytes || (offset_of(access) & (bytes - 1)) == skew;
    });
    return choices_->should_leave && all_agree ? skew : 0;
  }

  // Each buffer starts at its own place in a page. Later accesses of an iteration, which are the
  // stores, lag behind, so that no load has the low address bits of a store still in flight.
  void place_buffers() {
    const bool moves_through_set = choices_->working_set != 0 && scenario_.chasers.empty();
    std::int64_t moving_bytes = 0;
    std::vector<const Stream*> by_last_access;
    for (const Stream& stream : roles_->streams) {
      if (!stream.unknown) continue;
      moving_bytes += std::abs(step_of(stream)) * choices_->iterations;
      by_last_access.push_back(&stream);
    }
    std::ranges::sort(by_last_access, std::greater{},
                      [](const Stream* s) { return s->accesses.back(); });
    if (moves_through_set && moving_bytes > 0) {
      scenario_.windows = std::max<std::int64_t>(choices_->working_set / moving_bytes, 1);
    }
    std::int64_t next_small = home_of(gpr_count) - 2 * buffer_reach;
    auto next_large = static_cast<std::int64_t>(layout::working_set);
    std::int64_t lead = 0;
    for (const Stream* stream : by_last_access) {
      const std::int64_t step = step_of(*stream);
      const std::int64_t length =
          std::abs(step) *
          (std::max(choices_->iterations, choices_->capacity) * scenario_.windows + exit_margin);
      const auto allocate = [&](std::int64_t& next, std::int64_t room) {
        const std::int64_t before =
            (step < 0 ? length : 0) + room + std::max<std::int64_t>(-stream->low, 0);
        const std::int64_t start = layout::rounded_up(next + before, layout::page_bytes);
        next = start + (step > 0 ? length : 0) + room + std::max<std::int64_t>(stream->high, 0);
        return start;
      };
      const SymbolId id = *stream->unknown;
      std::int64_t start = home_of(id);
      if (moves_through_set && step != 0) {
        start = allocate(next_large, 16 * layout::page_bytes);
      } else if (id >= gpr_count || roles_->of(id) == Role::offset) {
        start = allocate(next_small, 2 * layout::page_bytes);
      }
      start += (step < 0 ? -lead : lead) % layout::page_bytes - skew_of(*stream);
      buffers_[stream] = start + (id == rsp.index ? 0 : choices_->misalign);
      const std::int64_t width = std::min<std::int64_t>(stream->high - stream->low, 0x400);
      lead += layout::rounded_up(width, layout::line_bytes) + 3 * layout::line_bytes;
    }
    if (next_small > layout::buffers_end) {
      throw Error(ExitStatus::bad_input,
                  "the code's pointers reach further than there is room for");
    }
    const auto chains = static_cast<std::uint32_t>(scenario_.chasers.size());
    const std::int64_t bytes =
        chains > 0 ? choices_->working_set : next_large - std::int64_t{layout::working_set};
    scenario_.working_set = {.bytes = std::uint64_t(layout::rounded_up(bytes, layout::line_bytes)),
                             .chains = chains};
  }

  // Moves `unknown` so that `value` in some iteration is `wanted`.
  void meet(const Linear& value, std::int64_t iteration, std::int64_t wanted, SymbolId unknown) {
    const std::int64_t times = roles_->flattened(*flow_, value).times(unknown);
    const std::int64_t miss = wrapping_add(wanted, evaluate(value).at(iteration), -1);
    values_[unknown].start =
        wrapping_add(values_[unknown].start, std::max(miss, -INT64_MAX) / times);
  }

  // The equations are triangular in some order, so a few rounds in any order solve them.
  std::vector<StartingValue> solve_for(std::int64_t window, std::int64_t iterations) {
    constexpr int rounds = 4;
    for (int round = 0; round < rounds; ++round) {
      for (const Stream& stream : roles_->streams) {
        if (!stream.unknown) continue;
        meet(stream.base, 0, buffers_.at(&stream) + window * step_of(stream) * choices_->iterations,
             *stream.unknown);
      }
      bool should_leave = choices_->should_leave && !choices_->sentinel;
      for (const auto& [exit, unknown] : roles_->counted_exits) {
        const std::int64_t last = iterations - 1;
        meet(flow_->exits[exit].tested,
             std::exchange(should_leave, false) ? last : last + exit_margin, 0, unknown);
      }
    }
    return starting_values();
  }

  [[nodiscard]] std::vector<StartingValue> starting_values() const {
    std::vector<StartingValue> values;
    for (SymbolId id = 0; id < gpr_count; ++id) {
      const auto fixed = choices_->before_init.find(id);
      values.push_back(
          {.symbol = id,
           .value = fixed != choices_->before_init.end() ? fixed->second : evaluate(id).start});
    }
    std::set<SymbolId> seen;
    for (const Access& access : flow_->accesses) {
      if (!access.value || symbol(*access.value).kind != Symbol::Kind::cell ||
          roles_->of(*access.value) == Role::data || !seen.insert(*access.value).second) {
        continue;
      }
      const std::int64_t address = evaluate(access.address).start;
      if (!is_snippet_memory({.address = address}, 0)) continue;
      values.push_back({*access.value, address, access.bytes, evaluate(*access.value).start});
    }
    return values;
  }

  // How far beyond its planned place the data can take an address.
  [[nodiscard]] std::int64_t spread_of(const Linear& address) const {
    constexpr std::int64_t widest = 0x4000;
    std::int64_t spread = 0;
    for (const auto& [id, times] : roles_->flattened(*flow_, address).terms) {
      if (symbol(id).is_variable() || roles_->of(id) == Role::pointer) continue;
      spread +=
          std::clamp<std::int64_t>(times, 0, widest) * symbol(id).bound.value_or(greatest_index);
    }
    return std::min(spread, widest);
  }

  [[nodiscard]] std::optional<std::uint64_t> greatest_of(const Access& access) const {
    if (!access.value || roles_->of(*access.value) != Role::index) return std::nullopt;
    const bool adds_up = std::ranges::any_of(flow_->ends, [&](const auto& end) {
      return end.second.times(end.first) == 1 && end.second.terms.contains(*access.value) &&
             roles_->control.contains(end.first);
    });
    return adds_up ? 0 : greatest_index;
  }

  [[nodiscard]] std::int64_t count_at(const Affine& place) const {
    const bool is_large = place.start >= std::int64_t{layout::working_set};
    return place.step == 0
               ? 1
               : choices_->iterations * (is_large ? scenario_.windows : 1) + spare_iterations;
  }

  void add_sentinels() {
    for (const SymbolId id : roles_->loads_at_exits) {
      const Access& access = flow_->accesses[symbol(id).access];
      const Affine place = evaluate(access.address);
      if (!is_sane(place)) continue;
      const int bytes = static_cast<int>(std::bit_floor(unsigned(std::min(access.bytes, 8))));
      scenario_.sentinels.push_back(
          {.address = place.at(choices_->iterations - 1),
           .step = place.step * choices_->iterations,
           .count = place.start >= std::int64_t{layout::working_set} ? scenario_.windows : 1,
           .bytes = bytes,
           .value = static_cast<std::uint64_t>(choices_->sentinel->value)});
      if (!choices_->sentinel->in_every_load) return;
    }
  }

  void fill_memory() {
    std::vector<Touched> pieces;
    std::vector<Fill> pointers;
    for (const Access& access : flow_->accesses) {
      const Affine place = evaluate(access.address);
      if (!is_sane(place)) continue;
      if (access.value && is_loaded_pointer(*access.value)) {
        const Affine target = evaluate(*access.value);
        const std::int64_t spread = place.step == 0 ? spread_of(access.address) / access.bytes : 0;
        pointers.push_back({.address = place.start,
                            .step = spread > 0 ? access.bytes : place.step,
                            .count = count_at(place) + spread,
                            .bytes = std::min(access.bytes, 8),
                            .value = static_cast<std::uint64_t>(target.start),
                            .value_step = spread > 0 ? 0 : target.step});
        continue;
      }
      pieces.push_back({place.start, place.step, count_at(place),
                        access.bytes + spread_of(access.address), access.element,
                        access.element_bytes, greatest_of(access)});
    }
    scenario_.fills = fills_for(pieces, choices_->contents);
    scenario_.fills.insert(scenario_.fills.end(), pointers.begin(), pointers.end());
    if (choices_->sentinel) add_sentinels();
    for (auto* fills : {&scenario_.fills, &scenario_.sentinels}) {
      std::erase_if(*fills, [&](const Fill& fill) {
        return !is_snippet_memory(fill, static_cast<std::int64_t>(scenario_.working_set.bytes));
      });
    }
  }

  const DataFlow* flow_;
  const Roles* roles_;
  const Choices* choices_;
  std::vector<Affine> values_;
  std::map<const Stream*, std::int64_t> buffers_;
  Scenario scenario_;
};

}  // namespace

std::int64_t home_of(SymbolId gpr) {
  return layout::buffers + (4 * static_cast<std::int64_t>(gpr) + 2) * buffer_reach;
}

std::uint64_t vector_word_of(const DataFlow& flow, SymbolId symbol) {
  const auto type = flow.vector_types.find(symbol);
  const Element element = type == flow.vector_types.end() ? Element::integer : type->second;
  // A mask selects the elements whose sign is set.
  return word_of(element == Element::integer || flow.has_vector_masks ? -1 : 1, element, 8);
}

Scenario make_scenario(const DataFlow& flow, const Roles& roles, const Choices& choices) {
  return ScenarioSolver(flow, roles, choices).solve();
}

Advance advance_of(const Roles& roles, const Scenario& scenario) {
  Advance advance;
  bool rises = false;
  bool falls = false;
  for (const Stream& stream : roles.streams) {
    const std::int64_t step = std::abs(scenario.places[stream.accesses.front()].second);
    const std::int64_t lines =
        std::min(layout::rounded_up(stream.high - stream.low, layout::line_bytes),
                 std::ssize(stream.accesses) * layout::line_bytes);
    // A step with a large power of two in it uses only some of the cache's sets.
    const std::int64_t crowding = step == 0 ? 0 : std::min(step & -step, layout::page_bytes);
    advance.cached += static_cast<double>(std::max(std::min(step, lines), crowding));
    advance.span += static_cast<double>(step);
    const std::int64_t direction = scenario.places[stream.accesses.front()].second;
    rises = rises || direction > 0;
    falls = falls || direction < 0;
  }
  advance.goes_both_ways = rises && falls;
  return advance;
}

}  // namespace uopscope

#include "jit/snippet/roles.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "jit/snippet/snippet_layout.h"

namespace uopscope {
namespace {

class RoleAssigner {
 public:
  RoleAssigner(const DataFlow& flow, const std::set<SymbolId>& given) : flow_(&flow) {
    for (const SymbolId symbol : given) result_.roles[symbol] = Role::given;
  }

  Roles assign() && {
    find_followers();
    find_streams();
    find_strides();
    for (Stream& stream : result_.streams) choose_pointer(stream);
    find_counted_exits();
    for (Stream& stream : result_.streams) choose_offset(stream);
    mark_small_values();
    mark_keys();
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Symbol& symbol(SymbolId id) const { return flow_->symbols[id]; }
  [[nodiscard]] bool is_free(SymbolId id) const { return !result_.roles.contains(id); }
  [[nodiscard]] Linear flat(const Linear& value) const { return result_.flattened(*flow_, value); }

  // What an iteration adds to it, if it only adds.
  [[nodiscard]] std::optional<Linear> increment_of(SymbolId id) const {
    const auto end = flow_->ends.find(id);
    if (end == flow_->ends.end() || end->second.times(id) != 1) return std::nullopt;
    return end->second.plus(Linear::of(id), -1);
  }

  [[nodiscard]] bool is_induction(SymbolId id) const {
    const auto increment = increment_of(id);
    return increment && std::ranges::all_of(increment->terms, [&](const auto& term) {
             return flow_->is_invariant(term.first);
           });
  }

  // It steps by an amount that the data decides, but never far.
  [[nodiscard]] bool creeps(SymbolId id) const {
    const auto increment = increment_of(id);
    return increment && std::ranges::all_of(increment->terms, [&](const auto& term) {
             return flow_->is_invariant(term.first) || is_bounded(term.first);
           });
  }

  [[nodiscard]] bool is_bounded(SymbolId id) const {
    const Symbol& value = symbol(id);
    return value.bound || (value.kind == Symbol::Kind::opaque && value.inputs.size() == 1 &&
                           symbol(value.inputs[0]).bound);
  }

  void find_followers() {
    for (const auto& [id, end] : flow_->ends) {
      const bool is_integer = id < gpr_count || id >= register_symbols;
      if (!is_integer || !is_free(id)) continue;
      // Cycles of copies are left with one member that is not a follower.
      const auto sources = flow_->sources_of({end}, [&](SymbolId source) {
        return symbol(source).is_variable() && !result_.followers.contains(source);
      });
      if (!sources.contains(id)) result_.followers.insert(id);
    }
  }

  void find_streams() {
    std::map<Linear, std::size_t> numbers;
    for (std::size_t i = 0; i < flow_->accesses.size(); ++i) {
      const Access& access = flow_->accesses[i];
      const Linear address = flat(access.address);
      Linear base{address.terms};
      // Each of the program's own arrays is a stream.
      const bool is_in_image =
          address.constant >= layout::image && address.constant < layout::image_end;
      if (is_in_image) base.constant = address.constant / layout::page_bytes * layout::page_bytes;
      const std::int64_t offset = static_cast<std::int32_t>(address.constant - base.constant);
      const auto [number, is_new] = numbers.emplace(base, result_.streams.size());
      if (is_new) result_.streams.push_back({.base = base, .low = offset, .high = offset});
      Stream& stream = result_.streams[number->second];
      stream.accesses.push_back(i);
      stream.low = std::min(stream.low, offset);
      stream.high = std::max(stream.high, offset + access.bytes);
      for (const auto& [id, times] : address.terms) {
        scales_[id] = std::gcd(scales_[id], times);
        if (times != 1) scaled_.insert(id);
      }
    }
    // A register that is an address by itself is surely a pointer.
    std::ranges::stable_sort(result_.streams, {},
                             [](const Stream& s) { return s.base.terms.size(); });
  }

  // Rows follow each other without a gap, so that they spread over the cache's sets.
  void find_strides() {
    for (const Stream& stream : result_.streams) {
      Linear step;
      for (const auto& [id, times] : stream.base.terms) {
        if (const auto increment = increment_of(id)) step = step.plus(flat(*increment), times);
      }
      for (const auto& [id, times] : step.terms) {
        const bool is_taken = !is_free(id) && result_.of(id) != Role::stride;
        if (!flow_->is_invariant(id) || is_taken || flow_->small_counts.contains(id)) continue;
        const std::int64_t row = layout::rounded_up(stream.high - stream.low, layout::line_bytes);
        const std::int64_t unit = std::gcd(times, scales_.contains(id) ? scales_.at(id) : 0);
        result_.roles[id] = Role::stride;
        result_.strides[id] = std::max({result_.strides[id], row / unit, std::int64_t{1}});
      }
    }
  }

  [[nodiscard]] bool has_base(const Stream& stream) const {
    return stream.base.constant != 0 || std::ranges::any_of(stream.base.terms, [&](const auto& t) {
             const bool is_alone = t.second == 1 && stream.base.terms.size() == 1;
             return (t.second == 1 && result_.of(t.first) == Role::pointer) ||
                    (is_alone && !is_free(t.first));
           });
  }

  // Lower is likelier to be the pointer in a sum.
  [[nodiscard]] int rank_as_pointer(SymbolId id) const {
    if (id == rsp.index) return 0;
    const Symbol& value = symbol(id);
    const bool is_narrow = value.kind != Symbol::Kind::reg && value.kind != Symbol::Kind::opaque &&
                           flow_->accesses[value.access].bytes < 8;
    if (is_narrow || value.bound || value.limit) return 9;
    if (scaled_.contains(id)) return 8;
    // An index is shared between arrays.
    const bool is_shared = std::ranges::count_if(result_.streams, [&](const Stream& stream) {
                             return stream.base.terms.contains(id);
                           }) > 1;
    if (flow_->is_invariant(id)) return is_shared ? 2 : 1;
    if (creeps(id)) return is_shared ? 4 : 3;
    return value.kind == Symbol::Kind::opaque ? 6 : 5;
  }

  void choose_pointer(Stream& stream) {
    if (has_base(stream)) return;
    for (const auto& [id, times] : stream.base.terms) {
      if (!is_free(id) || times <= 0 || times > 8) continue;
      const auto rank = [&](SymbolId each) {
        return std::pair(stream.base.times(each) != 1, rank_as_pointer(each));
      };
      if (!stream.unknown || rank(id) < rank(*stream.unknown)) stream.unknown = id;
    }
    if (!stream.unknown) return;
    const SymbolId pointer = *stream.unknown;
    result_.roles[pointer] = Role::pointer;
    const bool is_chosen = symbol(pointer).kind == Symbol::Kind::opaque ||
                           (flow_->ends.contains(pointer) && !increment_of(pointer));
    if (!is_chosen) return;
    for (const SymbolId source : wide_sources({Linear::of(pointer)})) {
      if (!is_free(source) || result_.followers.contains(source) || is_bounded(source)) continue;
      result_.roles[source] = Role::pointer;
      result_.aliases[source] = pointer;
    }
  }

  void choose_offset(Stream& stream) {
    if (stream.unknown || stream.base.constant != 0) return;
    for (const auto& [id, times] : stream.base.terms) {
      if (!is_free(id) || !flow_->is_invariant(id) || times < 0 || times > 8) continue;
      result_.roles[id] = Role::offset;
      stream.unknown = id;
      return;
    }
  }

  // Lower is a better way to choose the number of trips.
  [[nodiscard]] std::optional<int> rank_as_bound(SymbolId id) const {
    if (is_free(id)) return (flow_->is_invariant(id) ? 0 : 1) + (scales_.contains(id) ? 2 : 0);
    if (result_.of(id) == Role::pointer && symbol(id).is_variable()) return 4;
    return std::nullopt;
  }

  [[nodiscard]] std::optional<SymbolId> best_bound_in(const Linear& tested) const {
    std::optional<SymbolId> best;
    for (const SymbolId id : std::views::keys(tested.terms)) {
      const auto rank = rank_as_bound(id);
      if (rank && (!best || *rank <= *rank_as_bound(*best))) best = id;
    }
    return best;
  }

  void count_exit(std::size_t exit, bool must_be_exact) {
    const Linear tested = flat(flow_->exits[exit].tested);
    const auto steps = [&](SymbolId id) { return must_be_exact ? is_induction(id) : creeps(id); };
    const auto ids = std::views::keys(tested.terms);
    if (std::ranges::none_of(ids, steps) ||
        !std::ranges::all_of(ids,
                             [&](SymbolId id) { return steps(id) || flow_->is_invariant(id); }) ||
        std::ranges::count(result_.counted_exits, exit, &CountedExit::exit) > 0) {
      return;
    }
    const std::optional<SymbolId> best = best_bound_in(tested);
    if (!best) return;
    if (is_free(*best)) {
      result_.roles[*best] = flow_->is_invariant(*best) ? Role::bound : Role::counter;
    } else {
      // Two pointers that meet, or one that runs to the end of the program's own array.
      const bool has_anchor = tested.terms.size() > 1 || std::abs(tested.constant) >= layout::image;
      if (!has_anchor || !result_.counted_exits.empty()) return;
      for (Stream& stream : result_.streams) {
        if (stream.unknown == best) stream.unknown.reset();
      }
    }
    result_.counted_exits.push_back({exit, *best});
    result_.has_exact_count = result_.has_exact_count && must_be_exact;
    for (const SymbolId id : ids) mark_as_counting(id);
  }

  // It starts at 0 and steps by 1, unless it has a role already.
  void mark_as_counting(SymbolId id) {
    if (is_free(id)) result_.roles[id] = Role::index;
    const Linear increment = increment_of(id).value_or(Linear{});
    for (const auto& term : increment.terms) {
      if (!is_free(term.first) || !flow_->is_invariant(term.first)) continue;
      result_.roles[term.first] = Role::stride;
      result_.strides[term.first] = 1;
    }
  }

  // The last exit comes first, since that is where compilers put the loop's own test.
  void find_counted_exits() {
    for (const bool must_be_exact : {true, false}) {
      for (std::size_t exit = flow_->exits.size(); exit-- > 0;) count_exit(exit, must_be_exact);
    }
  }

  // The sources whose size matters, as it does not behind a mask.
  [[nodiscard]] std::set<SymbolId> wide_sources(const std::vector<Linear>& values) const {
    return flow_->sources_of(values,
                             [&](SymbolId id) { return symbol(id).bound || symbol(id).limit; });
  }

  void mark_small_values() {
    std::vector<Linear> addresses;
    addresses.reserve(flow_->accesses.size());
    for (const Access& access : flow_->accesses) addresses.push_back(access.address);
    const std::set<SymbolId> sources = wide_sources(addresses);
    for (const SymbolId id : sources) {
      if (const auto limit = symbol(id).limit) result_.roles.emplace(*limit, Role::limit);
    }
    for (const SymbolId id : flow_->small_counts) result_.roles.emplace(id, Role::limit);
    for (const SymbolId id : flow_->upper_dividends) result_.roles.emplace(id, Role::index);
    for (const SymbolId id : sources) result_.roles.emplace(id, Role::index);
    result_.control = flow_->sources_of(addresses);
  }

  void mark_keys() {
    const auto sources_of_tests = [&](const std::vector<BranchTest>& tests) {
      std::vector<Linear> tested;
      tested.reserve(tests.size());
      for (const BranchTest& test : tests) tested.push_back(test.tested);
      return flow_->sources_of(tested);
    };
    const auto is_load = [&](SymbolId id) { return symbol(id).kind == Symbol::Kind::load; };
    for (const SymbolId id : sources_of_tests(flow_->exits)) {
      result_.control.insert(id);
      if (is_load(id)) result_.loads_at_exits.push_back(id);
      if (symbol(id).is_variable()) result_.roles.emplace(id, Role::key);
    }
    result_.branches_on_memory = std::ranges::any_of(sources_of_tests(flow_->branches), is_load);
  }

  const DataFlow* flow_;
  Roles result_;
  // The common factor of a symbol's multiples in addresses, and those that are ever scaled.
  std::map<SymbolId, std::int64_t> scales_;
  std::set<SymbolId> scaled_;
};

}  // namespace

std::string_view name_of(Role role) {
  constexpr auto names =
      std::to_array<std::string_view>({"data", "pointer", "offset", "stride", "index", "bound",
                                       "counter", "data", "data", "given"});
  return names.at(static_cast<std::size_t>(role));
}

Linear Roles::flattened(const DataFlow& flow, Linear value) const {
  for (;;) {
    const auto term = std::ranges::find_if(
        value.terms, [&](const auto& each) { return followers.contains(each.first); });
    if (term == value.terms.end()) return value;
    const auto [follower, times] = *term;
    value = value.plus(Linear::of(follower), -times).plus(flow.ends.at(follower), times);
  }
}

Roles assign_roles(const DataFlow& flow, const std::set<SymbolId>& given) {
  return RoleAssigner(flow, given).assign();
}

}  // namespace uopscope

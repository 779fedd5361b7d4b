#include "analysis/cross_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "instr_db/catalogue.h"
#include "instr_db/port_usage.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::array checked_aspects{Aspect::latency, Aspect::throughput, Aspect::uops,
                                     Aspect::ports};

// One side's entries by form, and the units whose ports it records: uops.info has only AMD's FP
// pipes, so its silence on the others is no claim.
class CheckedSide {
 public:
  explicit CheckedSide(std::span<const SourcedEntry> entries) {
    for (const SourcedEntry& sourced : entries) {
      entries_.emplace(sourced.entry->form, sourced);
      const auto [usage, is_new] = usages_.try_emplace(sourced.entry->figures.ports);
      if (!is_new) {
        continue;
      }
      usage->second = parse_port_usage(usage->first);
      for (const PortTerm& term : usage->second.value_or(PortUsage())) {
        units_.insert(term.set.unit);
      }
    }
  }

  [[nodiscard]] const Entry* find(std::string_view form) const {
    const auto found = entries_.find(form);
    return found == entries_.end() ? nullptr : found->second.entry;
  }
  [[nodiscard]] const Table& table_of(const Entry& entry) const {
    return *entries_.at(entry.form).table;
  }
  [[nodiscard]] const std::optional<PortUsage>& usage_of(const Entry& entry) const {
    return usages_.at(entry.figures.ports);
  }
  [[nodiscard]] bool records(const std::string& unit) const { return units_.contains(unit); }

 private:
  std::unordered_map<std::string_view, SourcedEntry> entries_;
  std::unordered_map<std::string_view, std::optional<PortUsage>> usages_;
  std::set<std::string> units_;
};

// What two entries say about one aspect.
struct Claims {
  bool agree = true;
  Discrepancy discrepancy;
};

bool is_memory_port_set(const PortSet& set) {
  constexpr std::uint16_t intel_memory_ports = 0b111'1001'1100;  // 2 to 4 and 7 to 10.
  if (set.unit == "p") {
    return (set.ports & ~intel_memory_ports) == 0;
  }
  return set.unit == "LD" || set.unit == "ST" || set.unit == "AGU" || to_string(set) == "FP45";
}

PortUsage computing_part(PortUsage usage) {
  std::erase_if(usage, [](const PortTerm& term) { return is_memory_port_set(term.set); });
  return usage;
}

// Timing counts dispatch slots, which is not quite what others count.
FigureRange uop_range(double count, const Table& table, const Table& other, const Form* form) {
  constexpr double fewest_microcoded = 3;
  if (table.source.method != "clock" || form == nullptr) {
    return {count};
  }
  // AMD retires as one op, and so publishes as one, some that take two slots.
  const bool may_retire_as_one = std::ranges::any_of(form->operands, [&](const Operand& operand) {
    return operand.is_memory() && operand.read && (operand.written || form->category == "CMOV");
  });
  if (may_retire_as_one && other.source.kind == SourceKind::published) {
    return {std::min(count, 1.0), count};
  }
  // The switch to microcode wastes slots.
  return {std::min(count, fewest_microcoded), count};
}

class FormCrossCheck {
 public:
  FormCrossCheck(const CheckedSide& side_a, const Entry& a, const CheckedSide& side_b,
                 const Entry& b, const Margins& margins)
      : side_a_(side_a),
        side_b_(side_b),
        a_(a),
        b_(b),
        form_(find_form(a.form)),
        margins_(margins) {}

  // Nothing if they do not both speak of it.
  [[nodiscard]] std::optional<Claims> claims_on(Aspect aspect) const {
    std::optional<Claims> claims;
    if (aspect == Aspect::latency) {
      claims = latency();
    }
    if (aspect == Aspect::throughput) {
      claims = throughput();
    }
    if (aspect == Aspect::uops) {
      claims = uops();
    }
    if (aspect == Aspect::ports) {
      claims = ports();
    }
    if (!claims || claims->agree) {
      return claims;
    }
    Discrepancy& item = claims->discrepancy;
    item.form = a_.form;
    item.aspect = aspect;
    if (a_.about.contains("llvm_opcode")) {
      item.opcode = a_.about.at("llvm_opcode");
    }
    if (form_ != nullptr && form_->prefix == Prefix::lock && !item.opcode.empty()) {
      item.cause = "llvm-mca does not model the LOCK prefix";
      item.position.clear();
    }
    return claims;
  }

 private:
  // Forms that compute on the same ports, and have the same figure, are one entry of a model
  // whatever their width, masking and memory operands.
  [[nodiscard]] std::string family() const {
    std::vector<std::string> sets;
    for (const PortTerm& term : computing_part(side_a_.usage_of(a_).value_or(PortUsage()))) {
      sets.push_back(to_string(term.set));
    }
    if (!sets.empty()) {
      return "forms that the table puts on " + join(sets, " and ");
    }
    return form_ == nullptr ? "unknown forms"
                            : fmt::format("forms of category {}", form_->category);
  }

  [[nodiscard]] Claims figure_claims(const FigureRange& a, const FigureRange& b,
                                     const Margin& margin) const {
    Claims claims{margin.covers(a, b), {.stated = to_string(a), .expected = to_string(b)}};
    if (claims.agree) {
      return claims;
    }
    const auto [end_a, end_b] = nearest_ends(a, b);
    claims.discrepancy.cause = family();
    claims.discrepancy.position = {end_a, end_b};
    return claims;
  }

  // A wrong latency between registers makes the one from memory wrong too, so it comes first.
  [[nodiscard]] std::optional<Claims> latency() const {
    const std::vector<SharedLatency> shared = shared_latencies(a_, b_, form_);
    if (shared.empty()) {
      return std::nullopt;
    }
    const SharedLatency& worst =
        *std::ranges::max_element(shared, {}, [&](const SharedLatency& pair) {
          const auto [a, b] = nearest_ends(pair.a, pair.b);
          return std::tuple(!margins_.latency.covers(a, b), !pair.through_memory, std::abs(a - b));
        });
    Claims claims = figure_claims(worst.a, worst.b, margins_.latency);
    Discrepancy& item = claims.discrepancy;
    item.from = worst.from;
    item.to = worst.to;
    if (!claims.agree && worst.through_memory) {
      item.cause = "the path through memory, off by the same amount";
      item.position = {std::round(item.position[0] - item.position[1])};
    }
    return claims;
  }

  [[nodiscard]] std::optional<Claims> throughput() const {
    const auto a = throughput_range(a_);
    const auto b = throughput_range(b_);
    if (!a || !b) {
      return std::nullopt;
    }
    return figure_claims(*a, *b, margins_.throughput);
  }

  [[nodiscard]] std::optional<Claims> uops() const {
    for (const auto count : {&Uops::executed, &Uops::slots}) {
      const std::optional<double> a = a_.figures.uops.*count;
      const std::optional<double> b = b_.figures.uops.*count;
      if (!a || !b) {
        continue;
      }
      return figure_claims(uop_range(*a, side_a_.table_of(a_), side_b_.table_of(b_), form_),
                           uop_range(*b, side_b_.table_of(b_), side_a_.table_of(a_), form_),
                           margins_.uops);
    }
    return std::nullopt;
  }

  // `more` may count the cycles for which a uop holds its port, where `fewer` counts it once. They
  // agree if `fewer`'s occupancy or throughput shows that it is held so long.
  [[nodiscard]] bool counts_cycles_of(const PortUsage& more, const PortUsage& fewer,
                                      const Entry& entry_of_fewer) const {
    const auto no_fewer = [](const PortTerm& x, const PortTerm& y) {
      return x.set == y.set && x.uops >= y.uops;
    };
    if (!std::ranges::equal(more, fewer, no_fewer)) {
      return false;
    }
    const double held = implied_throughput(more);
    const auto cycles = throughput_range(entry_of_fewer);
    const auto occupancy = entry_of_fewer.figures.occupancy;
    return held > implied_throughput(fewer) &&
           ((cycles && margins_.throughput.covers(*cycles, {held})) ||
            (occupancy &&
             margins_.throughput.covers(implied_throughput(fewer) * *occupancy, held)));
  }

  [[nodiscard]] std::optional<Claims> ports() const {
    auto a = side_a_.usage_of(a_);
    auto b = side_b_.usage_of(b_);
    if (!a || !b) {
      return std::nullopt;
    }
    std::erase_if(*a, [&](const PortTerm& term) { return !side_b_.records(term.set.unit); });
    std::erase_if(*b, [&](const PortTerm& term) { return !side_a_.records(term.set.unit); });
    Claims claims{*a == *b || counts_cycles_of(*a, *b, b_) || counts_cycles_of(*b, *a, a_),
                  {.stated = a_.figures.ports, .expected = b_.figures.ports}};
    if (claims.agree) {
      return claims;
    }
    // What both have is no part of the cause, nor are loads and stores if the rest differs, so that
    // a form's memory twin joins its finding.
    if (computing_part(*a) != computing_part(*b)) {
      a = computing_part(*a);
      b = computing_part(*b);
    }
    const auto without = [](PortUsage usage, const PortUsage& other) {
      std::erase_if(usage,
                    [&](const PortTerm& term) { return std::ranges::count(other, term) != 0; });
      return usage.empty() ? "nothing" : to_string(usage);
    };
    claims.discrepancy.cause = fmt::format("{} in place of {}", without(*a, *b), without(*b, *a));
    return claims;
  }

  const CheckedSide& side_a_;
  const CheckedSide& side_b_;
  const Entry& a_;
  const Entry& b_;
  const Form* form_;
  const Margins& margins_;
};

std::optional<Claims> claims_between(const CheckedSide& a, const CheckedSide& b,
                                     const Discrepancy& disputed, const Margins& margins) {
  const Entry* entry_a = a.find(disputed.form);
  const Entry* entry_b = b.find(disputed.form);
  if (entry_a == nullptr || entry_b == nullptr) {
    return std::nullopt;
  }
  return FormCrossCheck(a, *entry_a, b, *entry_b, margins).claims_on(disputed.aspect);
}

}  // namespace

CrossCheck check_against(std::span<const SourcedEntry> entries,
                         std::span<const SourcedEntry> reference, const Margins& margins) {
  const CheckedSide side_a(entries);
  const CheckedSide side_b(reference);
  CrossCheck check;
  for (const SourcedEntry& sourced : entries) {
    const Entry* other = side_b.find(sourced.entry->form);
    if (other == nullptr) {
      continue;
    }
    ++check.forms;
    const FormCrossCheck form(side_a, *sourced.entry, side_b, *other, margins);
    for (const Aspect aspect : checked_aspects) {
      auto claims = form.claims_on(aspect);
      if (claims && !claims->agree) {
        check.discrepancies.push_back(std::move(claims->discrepancy));
      }
    }
  }
  return check;
}

void add_verdicts(std::vector<Discrepancy>& discrepancies, std::span<const SourcedEntry> entries,
                  std::span<const SourcedEntry> reference, std::span<const SourcedEntry> referee,
                  const Margins& margins) {
  const CheckedSide table_side(entries);
  const CheckedSide reference_side(reference);
  const CheckedSide referee_side(referee);
  for (Discrepancy& item : discrepancies) {
    const auto table = claims_between(table_side, referee_side, item, margins);
    const auto other = claims_between(reference_side, referee_side, item, margins);
    item.measured = table ? table->discrepancy.expected : "";
    if (!table || !other || (table->agree && other->agree)) {
      item.verdict = Ruling::undecided;
    } else if (table->agree || other->agree) {
      item.verdict = table->agree ? Ruling::table : Ruling::reference;
    } else {
      item.verdict = Ruling::neither;
    }
  }
}

}  // namespace uopscope

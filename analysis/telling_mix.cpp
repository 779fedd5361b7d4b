#include "analysis/telling_mix.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/figure_ranges.h"
#include "instr_db/catalogue.h"
#include "instr_db/port_usage.h"

namespace uopscope {
namespace {

// Mixing legacy SSE with wider vectors costs state transitions, and MMX excludes x87.
enum class VectorStyle : std::uint8_t { none, x87, mmx, legacy, extended };

VectorStyle vector_style_of(const Form& form) {
  VectorStyle style = VectorStyle::none;
  for (const Operand& operand : form.operands) {
    if (operand.file() == RegisterFile::x87) return VectorStyle::x87;
    if (operand.file() == RegisterFile::mmx) style = VectorStyle::mmx;
    if (operand.file() == RegisterFile::vector || operand.file() == RegisterFile::mask) {
      return form.encoding == Encoding::legacy ? VectorStyle::legacy : VectorStyle::extended;
    }
  }
  return style;
}

bool can_accompany(const Form& companion, const Form& form) {
  const VectorStyle own = vector_style_of(companion);
  const VectorStyle other = vector_style_of(form);
  return own == VectorStyle::none || own == other ||
         (own == VectorStyle::legacy && other != VectorStyle::extended);
}

// Its instances are independent with few registers, and need no helpers.
bool is_simple_companion(const Form& form) {
  const auto is_simple = [&](const Operand& operand) {
    if (operand.kind == OperandKind::immediate) return operand.bits == 8;
    return operand.is_register() && !operand.fixed.exists() && operand.bits >= 32 &&
           operand.file() == form.operands[0].file();
  };
  return form.operands.size() > 1 && std::ranges::all_of(form.operands, is_simple) &&
         form.flags_read == 0 && form.encoding != Encoding::evex &&
         vector_style_of(form) != VectorStyle::mmx && vector_style_of(form) != VectorStyle::x87;
}

bool is_limited_by_one_uop(const Entry& entry) {
  const auto usage = parse_port_usage(entry.figures.ports);
  const auto cycles = throughput_range(entry);
  return usage && uop_count(*usage) == 1 && cycles && cycles->is_exact() &&
         Margin{0.02, 0.05}.covers(cycles->low, implied_throughput(*usage));
}

}  // namespace

TellingMixFinder::TellingMixFinder(std::span<const SourcedEntry> a, std::span<const SourcedEntry> b,
                                   int dispatch_width)
    : dispatch_width_(dispatch_width) {
  std::unordered_map<std::string_view, const Entry*> others;
  for (const SourcedEntry& sourced : b) others.emplace(sourced.entry->form, sourced.entry);
  for (const auto& [entry, table] : a) {
    const Form* form = find_form(entry->form);
    const auto other = others.find(entry->form);
    if (form == nullptr || other == others.end() || !is_simple_companion(*form)) continue;
    if (entry->figures.ports == other->second->figures.ports && is_limited_by_one_uop(*entry) &&
        is_limited_by_one_uop(*other->second)) {
      companions_.push_back({form, entry->figures.ports});
    }
  }
  // One for each set of ports and style is enough; one that only writes its destination is best.
  std::ranges::stable_sort(companions_, {},
                           [](const Companion& each) { return each.form->operands[0].read; });
  std::set<std::pair<std::string, VectorStyle>> seen;
  std::erase_if(companions_, [&](const Companion& each) {
    return !seen.emplace(each.ports, vector_style_of(*each.form)).second;
  });
}

std::vector<TellingMix> TellingMixFinder::mixes_for(const Form& form, const Figures& a,
                                                    const Figures& b) const {
  constexpr int most_companions = 4;
  constexpr double telling_factor = 1.1;
  const auto factor = [](const TellingMix& mix) {
    return std::max(mix.cycles_a, mix.cycles_b) / std::min(mix.cycles_a, mix.cycles_b);
  };
  std::vector<TellingMix> mixes;
  for (const Companion& companion : companions_) {
    if (!can_accompany(*companion.form, form)) continue;
    const PortSet set = parse_port_usage(companion.ports).value_or(PortUsage(1))[0].set;
    TellingMix best{.cycles_a = 1, .cycles_b = 1};
    for (int count = 1; count <= most_companions; ++count) {
      const auto cycles_by = [&](const Figures& figures) {
        PortUsage usage = parse_port_usage(figures.ports).value_or(PortUsage());
        usage.push_back({count, set});
        return std::max({implied_throughput(usage),
                         cycles_per_instruction(figures.throughput).value_or(0),
                         (figures.uops.slots.value_or(1) + count) / dispatch_width_});
      };
      const TellingMix mix{companion.form, count, cycles_by(a), cycles_by(b)};
      if (factor(mix) > factor(best)) best = mix;
    }
    if (factor(best) >= telling_factor) mixes.push_back(best);
  }
  std::ranges::stable_sort(mixes, std::greater(), factor);
  return mixes;
}

}  // namespace uopscope

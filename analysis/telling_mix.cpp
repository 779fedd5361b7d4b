#include "analysis/telling_mix.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "analysis/figure_ranges.h"
#include "instr_db/catalogue.h"

namespace uopscope {
namespace {

// Mixing legacy SSE with wider vectors costs state transitions, and MMX excludes x87.
enum class VectorStyle : std::uint8_t { none, x87, mmx, legacy, extended };

VectorStyle vector_style_of(const Form& form) {
  VectorStyle style = VectorStyle::none;
  for (const Operand& operand : form.operands) {
    if (operand.file() == RegisterFile::x87) {
      return VectorStyle::x87;
    }
    if (operand.file() == RegisterFile::mmx) {
      style = VectorStyle::mmx;
    }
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

// Its instances are independent with few registers, and need no helpers. Stores serve for the
// pipes that no computation uses.
bool is_simple_companion(const Form& form) {
  const auto is_simple = [&](const Operand& operand) {
    if (operand.kind == OperandKind::immediate) {
      return operand.bits == 8;
    }
    return operand.is_register() && !operand.fixed.exists() && operand.bits >= 32 &&
           operand.file() == form.operands[0].file();
  };
  if (form.name == "movaps m128, xmm" || form.name == "vmovaps m128, xmm") {
    return true;
  }
  return form.operands.size() > 1 && std::ranges::all_of(form.operands, is_simple) &&
         form.flags_read == 0 && form.encoding != Encoding::evex &&
         vector_style_of(form) != VectorStyle::mmx && vector_style_of(form) != VectorStyle::x87;
}

// The ports of the one uop that both give the form. Sources name a store's other ports differently.
std::optional<PortSet> agreed_single_uop(const Form& form, const Figures& a, const Figures& b) {
  PortUsage usage = parse_port_usage(a.ports).value_or(PortUsage());
  const PortUsage other = parse_port_usage(b.ports).value_or(PortUsage());
  if (usage != other && !form.operands[0].is_memory()) {
    return std::nullopt;
  }
  std::erase_if(usage, [&](const PortTerm& term) { return std::ranges::count(other, term) == 0; });
  return uop_count(usage) == 1 ? std::optional(usage[0].set) : std::nullopt;
}

double contrast_of(const TellingMix& mix) {
  return std::max(mix.cycles_a, mix.cycles_b) / std::min(mix.cycles_a, mix.cycles_b);
}

}  // namespace

std::set<std::string_view> possible_companions(std::span<const SourcedEntry> entries) {
  constexpr int most_of_a_kind = 8;
  std::map<std::pair<std::string_view, VectorStyle>, int> counts;
  std::set<std::string_view> names;
  for (const auto& [entry, table] : entries) {
    const Form* form = find_form(entry->form);
    if (form != nullptr && is_simple_companion(*form) &&
        (form->operands[0].is_memory() || entry->figures.ports.starts_with("1*")) &&
        ++counts[{entry->figures.ports, vector_style_of(*form)}] <= most_of_a_kind) {
      names.insert(form->name);
    }
  }
  return names;
}

TellingMixFinder::TellingMixFinder(std::span<const SourcedEntry> a, std::span<const SourcedEntry> b,
                                   int dispatch_width)
    : dispatch_width_(dispatch_width) {
  constexpr Margin same_throughput{0.02, 0.05};
  std::unordered_map<std::string_view, const Entry*> others;
  for (const SourcedEntry& sourced : b) {
    others.emplace(sourced.entry->form, sourced.entry);
  }
  for (const auto& [entry, table] : a) {
    const Form* form = find_form(entry->form);
    const auto other = others.find(entry->form);
    if (form == nullptr || other == others.end() || !is_simple_companion(*form)) {
      continue;
    }
    const auto ports = agreed_single_uop(*form, entry->figures, other->second->figures);
    const auto cycles = throughput_range(*entry);
    const auto other_cycles = throughput_range(*other->second);
    if (ports && cycles && other_cycles &&
        same_throughput.covers(cycles->high, other_cycles->high) &&
        (form->operands[0].is_memory() ||
         same_throughput.covers(cycles->high, 1.0 / ports->size()))) {
      companions_.push_back({form, *ports, cycles->high});
    }
  }
  // One for each set of ports and style is enough; one that only writes its destination is best.
  std::ranges::stable_sort(companions_, {},
                           [](const Companion& each) { return each.form->operands[0].read; });
  std::set<std::pair<std::string, VectorStyle>> seen;
  std::erase_if(companions_, [&](const Companion& each) {
    return !seen.emplace(to_string(each.ports), vector_style_of(*each.form)).second;
  });
}

double TellingMixFinder::cycles_of(const Figures& figures, int instances,
                                   const Companion& companion, int companions) const {
  PortUsage usage = parse_port_usage(figures.ports).value_or(PortUsage());
  for (PortTerm& term : usage) {
    term.uops *= instances;
  }
  usage.push_back({companions, companion.ports});
  return std::max({implied_throughput(usage), companions * companion.cycles,
                   instances * cycles_per_instruction(figures.throughput).value_or(0),
                   (instances * figures.uops.slots.value_or(1) + companions) / dispatch_width_});
}

std::vector<TellingMix> TellingMixFinder::mixes_for(const Form& form, const Figures& a,
                                                    const Figures& b) const {
  constexpr auto proportions =
      std::to_array<std::pair<int, int>>({{1, 1}, {1, 2}, {2, 1}, {1, 3}, {1, 4}});
  constexpr double telling_contrast = 1.1;
  std::vector<TellingMix> mixes;
  for (const Companion& companion : companions_) {
    if (!can_accompany(*companion.form, form)) {
      continue;
    }
    TellingMix best{.cycles_a = 1, .cycles_b = 1};
    for (const auto& [instances, companions] : proportions) {
      const TellingMix mix{companion.form, instances, companions,
                           cycles_of(a, instances, companion, companions),
                           cycles_of(b, instances, companion, companions)};
      if (contrast_of(mix) > contrast_of(best)) {
        best = mix;
      }
    }
    if (contrast_of(best) >= telling_contrast) {
      mixes.push_back(best);
    }
  }
  std::ranges::stable_sort(mixes, std::greater(), contrast_of);
  return mixes;
}

}  // namespace uopscope

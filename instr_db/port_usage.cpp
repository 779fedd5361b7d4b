#include "instr_db/port_usage.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <unordered_set>

#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::string_view port_digits = "0123456789ABCDEF";
// Real forms have under ten terms. The cost of busiest_ports grows exponentially with them.
constexpr std::size_t max_port_terms = 20;
constexpr int max_uops_in_a_term = 100'000'000;  // WBINVD has over a million.

// The sets of `loads` and every union that overlaps hold together. A union of disjoint parts is
// never busier than its busiest part.
std::vector<PortMask> connected_unions(std::span<const PortLoad> loads) {
  std::vector<PortMask> unions;
  // Real forms have a handful, which are quicker to go through than to hash.
  constexpr std::size_t few = 32;
  std::unordered_set<PortMask> beyond_few;
  const auto add = [&](PortMask ports) {
    const auto first = std::span(unions).first(std::min(unions.size(), few));
    if (ports != 0 && std::ranges::find(first, ports) == first.end() &&
        (unions.size() < few || beyond_few.insert(ports).second)) {
      unions.push_back(ports);
    }
  };
  for (const PortLoad& load : loads) {
    add(load.ports);
  }
  for (std::size_t i = 0; i < unions.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const PortLoad& load : loads) {
      if ((load.ports & unions[i]) != 0 && (load.ports & ~unions[i]) != 0) {
        add(load.ports | unions[i]);
      }
    }
  }
  return unions;
}

std::optional<PortTerm> parse_port_term(std::string_view text) {
  PortTerm term;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), term.uops);
  if (error != std::errc() || rest == text.end() || *rest != '*') {
    return std::nullopt;
  }
  const auto set = parse_port_set({rest + 1, text.end()});
  if (!set || term.uops < 1 || term.uops > max_uops_in_a_term) {
    return std::nullopt;
  }
  term.set = *set;
  return term;
}

}  // namespace

// Work confined to a set of ports cannot finish faster than its total over the set's size, and by
// Hall's theorem some schedule reaches the largest of these bounds. For 1*p0+1*p01+1*p015 the
// bounds are 1/1, 2/2 and 3/3.
PortLoad busiest_ports(std::span<const PortLoad> loads) {
  constexpr double tie = 1e-9;
  PortLoad busiest;
  for (const PortMask ports : connected_unions(loads)) {
    double confined = 0;
    for (const PortLoad& load : loads) {
      if (load.ports != 0 && (load.ports & ~ports) == 0) {
        confined += load.cycles;
      }
    }
    const double cycles = confined / std::popcount(ports);
    if (cycles > busiest.cycles + tie) {
      busiest = {ports, cycles};
    } else if (cycles > tie && cycles > busiest.cycles - tie) {
      busiest.ports |= ports;
    }
  }
  return busiest;
}

int PortSet::size() const {
  return std::popcount(ports);
}

std::optional<PortSet> parse_port_set(std::string_view text) {
  auto split = static_cast<std::size_t>(std::ranges::find_if_not(text, is_letter) - text.begin());
  // Only Intel's unit has ports past 9, so "pB" is port 11 while "FP1" has no port F.
  if (text.starts_with('p') && text.find_first_not_of(port_digits, 1) == std::string_view::npos) {
    split = 1;
  }
  if (split == 0 || split == text.size()) {
    return std::nullopt;
  }
  PortSet set{std::string(text.substr(0, split))};
  for (const char digit : text.substr(split)) {
    const std::size_t port = port_digits.find(digit);
    if (port == std::string_view::npos || ((set.ports >> port) & 1U) != 0) {
      return std::nullopt;
    }
    set.ports |= static_cast<std::uint16_t>(1U << port);
  }
  return set;
}

std::optional<PortUsage> parse_port_usage(std::string_view text) {
  std::string terms(text);
  std::erase(terms, ' ');
  PortUsage usage;
  if (terms == "none") {
    return usage;
  }
  for (std::size_t start = 0; start <= terms.size();) {
    const std::size_t end = std::min(terms.find('+', start), terms.size());
    const auto term = parse_port_term(std::string_view(terms).substr(start, end - start));
    if (!term || usage.size() == max_port_terms) {
      return std::nullopt;
    }
    usage.push_back(*term);
    start = end + 1;
  }
  usage = normalised(std::move(usage));
  const auto is_too_many = [](const PortTerm& sum) { return sum.uops > max_uops_in_a_term; };
  return std::ranges::any_of(usage, is_too_many) ? std::nullopt : std::optional(std::move(usage));
}

PortUsage normalised(PortUsage usage) {
  if (usage.size() == 1 && usage[0].uops != 0) {
    return usage;
  }
  std::map<std::string, PortTerm> by_name;
  for (PortTerm& term : usage) {
    if (term.uops == 0) {
      continue;
    }
    PortTerm& sum = by_name[to_string(term.set)];
    sum = {sum.uops + term.uops, std::move(term.set)};
  }
  usage.clear();
  for (auto& [name, term] : by_name) {
    usage.push_back(std::move(term));
  }
  return usage;
}

std::string to_string(const PortSet& set) {
  std::string text = set.unit;
  for (std::size_t port = 0; port < port_digits.size(); ++port) {
    if (((set.ports >> port) & 1U) != 0) {
      text += port_digits[port];
    }
  }
  return text;
}

std::string to_string(const PortUsage& usage) {
  std::string text;
  for (const PortTerm& term : normalised(usage)) {
    text += fmt::format("{}{}*{}", text.empty() ? "" : "+", term.uops, to_string(term.set));
  }
  return text.empty() ? "none" : text;
}

int uop_count(const PortUsage& usage) {
  int count = 0;
  for (const PortTerm& term : usage) {
    count += term.uops;
  }
  return count;
}

double implied_throughput(const PortUsage& usage) {
  std::map<std::string_view, std::vector<PortLoad>> by_unit;
  for (const PortTerm& term : usage) {
    by_unit[term.set.unit].push_back({term.set.ports, static_cast<double>(term.uops)});
  }
  double cycles = 0;
  for (const auto& [unit, loads] : by_unit) {
    cycles = std::max(cycles, busiest_ports(loads).cycles);
  }
  return cycles;
}

}  // namespace uopscope

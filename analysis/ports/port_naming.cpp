#include "analysis/ports/port_naming.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <tuple>

namespace uopscope {
namespace {

// In the order of ExecutionUnit::Kind.
constexpr auto numbered_unit_names = std::to_array<std::string_view>({"ALU", "FP", "EX", "LS"});
constexpr std::uint16_t any_digit = 0xffff;

struct Naming {
  std::string unit;
  // For each port, the digits that it may have.
  std::vector<std::uint16_t> allowed;
  std::vector<bool> is_lumped;
  std::vector<bool> is_anchored;
};

Naming free_naming(const ExecutionUnit& unit) {
  PortMask used = 0;
  for (const Blocker& blocker : unit.blockers) used |= blocker.ports;
  const auto count = static_cast<std::size_t>(std::bit_width(used));
  return {std::string(numbered_unit_names.at(static_cast<std::size_t>(unit.kind))),
          std::vector<std::uint16_t>(count, any_digit), std::vector<bool>(count),
          std::vector<bool>(count)};
}

void apply_anchor(Naming& naming, const Blocker& blocker, const PortSet& set, bool is_lumped) {
  const bool lumps = is_lumped && blocker.size() < set.size();
  if (!lumps && blocker.size() != set.size()) return;
  naming.unit = set.unit;
  for (std::size_t port = 0; port < naming.allowed.size(); ++port) {
    const bool is_member = ((blocker.ports >> port) & 1U) != 0;
    naming.is_anchored[port] = naming.is_anchored[port] || is_member;
    naming.is_lumped[port] = naming.is_lumped[port] || (lumps && is_member);
    // Another class may have the rest of a lumped name.
    if (is_member || !lumps) naming.allowed[port] &= is_member ? set.ports : ~set.ports;
  }
}

// Ports with the fewest choices choose first. Empty if the anchors contradict each other.
std::vector<PortSet> choose_names(Naming naming) {
  std::vector<PortSet> names(naming.allowed.size());
  for (std::size_t round = 0; round < names.size(); ++round) {
    std::size_t port = 0;
    int fewest = std::numeric_limits<int>::max();
    for (std::size_t candidate = 0; candidate < names.size(); ++candidate) {
      const int choices = std::popcount(naming.allowed[candidate]);
      if (names[candidate].ports == 0 && choices < fewest)
        std::tie(port, fewest) = std::pair(candidate, choices);
    }
    const std::uint16_t allowed = naming.allowed[port];
    if (allowed == 0) return {};
    const auto digits =
        static_cast<std::uint16_t>(naming.is_lumped[port] ? allowed : allowed & -allowed);
    names[port] = {naming.unit, digits};
    for (std::size_t other = 0; other < names.size(); ++other) {
      if (!naming.is_lumped[other]) naming.allowed[other] &= static_cast<std::uint16_t>(~digits);
    }
  }
  return names;
}

std::vector<PortSet> names_from_anchors(const ExecutionUnit& unit,
                                        std::span<const PortAnchor> anchors) {
  Naming naming = free_naming(unit);
  for (const PortAnchor& anchor : anchors) {
    const std::optional<PortSet> set = parse_port_set(anchor.ports);
    for (const Blocker& blocker : unit.blockers) {
      if (set && std::ranges::count(blocker.classes, anchor.instruction_class) != 0) {
        apply_anchor(naming, blocker, *set, anchor.is_lumped);
      }
    }
  }
  // Intel numbers all its ports in one series, so a guessed digit could be another unit's.
  const bool shares_numbers = naming.unit == "p";
  if (shares_numbers && std::ranges::count(naming.is_anchored, false) != 0) return {};
  return choose_names(std::move(naming));
}

}  // namespace

void name_ports(PortMap& map, const PortNames& names) {
  for (ExecutionUnit& unit : map.units) {
    unit.port_names = names_from_anchors(unit, names.anchors);
    if (unit.port_names.empty()) {
      unit.port_names = choose_names(free_naming(unit));
    } else if (unit.kind == ExecutionUnit::Kind::memory) {
      map.store_address = parse_port_set(names.store_address);
    }
  }
}

}  // namespace uopscope

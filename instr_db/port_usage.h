#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Port usage in uops.info's notation, and the throughput that it implies.
namespace uopscope {

// One bit a port.
using PortMask = std::uint64_t;

// Work that may run on any port of a set.
struct PortLoad {
  PortMask ports = 0;
  double cycles = 0;
};

// The busiest ports under the best possible schedule, and the cycles for which each is busy.
// The ports are the largest set that is this busy.
[[nodiscard]] PortLoad busiest_ports(std::span<const PortLoad> loads);

// Ports of one unit: "p015" is unit "p" with bits 0, 1 and 5.
struct PortSet {
  std::string unit;
  std::uint16_t ports = 0;

  [[nodiscard]] int size() const;
  friend bool operator==(const PortSet&, const PortSet&) = default;
};

struct PortTerm {
  int uops = 0;
  PortSet set;

  friend bool operator==(const PortTerm&, const PortTerm&) = default;
};

// Empty for a form that needs no port.
using PortUsage = std::vector<PortTerm>;

// "FP01", "p23A": letters, then one hexadecimal digit a port. Nothing if the text is not that.
[[nodiscard]] std::optional<PortSet> parse_port_set(std::string_view text);

// "1*p0156+1*p23" or "none", normalised. Nothing if the text is not that, or is empty.
[[nodiscard]] std::optional<PortUsage> parse_port_usage(std::string_view text);

// One term for each set, ordered by the sets' names, so that equal usages compare equal.
[[nodiscard]] PortUsage normalised(PortUsage usage);

[[nodiscard]] std::string to_string(const PortSet& set);
[[nodiscard]] std::string to_string(const PortUsage& usage);

[[nodiscard]] int uop_count(const PortUsage& usage);

// Cycles per instruction if the ports were the only limit and each uop held its port for a cycle.
[[nodiscard]] double implied_throughput(const PortUsage& usage);

}  // namespace uopscope

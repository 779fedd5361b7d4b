#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "instr_db/form.h"
#include "instr_db/port_usage.h"
#include "instr_db/table.h"

namespace uopscope {

// A form of one uop that can keep a set of ports busy.
struct Blocker {
  const Form* form = nullptr;
  // The classes of instruction found to use exactly these ports: "vector shuffle".
  std::vector<std::string> classes;
  PortMask ports = 0;  // Within its unit.
  double cycles = 0;   // Alone.
  // Its ports take uops as fast as the front end delivers them, so that timing a mix with it
  // counts slots and not uops.
  bool is_front_end_bound = false;
  // What one instance of it costs each blocker of the unit, in uops. Real schedulers are not
  // ideal, so forms are compared with this and not with what the sets alone imply.
  std::vector<double> signature;

  [[nodiscard]] int size() const;
};

// Ports that share no uop with those of any other unit.
struct ExecutionUnit {
  enum class Kind : std::uint8_t { integer, vector, integer_and_vector, memory };

  Kind kind = Kind::integer_and_vector;
  std::vector<Blocker> blockers;
  // By the ports' bit numbers. A name covers two ports where the vendor's own counters do.
  std::vector<PortSet> port_names;

  [[nodiscard]] PortSet name_of(PortMask ports) const;
};

// A core's ports, as found by timing.
struct PortMap {
  std::vector<ExecutionUnit> units;
  // The cheapest instruction that takes a slot and no port, and how many fit in a cycle.
  const Form* filler = nullptr;
  double width = 0;
  // Intel's stores also use an address port, which never limits them and so only has a name.
  std::optional<PortSet> store_address;
};

// Each port and the classes of instruction that it runs.
[[nodiscard]] std::vector<PortRole> port_roles_of(const PortMap& map);

}  // namespace uopscope

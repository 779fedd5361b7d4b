#include "analysis/ports/port_map.h"

#include <bit>
#include <map>

namespace uopscope {

int Blocker::size() const {
  return std::popcount(ports);
}

PortSet ExecutionUnit::name_of(PortMask ports) const {
  PortSet set;
  for (std::size_t port = 0; port < port_names.size(); ++port) {
    if (((ports >> port) & 1U) == 0) continue;
    set.unit = port_names[port].unit;
    set.ports |= port_names[port].ports;
  }
  return set;
}

std::vector<PortRole> port_roles_of(const PortMap& map) {
  std::vector<PortRole> roles;
  for (const ExecutionUnit& unit : map.units) {
    std::map<std::string, std::vector<std::string>> by_name;
    for (std::size_t port = 0; port < unit.port_names.size(); ++port) {
      std::vector<std::string>& runs = by_name[to_string(unit.port_names[port])];
      for (const Blocker& blocker : unit.blockers) {
        if (((blocker.ports >> port) & 1U) != 0)
          runs.insert(runs.end(), blocker.classes.begin(), blocker.classes.end());
      }
    }
    for (auto& [name, runs] : by_name) roles.push_back({name, std::move(runs)});
  }
  return roles;
}

}  // namespace uopscope

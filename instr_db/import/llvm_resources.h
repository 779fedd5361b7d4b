#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "instr_db/port_usage.h"
#include "instr_db/table.h"

namespace uopscope {

// The processor resources of one LLVM model, as our ports.
class LlvmResources {
 public:
  // One line of llvm-mca's list: "[8] - Zn3ALU03:2  Zn3ALU0, Zn3ALU3".
  void declare(std::string_view line);

  // The core that the model was written for, as in CoreDesign::name, if its resources tell.
  [[nodiscard]] std::optional<std::string_view> core_design() const;

  // Sets the ports and the occupancy from "SKXFPDivider[5],SKXPort0,SKXPort01". The count of a set
  // of ports is the cycles for which the model holds it.
  void apply(std::string_view used, Figures& figures) const;

 private:
  struct Resource {
    int units = 1;
    // A resource that is not a group is its own only member.
    std::set<std::string> members;
  };

  [[nodiscard]] std::optional<PortSet> ports_of(const std::string& name) const;

  std::map<std::string, Resource, std::less<>> resources_;
};

}  // namespace uopscope

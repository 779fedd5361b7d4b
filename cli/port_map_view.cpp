#include "cli/port_map_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/figure_view.h"
#include "instr_db/table_json.h"
#include "support/text.h"

namespace uopscope {
namespace {

Grid unit_diagram(const ExecutionUnit& unit) {
  std::vector<std::size_t> ports(unit.port_names.size());
  for (std::size_t port = 0; port < ports.size(); ++port) ports[port] = port;
  std::ranges::stable_sort(ports, {},
                           [&](std::size_t port) { return unit.port_names[port].ports; });
  Grid grid{{{"runs"}}};
  for (const std::size_t port : ports) grid.columns.push_back({to_string(unit.port_names[port])});
  for (const Blocker& blocker : unit.blockers) {
    for (const std::string& instruction_class : blocker.classes) {
      std::vector<std::string>& row = grid.rows.emplace_back(1, instruction_class);
      for (const std::size_t port : ports)
        row.emplace_back(((blocker.ports >> port) & 1U) != 0 ? "x" : ".");
    }
  }
  return grid;
}

}  // namespace

View port_map_view(const PortMap& map, const Table& table) {
  View view{.csv = Grid{{{"port"}, {"runs"}}}, .json = to_json(table)};
  for (const PortRole& role : table.port_map)
    view.csv->rows.push_back({role.port, join(role.runs, "; ")});
  for (const ExecutionUnit& unit : map.units) view.add(unit_diagram(unit));
  view.paragraph(
      fmt::format("The front end delivers {:.0f} uops a cycle. Timing finds which classes share "
                  "which ports; their names follow the vendor's where those are known.",
                  map.width));
  add_sources(view, std::vector{&table});
  return view;
}

}  // namespace uopscope

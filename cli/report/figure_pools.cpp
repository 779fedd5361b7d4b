#include "cli/report/figure_pools.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "cli/figure_view.h"
#include "cli/json_text.h"
#include "instr_db/port_usage.h"
#include "instr_db/table_json.h"

namespace uopscope {
namespace {

// Under the most even schedule, the busiest ports run only what can run nowhere else. Taking both
// away leaves the same problem on fewer ports.
std::map<int, double> evenest_port_loads(std::vector<PortLoad> loads) {
  std::map<int, double> load_of_port;
  while (true) {
    const PortLoad busiest = busiest_ports(loads);
    if (busiest.ports == 0) return load_of_port;
    for (PortMask rest = busiest.ports; rest != 0; rest &= rest - 1) {
      load_of_port[std::countr_zero(rest)] = busiest.cycles;
    }
    for (PortLoad& load : loads) load.ports &= ~busiest.ports;
    std::erase_if(loads, [](const PortLoad& load) { return load.ports == 0; });
  }
}

PageJson port_bars_json(const std::string& ports) {
  std::map<std::string, std::vector<PortLoad>> loads_of_unit;
  for (const auto& [uops, set] : parse_port_usage(ports).value_or(PortUsage{})) {
    loads_of_unit[set.unit].push_back({set.ports, static_cast<double>(uops)});
  }
  PageJson bars = PageJson::array();
  for (const auto& [unit, loads] : loads_of_unit) {
    for (const auto& [port, uops] : evenest_port_loads(loads)) {
      const PortSet one{unit, static_cast<std::uint16_t>(1U << static_cast<unsigned>(port))};
      bars.push_back(PageJson::array({to_string(one), rounded_figure(uops)}));
    }
  }
  return {{"text", ports}, {"loads", bars}};
}

}  // namespace

int FigurePools::index_of_figures(const Entry& entry) {
  Entry nameless{.figures = entry.figures, .variants = entry.variants};
  return figures_.index_of(to_json(nameless), [&] { return record_of(std::move(nameless)); });
}

int FigurePools::index_of_about(const Entry& entry) {
  return entry.about.empty() ? not_in_pool : about_.index_of(entry.about);
}

// Takes them out of `figures`, so that its facts are the rest.
void FigurePools::add_latencies(PageJson& indexes, const std::string& variant, Figures& figures) {
  for (const Latency& latency : std::exchange(figures.latency, {})) {
    indexes.push_back(latencies_.index_of(PageJson::array(
        {variant, pair_name(latency), latency_in_words(latency), json_figure(latency.cycles)})));
  }
}

PageJson FigurePools::record_of(Entry entry) {
  const Figures& figures = entry.figures;
  const Latency* slowest = slowest_latency(figures);
  const auto make_bars = [&] { return port_bars_json(figures.ports); };
  PageJson record = PageJson::array(
      {latency_cell(figures), throughput_cell(figures),
       json_figure(slowest != nullptr ? slowest->cycles : std::nullopt),
       json_figure(cycles_per_instruction(figures.throughput)), json_figure(shown_uops(figures)),
       figures.ports.empty() ? not_in_pool : ports_.index_of(figures.ports, make_bars)});
  PageJson& latencies = record.emplace_back(PageJson::array());
  add_latencies(latencies, "", entry.figures);
  for (Variant& variant : entry.variants) add_latencies(latencies, variant.name, variant.figures);
  PageJson& facts = record.emplace_back(PageJson::array());
  for (const auto& [key, words] : figure_facts(entry).items) {
    facts.push_back(facts_.index_of(PageJson::array({key, words})));
  }
  return record;
}

void FigurePools::move_into(PageJson& data) {
  data["figures"] = figures_.take();
  data["latencies"] = latencies_.take();
  data["facts"] = facts_.take();
  data["ports"] = ports_.take();
  data["about"] = about_.take();
}

}  // namespace uopscope

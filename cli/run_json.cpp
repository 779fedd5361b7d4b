#include <nlohmann/json.hpp>

#include "cli/json_text.h"
#include "cli/run_view.h"

namespace uopscope {
namespace {

using RunJson = nlohmann::ordered_json;

RunJson limits_as_json(const std::vector<Limit>& limits, const SnippetResult& result) {
  RunJson array = RunJson::array();
  for (const Limit& limit : limits) {
    RunJson object{
        {"kind", name_of(limit.kind)}, {"cycles", json_figure(limit.cycles)}, {"what", limit.what}};
    if (limit.ports) object["ports"] = to_string(*limit.ports);
    object["instructions"] = RunJson::array();
    for (const std::size_t row : limit.rows)
      object["instructions"].push_back(result.rows[row].text);
    if (!limit.evidence.empty()) object["evidence"] = limit.evidence;
    array.push_back(std::move(object));
  }
  return array;
}

RunJson rows_as_json(const SnippetResult& result) {
  RunJson rows = RunJson::array();
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    RunJson object{{"text", result.rows[row].text}};
    if (result.rows[row].line != 0) object["line"] = result.rows[row].line;
    for (std::size_t port = 0; port < result.pressure.ports.size(); ++port) {
      const double cycles = result.pressure.cycles[row][port];
      if (cycles >= 0.005) object["ports"][result.pressure.ports[port]] = json_figure(cycles);
    }
    rows.push_back(std::move(object));
  }
  return rows;
}

RunJson report_as_json(const RunReport& report) {
  const SnippetResult& result = report.result;
  RunJson object{{"name", report.kernel},
                 {"uarch", report.uarch},
                 {"predicted", report.is_predicted},
                 {"loop", result.is_loop}};
  if (result.refusal) {
    object["cycles"] = nullptr;
    object["refused"] = result.refusal->what();
    return object;
  }
  object["cycles"] = json_figure(result.cycles);
  if (!report.is_predicted) object["spread"] = json_figure(result.spread);
  if (!result.unstable.empty()) object["unstable"] = true;
  if (result.unrolled_cycles) object["unrolled_cycles"] = json_figure(result.unrolled_cycles);
  object["instructions"] = json_figure(result.instructions);
  if (result.cycles > 0) object["ipc"] = json_figure(result.instructions / result.cycles);
  if (const auto& verdict = result.verdict) {
    object["bottleneck"] = {{"kind", verdict->kind_name()},
                            {"limits", limits_as_json(verdict->limits, result)},
                            {"unexplained_cycles", json_figure(verdict->unexplained_cycles)},
                            {"other_limits", limits_as_json(verdict->others, result)}};
  }
  for (const auto& [event, count] : result.counts) object["events"][event] = json_figure(count);
  object["unknown_forms"] = result.unknown_forms;
  object["assumptions"] = result.assumptions;
  object["notes"] = result.notes;
  object["sources"] = RunJson::array();
  for (const Table& table : report.sources) object["sources"].push_back(table_as_reference(table));
  object["code"] = rows_as_json(result);
  return object;
}

}  // namespace

std::string run_json(const std::vector<RunReport>& reports) {
  if (reports.size() == 1) return json_by_lines(report_as_json(reports.front()));
  RunJson kernels = RunJson::array();
  for (const RunReport& report : reports) kernels.push_back(report_as_json(report));
  return json_by_lines({{"kernels", std::move(kernels)}});
}

}  // namespace uopscope

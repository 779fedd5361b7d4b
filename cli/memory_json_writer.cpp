#include <nlohmann/json.hpp>

#include "cli/json_text.h"
#include "cli/memory_json.h"
#include "instr_db/table_json.h"

namespace uopscope {
namespace {

using ResultJson = nlohmann::ordered_json;

template <typename Value>
ResultJson value_or_null(const std::optional<Value>& value) {
  return value ? ResultJson(*value) : ResultJson();
}

template <typename Items, typename Write>
ResultJson json_array_of(const Items& items, Write write) {
  ResultJson array = ResultJson::array();
  for (const auto& item : items) {
    array.push_back(write(item));
  }
  return array;
}

ResultJson with_flag(ResultJson object, const char* flag, bool is_set) {
  if (is_set) {
    object[flag] = true;
  }
  return object;
}

ResultJson results_header(const std::string& uarch, const Source& source) {
  return {{"format_version", table_format_version},
          {"uarch", uarch},
          {"source", ResultJson::parse(to_json(source))}};
}

ResultJson cycle_figure_json(const CycleFigure& figure) {
  return with_flag({{"cycles", rounded_figure(figure.cycles)}}, "unstable", figure.unstable);
}

ResultJson parallelism_json(const ParallelismPoint& point) {
  const ResultJson json{{"chains", point.chains},
                        {"cycles_per_load", rounded_figure(point.cycles_per_load)}};
  return with_flag(with_flag(json, "upper_bound", point.upper_bound), "unstable", point.unstable);
}

ResultJson memory_level_json(const MemoryLevel& level, double ghz) {
  ResultJson json{{"name", level.name},
                  {"reported_bytes", nullptr},
                  {"measured_bytes", value_or_null(level.measured_bytes)},
                  {"shared_by", nullptr},
                  {"total_bytes", nullptr},
                  {"latency_cycles", nullptr}};
  if (const auto& cache = level.reported) {
    json.update({{"reported_bytes", cache->bytes},
                 {"shared_by", cache->cpus.size()},
                 {"total_bytes", cache->total_bytes},
                 {"level", cache->level},
                 {"cpus", cache->cpus},
                 {"instances", cache->instances}});
  }
  if (const auto& point = level.latency) {
    json.update(with_flag({{"latency_cycles", rounded_figure(point->cycles)},
                           {"latency_ns", rounded_figure(point->cycles / ghz)},
                           {"tlb_cycles", rounded_figure(point->tlb_cycles)},
                           {"working_set_bytes", point->bytes}},
                          "unstable", point->unstable));
  }
  json["useful_chains"] = value_or_null(level.useful_chains);
  json["parallelism"] = json_array_of(level.parallelism, parallelism_json);
  json["bandwidth"] = json_array_of(level.bandwidth, [&](const Bandwidth& rate) {
    return with_flag({{"access", rate.access},
                      {"bytes_per_cycle", rounded_figure(rate.bytes_per_cycle)},
                      {"gb_per_s", rounded_figure(rate.bytes_per_cycle * ghz)}},
                     "unstable", rate.unstable);
  });
  return json;
}

ResultJson contention_json(const Contention& contention, int messages) {
  const auto sender_json = [&](const SenderResult& sender) -> ResultJson {
    return {{"cpu", sender.cpu},
            {"cycles", rounded_figure(sender.cycles.value)},
            {"cycles_spread", rounded_figure(sender.cycles.spread)},
            {"cycles_per_message", rounded_figure(sender.cycles.value / messages)},
            {"alone_cycles", rounded_figure(sender.alone_cycles)},
            {"delay_cycles", rounded_figure(sender.delay_cycles())}};
  };
  return {{"lines", contention.shared_line ? "shared" : "separate"},
          {"receiver", value_or_null(contention.receiver)},
          {"senders", json_array_of(contention.senders, sender_json)},
          {"messages_per_us", rounded_figure(contention.messages_per_us.value)},
          {"messages_per_us_spread", rounded_figure(contention.messages_per_us.spread)},
          {"fairness", rounded_figure(contention.fairness.value)},
          {"fairness_spread", rounded_figure(contention.fairness.spread)}};
}

}  // namespace

std::string to_json(const MemoryResults& results) {
  ResultJson json = results_header(results.uarch, results.source);
  json["cpu"] = results.cpu;
  json["core_ghz"] = rounded_figure(results.core_ghz);
  json["huge_page_share"] = rounded_figure(results.huge_page_share);
  json["vector_bytes"] = results.vector_bytes;
  json["levels"] = json_array_of(results.levels, [&](const MemoryLevel& level) {
    return memory_level_json(level, results.core_ghz);
  });
  json["curve"] = json_array_of(results.curve, [&](const CurvePoint& point) {
    return with_flag({{"bytes", point.bytes},
                      {"cycles", rounded_figure(point.cycles)},
                      {"ns", rounded_figure(point.cycles / results.core_ghz)},
                      {"tlb_cycles", rounded_figure(point.tlb_cycles)}},
                     "unstable", point.unstable);
  });
  json["forwarding"] = json_array_of(results.forwarding, [](const Forwarding& forwarding) {
    ResultJson item{{"name", forwarding.name}, {"detail", forwarding.detail}};
    item.update(cycle_figure_json(forwarding.latency));
    return item;
  });
  json["crossing"] = json_array_of(results.crossing, [](const Crossing& crossing) -> ResultJson {
    return {{"boundary", crossing.boundary},
            {"load_latency", cycle_figure_json(crossing.load_latency)},
            {"load_throughput", cycle_figure_json(crossing.load_throughput)},
            {"store_throughput", cycle_figure_json(crossing.store_throughput)}};
  });
  return json_by_lines(json);
}

std::string to_json(const CoresResults& results) {
  ResultJson json = results_header(results.uarch, results.source);
  json["cpus"] = results.cpus;
  json["latency_ns"] = json_array_of(
      results.latency_ns, [](const auto& row) { return json_array_of(row, json_figure); });
  json["groups"] = json_array_of(results.groups, [](const PairGroup& group) -> ResultJson {
    return {{"relation", group.relation},
            {"pairs", group.pairs},
            {"measured_pairs", group.measured_pairs},
            {"typical_ns", rounded_figure(group.typical_ns)},
            {"min_ns", rounded_figure(group.min_ns)},
            {"max_ns", rounded_figure(group.max_ns)}};
  });
  json["messages"] = results.messages;
  json["repeats"] = results.repeats;
  json["contention"] = json_array_of(results.contention, [&](const Contention& contention) {
    return contention_json(contention, results.messages);
  });
  json["not_run"] = results.not_run;
  return json_by_lines(json);
}

}  // namespace uopscope

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "instr_db/table_json.h"

namespace uopscope {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::string on_one_line(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

void put_figure(OrderedJson& object, const std::string& key, std::optional<double> figure) {
  constexpr double largest_exact_integer = 1e15;
  if (!figure || !std::isfinite(*figure)) return;
  const double rounded = rounded_figure(*figure);
  if (rounded == std::trunc(rounded) && std::abs(rounded) < largest_exact_integer) {
    object[key] = static_cast<std::int64_t>(rounded);
  } else {
    object[key] = rounded;
  }
}

void put_text(OrderedJson& object, const std::string& key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void put_flag(OrderedJson& object, const char* key, bool flag) {
  if (flag) object[key] = true;
}

void put_part(OrderedJson& object, const char* key, OrderedJson part) {
  if (!part.empty()) object[key] = std::move(part);
}

void put_instability(OrderedJson& object, const std::string& reason) {
  put_flag(object, "unstable", !reason.empty());
  put_text(object, "reason", reason);
}

OrderedJson latency_as_json(const Latency& latency) {
  OrderedJson json;
  const bool is_pair = !latency.from.empty();
  json["from"] = is_pair ? OrderedJson(latency.from) : OrderedJson();
  json["to"] = is_pair ? OrderedJson(latency.to) : OrderedJson();
  put_figure(json, "cycles", latency.cycles);
  if (is_pair || latency.upper_bound) json["upper_bound"] = latency.upper_bound;
  put_figure(json, "spread", latency.spread);
  put_flag(json, "independent", latency.independent);
  put_flag(json, "eliminated", latency.eliminated);
  if (!latency.note.empty()) json["note"] = latency.note;
  put_instability(json, latency.unstable);
  return json;
}

OrderedJson throughput_as_json(const Throughput& throughput) {
  OrderedJson json;
  put_figure(json, "loop", throughput.loop);
  put_figure(json, "unrolled", throughput.unrolled);
  put_figure(json, "from_ports", throughput.from_ports);
  put_figure(json, "loop_spread", throughput.loop_spread);
  put_figure(json, "unrolled_spread", throughput.unrolled_spread);
  put_flag(json, "upper_bound", throughput.upper_bound);
  put_instability(json, throughput.unstable);
  return json;
}

OrderedJson uops_as_json(const Uops& uops) {
  OrderedJson json;
  put_figure(json, "slots", uops.slots);
  put_figure(json, "executed", uops.executed);
  put_figure(json, "mite", uops.mite);
  put_figure(json, "ms", uops.ms);
  return json;
}

void put_figures(OrderedJson& json, const Figures& figures) {
  OrderedJson latencies;
  for (const Latency& latency : figures.latency) latencies.push_back(latency_as_json(latency));
  put_part(json, "latency", std::move(latencies));
  put_part(json, "throughput", throughput_as_json(figures.throughput));
  put_part(json, "uops", uops_as_json(figures.uops));
  put_text(json, "ports", figures.ports);
  put_text(json, "ports_note", figures.ports_note);
  put_figure(json, "occupancy", figures.occupancy);
  OrderedJson bottleneck;
  put_text(bottleneck, "kind", figures.bottleneck.kind);
  put_text(bottleneck, "detail", figures.bottleneck.detail);
  put_part(json, "bottleneck", std::move(bottleneck));
  OrderedJson events;
  for (const auto& [name, count] : figures.events) put_figure(events, name, count);
  put_part(json, "events", std::move(events));
}

// Appends `, "key": [...]` with one element a line.
template <typename Item, typename Print>
void append_json_lines(std::string& text, std::string_view key, const std::vector<Item>& items,
                       Print print) {
  text += fmt::format(",\n\"{}\":[", key);
  for (const Item& item : items) {
    text += &item == items.data() ? "\n" : ",\n";
    text += print(item);
  }
  text += items.empty() ? "]" : "\n]";
}

}  // namespace

std::string_view name_of(SourceKind kind) {
  switch (kind) {
    case SourceKind::measured:
      return "measured";
    case SourceKind::published:
      return "published";
    case SourceKind::model:
      break;
  }
  return "model";
}

double rounded_figure(double figure) {
  const double scale = std::abs(figure) < 1 ? 1000 : 100;
  return std::round(figure * scale) / scale;
}

std::string to_json(const Entry& entry) {
  OrderedJson json;
  json["form"] = entry.form;
  put_figures(json, entry.figures);
  for (const Variant& variant : entry.variants) {
    OrderedJson& item = json["variants"].emplace_back();
    item["name"] = variant.name;
    put_figures(item, variant.figures);
  }
  for (const auto& [key, text] : entry.about) json["about"][key] = text;
  return on_one_line(json);
}

std::string to_json(const Source& source) {
  OrderedJson json;
  json["kind"] = name_of(source.kind);
  put_text(json, "name", source.name);
  put_text(json, "method", source.method);
  for (const auto& [key, text] : source.details) json.emplace(key, text);
  return on_one_line(json);
}

std::string to_json(const Table& table) {
  std::string text =
      fmt::format("{{\"format_version\":{},\"uarch\":{},\n\"source\":{}", table_format_version,
                  on_one_line(table.uarch), to_json(table.source));
  if (!table.port_map.empty()) {
    append_json_lines(text, "port_map", table.port_map, [](const PortRole& role) {
      return on_one_line({{"port", role.port}, {"runs", role.runs}});
    });
  }
  append_json_lines(text, "forms", table.forms, [](const Entry& entry) { return to_json(entry); });
  append_json_lines(text, "skipped", table.skipped, [](const SkippedForm& skipped) {
    return on_one_line({{"form", skipped.form}, {"reason", skipped.reason}});
  });
  if (!table.pending.empty()) append_json_lines(text, "pending", table.pending, on_one_line);
  return text + "}\n";
}

}  // namespace uopscope

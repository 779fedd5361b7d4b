#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "instr_db/table_json.h"

// An import writes hundreds of thousands of forms, so they go straight to text: a document tree
// for each would take several times as long.
namespace uopscope {
namespace {

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

// Appends an object's members. Whatever is unknown or empty is left out.
class JsonObjectText {
 public:
  template <typename Fill>
  static void append(std::string& out, Fill fill) {
    out += '{';
    JsonObjectText object(out);
    fill(object);
    out += '}';
  }

  // The value is the caller's to append.
  std::string& key(std::string_view name) {
    if (out_.back() != '{') {
      out_ += ',';
    }
    append_json_string(out_, name);
    return out_ += ':';
  }

  void figure(std::string_view name, std::optional<double> value) {
    if (!value || !std::isfinite(rounded_figure(*value))) {
      return;
    }
    key(name) += fmt::to_string(rounded_figure(*value));
  }

  void text(std::string_view name, std::string_view value) {
    if (!value.empty()) {
      append_json_string(key(name), value);
    }
  }

  void flag(std::string_view name, bool value) {
    if (value) {
      key(name) += "true";
    }
  }

  void instability(const std::string& reason) {
    flag("unstable", !reason.empty());
    text("reason", reason);
  }

  template <typename Fill>
  void object(std::string_view name, Fill fill) {
    const std::size_t start = out_.size();
    append(key(name), fill);
    if (out_.ends_with("{}")) {
      out_.resize(start);
    }
  }

  template <typename Item, typename Fill>
  void objects(std::string_view name, const std::vector<Item>& items, Fill fill) {
    if (items.empty()) {
      return;
    }
    key(name);
    for (const Item& item : items) {
      out_ += &item == items.data() ? '[' : ',';
      append(out_, [&](JsonObjectText& json) { fill(json, item); });
    }
    out_ += ']';
  }

 private:
  explicit JsonObjectText(std::string& out) : out_(out) {}

  std::string& out_;
};

void write_json_latency(JsonObjectText& json, const Latency& latency) {
  const bool is_pair = !latency.from.empty();
  if (is_pair) {
    json.text("from", latency.from);
    json.text("to", latency.to);
  } else {
    json.key("from") += "null";
    json.key("to") += "null";
  }
  json.figure("cycles", latency.cycles);
  if (is_pair && !latency.upper_bound) {
    json.key("upper_bound") += "false";
  }
  json.flag("upper_bound", latency.upper_bound);
  json.figure("spread", latency.spread);
  json.flag("independent", latency.independent);
  json.flag("eliminated", latency.eliminated);
  json.text("note", latency.note);
  json.instability(latency.unstable);
}

void write_json_figures(JsonObjectText& json, const Figures& figures) {
  json.objects("latency", figures.latency, write_json_latency);
  json.object("throughput", [&](JsonObjectText& part) {
    part.figure("loop", figures.throughput.loop);
    part.figure("unrolled", figures.throughput.unrolled);
    part.figure("from_ports", figures.throughput.from_ports);
    part.figure("loop_spread", figures.throughput.loop_spread);
    part.figure("unrolled_spread", figures.throughput.unrolled_spread);
    part.flag("upper_bound", figures.throughput.upper_bound);
    part.instability(figures.throughput.unstable);
  });
  json.object("uops", [&](JsonObjectText& part) {
    part.figure("slots", figures.uops.slots);
    part.figure("executed", figures.uops.executed);
    part.figure("mite", figures.uops.mite);
    part.figure("ms", figures.uops.ms);
  });
  json.text("ports", figures.ports);
  json.text("ports_note", figures.ports_note);
  json.figure("occupancy", figures.occupancy);
  json.object("bottleneck", [&](JsonObjectText& part) {
    part.text("kind", figures.bottleneck.kind);
    part.text("detail", figures.bottleneck.detail);
  });
  json.object("events", [&](JsonObjectText& part) {
    for (const auto& [name, count] : figures.events) {
      part.figure(name, count);
    }
  });
}

void append_json_entry(std::string& out, const Entry& entry) {
  JsonObjectText::append(out, [&](JsonObjectText& json) {
    append_json_string(json.key("form"), entry.form);
    write_json_figures(json, entry.figures);
    json.objects("variants", entry.variants, [](JsonObjectText& item, const Variant& variant) {
      append_json_string(item.key("name"), variant.name);
      write_json_figures(item, variant.figures);
    });
    json.object("about", [&](JsonObjectText& part) {
      for (const auto& [key, text] : entry.about) {
        part.text(key, text);
      }
    });
  });
}

void append_json_port_role(std::string& out, const PortRole& role) {
  JsonObjectText::append(out, [&](JsonObjectText& json) {
    append_json_string(json.key("port"), role.port);
    json.key("runs") += '[';
    for (const std::string& name : role.runs) {
      append_json_string(out.back() == '[' ? out : out += ',', name);
    }
    out += ']';
  });
}

void append_json_skipped(std::string& out, const SkippedForm& skipped) {
  JsonObjectText::append(out, [&](JsonObjectText& json) {
    append_json_string(json.key("form"), skipped.form);
    append_json_string(json.key("reason"), skipped.reason);
  });
}

// Appends `,"key":[...]` with one element a line.
template <typename Item, typename Append>
void append_json_lines(std::string& out, std::string_view key, const std::vector<Item>& items,
                       Append append) {
  out += fmt::format(",\n\"{}\":[", key);
  for (const Item& item : items) {
    append(out += &item == items.data() ? "\n" : ",\n", item);
  }
  out += items.empty() ? "]" : "\n]";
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
  return std::round(figure * scale) / scale + 0.0;  // The sum turns -0 into 0.
}

std::string to_json(const Entry& entry) {
  std::string out;
  append_json_entry(out, entry);
  return out;
}

std::string to_json(const Source& source) {
  std::string out;
  JsonObjectText::append(out, [&](JsonObjectText& json) {
    json.text("kind", name_of(source.kind));
    json.text("name", source.name);
    json.text("method", source.method);
    for (const auto& [key, text] : source.details) {
      json.text(key, text);
    }
  });
  return out;
}

std::string to_json(const Table& table) {
  std::string out = fmt::format(R"({{"format_version":{},"uarch":)", table_format_version);
  append_json_string(out, table.uarch);
  out += ",\n\"source\":" + to_json(table.source);
  if (!table.port_map.empty()) {
    append_json_lines(out, "port_map", table.port_map, append_json_port_role);
  }
  append_json_lines(out, "forms", table.forms, append_json_entry);
  append_json_lines(out, "skipped", table.skipped, append_json_skipped);
  if (!table.pending.empty()) {
    append_json_lines(out, "pending", table.pending, append_json_string);
  }
  out += "}\n";
  return out;
}

}  // namespace uopscope

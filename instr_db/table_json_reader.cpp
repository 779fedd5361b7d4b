#include <fmt/format.h>
#include <simdjson.h>

#include "instr_db/reader_limits.h"
#include "instr_db/table_json.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// A value of the document and the key that led to it. Null reads as absent, and a value of the
// wrong type throws.
class JsonField {
 public:
  JsonField(std::string_view key, simdjson::dom::element value) : key_(key), value_(value) {}

  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] bool is_text() const { return value_.is_string(); }
  [[nodiscard]] double number() const { return as<double>("a number"); }
  [[nodiscard]] bool flag() const { return as<bool>("true or false"); }
  [[nodiscard]] std::string_view text() const { return as<std::string_view>("a string"); }

  [[nodiscard]] JsonField required(std::string_view key) const {
    simdjson::dom::element member;
    if (as<simdjson::dom::object>("an object")[key].get(member) != simdjson::SUCCESS) {
      throw Error(ExitStatus::bad_input, fmt::format(R"("{}" is missing from {})", key, key_));
    }
    return {key, member};
  }

  template <typename Visit>
  void for_each_member(Visit visit) const {
    for (const auto [key, value] : as<simdjson::dom::object>("an object")) {
      if (!value.is_null()) {
        visit(JsonField(key, value));
      }
    }
  }

  template <typename Visit>
  void for_each_item(Visit visit) const {
    for (const auto value : as<simdjson::dom::array>("an array")) {
      visit(JsonField(key_, value));
    }
  }

 private:
  template <typename Type>
  [[nodiscard]] Type as(std::string_view expected) const {
    Type result{};
    if (value_.get(result) != simdjson::SUCCESS) {
      throw Error(ExitStatus::bad_input, fmt::format("expected {} for {}", expected, key_));
    }
    return result;
  }

  std::string_view key_;
  simdjson::dom::element value_;
};

// Gathers "unstable" and "reason", which may come in either order.
struct InstabilityFields {
  bool unstable = false;
  std::string_view reason = "did not settle";

  void read(const JsonField& field) {
    if (field.key() == "unstable") {
      unstable = field.flag();
    }
    if (field.key() == "reason" && !field.text().empty()) {
      reason = field.text();
    }
  }
  [[nodiscard]] std::string_view result() const { return unstable ? reason : ""; }
};

Latency read_json_latency(const JsonField& object) {
  Latency latency;
  InstabilityFields instability;
  object.for_each_member([&](const JsonField& field) {
    const std::string_view key = field.key();
    if (key == "from") {
      latency.from = field.text();
    }
    if (key == "to") {
      latency.to = field.text();
    }
    if (key == "cycles") {
      latency.cycles = field.number();
    }
    if (key == "spread") {
      latency.spread = field.number();
    }
    if (key == "upper_bound") {
      latency.upper_bound = field.flag();
    }
    if (key == "independent") {
      latency.independent = field.flag();
    }
    if (key == "eliminated") {
      latency.eliminated = field.flag();
    }
    if (key == "note") {
      latency.note = field.text();
    }
    instability.read(field);
  });
  latency.unstable = instability.result();
  return latency;
}

Throughput read_json_throughput(const JsonField& object) {
  Throughput throughput;
  InstabilityFields instability;
  object.for_each_member([&](const JsonField& field) {
    const std::string_view key = field.key();
    if (key == "loop") {
      throughput.loop = field.number();
    }
    if (key == "unrolled") {
      throughput.unrolled = field.number();
    }
    if (key == "from_ports") {
      throughput.from_ports = field.number();
    }
    if (key == "loop_spread") {
      throughput.loop_spread = field.number();
    }
    if (key == "unrolled_spread") {
      throughput.unrolled_spread = field.number();
    }
    if (key == "upper_bound") {
      throughput.upper_bound = field.flag();
    }
    instability.read(field);
  });
  throughput.unstable = instability.result();
  return throughput;
}

Uops read_json_uops(const JsonField& object) {
  Uops uops;
  object.for_each_member([&](const JsonField& field) {
    if (field.key() == "slots") {
      uops.slots = field.number();
    }
    if (field.key() == "executed") {
      uops.executed = field.number();
    }
    if (field.key() == "mite") {
      uops.mite = field.number();
    }
    if (field.key() == "ms") {
      uops.ms = field.number();
    }
  });
  return uops;
}

Bottleneck read_json_bottleneck(const JsonField& object) {
  Bottleneck bottleneck;
  object.for_each_member([&](const JsonField& field) {
    if (field.key() == "kind") {
      bottleneck.kind = field.text();
    }
    if (field.key() == "detail") {
      bottleneck.detail = field.text();
    }
  });
  return bottleneck;
}

void read_json_figure(const JsonField& field, Figures& figures) {
  const std::string_view key = field.key();
  if (key == "latency") {
    field.for_each_item(
        [&](const JsonField& item) { figures.latency.push_back(read_json_latency(item)); });
  }
  if (key == "throughput") {
    figures.throughput = read_json_throughput(field);
  }
  if (key == "uops") {
    figures.uops = read_json_uops(field);
  }
  if (key == "ports") {
    figures.ports = field.text();
  }
  if (key == "ports_note") {
    figures.ports_note = field.text();
  }
  if (key == "occupancy") {
    figures.occupancy = field.number();
  }
  if (key == "bottleneck") {
    figures.bottleneck = read_json_bottleneck(field);
  }
  if (key == "events") {
    field.for_each_member(
        [&](const JsonField& event) { figures.events.emplace(event.key(), event.number()); });
  }
}

Variant read_json_variant(const JsonField& object) {
  Variant variant{std::string(object.required("name").text())};
  object.for_each_member([&](const JsonField& field) { read_json_figure(field, variant.figures); });
  return variant;
}

Entry read_json_entry(const JsonField& object, std::string_view form) try {
  Entry entry{std::string(form)};
  object.for_each_member([&](const JsonField& field) {
    if (field.key() == "variants") {
      field.for_each_item(
          [&](const JsonField& item) { entry.variants.push_back(read_json_variant(item)); });
    } else if (field.key() == "about") {
      field.for_each_member(
          [&](const JsonField& item) { entry.about.emplace(item.key(), item.text()); });
    } else {
      read_json_figure(field, entry.figures);
    }
  });
  enforce_entry_limits(entry);
  return entry;
} catch (const Error& error) {
  throw Error(error.status(), fmt::format("in form {}, {}", in_quotes(form), error.what()));
}

SourceKind read_json_source_kind(std::string_view name) {
  for (const SourceKind kind : {SourceKind::measured, SourceKind::published, SourceKind::model}) {
    if (to_lower(trim(name)) == name_of(kind)) {
      return kind;
    }
  }
  throw Error(
      ExitStatus::bad_input,
      fmt::format("the source's kind is {}, not measured, published or model", in_quotes(name)));
}

Source read_json_source(const JsonField& object) {
  Source source{read_json_source_kind(object.required("kind").text())};
  object.for_each_member([&](const JsonField& field) {
    if (field.key() == "name") {
      source.name = field.text();
    } else if (field.key() == "method") {
      source.method = field.text();
    } else if (field.key() != "kind" && field.is_text()) {
      source.details.emplace(field.key(), field.text());
    }
  });
  return source;
}

PortRole read_json_port_role(const JsonField& object) {
  PortRole role{std::string(object.required("port").text())};
  object.required("runs").for_each_item(
      [&](const JsonField& item) { role.runs.emplace_back(item.text()); });
  return role;
}

void check_format_version(const JsonField& root) {
  const double version = root.required("format_version").number();
  if (version > table_format_version) {
    throw Error(ExitStatus::bad_input,
                fmt::format("it has format version {}, and this uopscope reads up to version {}; "
                            "upgrade uopscope",
                            version, table_format_version));
  }
  if (version < 1) {
    throw Error(ExitStatus::bad_input, fmt::format("there is no format version {}", version));
  }
}

Table read_json_table(const JsonField& root, const FormFilter& wanted) {
  check_format_version(root);
  Table table{std::string(root.required("uarch").text()),
              read_json_source(root.required("source"))};
  const auto is_wanted = [&](std::string_view form) { return !wanted || wanted(form); };
  root.required("forms").for_each_item([&](const JsonField& item) {
    const std::string_view form = item.required("form").text();
    if (is_wanted(form)) {
      table.forms.push_back(read_json_entry(item, form));
    }
  });
  root.for_each_member([&](const JsonField& field) {
    if (field.key() == "port_map") {
      field.for_each_item(
          [&](const JsonField& item) { table.port_map.push_back(read_json_port_role(item)); });
    } else if (field.key() == "skipped") {
      field.for_each_item([&](const JsonField& item) {
        const std::string_view form = item.required("form").text();
        if (!is_wanted(form)) {
          return;
        }
        table.skipped.push_back({std::string(form), std::string(item.required("reason").text())});
      });
    } else if (field.key() == "pending") {
      field.for_each_item([&](const JsonField& item) {
        if (is_wanted(item.text())) {
          table.pending.emplace_back(item.text());
        }
      });
    }
  });
  return table;
}

std::string why_not_json(std::string_view text, simdjson::error_code error) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return "it is empty";
  }
  if (text[first] != '{') {
    return "it is not JSON; `uopscope import` converts other formats";
  }
  return fmt::format("its JSON is truncated or damaged ({})", simdjson::error_message(error));
}

// Leaves out the lines that hold one whole form that is not wanted, as this program writes them.
// That is several times faster than parsing them, and a file in another layout loses no line.
std::string without_unwanted_lines(std::string_view json, const FormFilter& wanted) {
  constexpr std::string_view start = R"({"form":")";
  std::string kept;
  for (std::string_view rest = json; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    if (line.starts_with(start) && line.ends_with("},\n") && rest.starts_with(start)) {
      const std::string_view name =
          line.substr(start.size(), line.find('"', start.size()) - start.size());
      const bool is_plain =
          !contains(name, "\\") && !contains(line.substr(start.size()), R"("form")");
      if (is_plain && !wanted(name)) continue;
    }
    kept += line;
  }
  return kept;
}

}  // namespace

Table table_from_json(std::string_view json, std::string_view origin,
                      const FormFilter& wanted) try {
  const std::string shortened = wanted ? without_unwanted_lines(json, wanted) : "";
  if (wanted) json = shortened;
  // Its buffers are reused from one table to the next.
  static thread_local simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (const auto error = parser.parse(json.data(), json.size()).get(root)) {
    if (error == simdjson::DEPTH_ERROR) {
      InputLimit{parser.max_depth(), "levels of nesting"}.refuse();
    }
    throw Error(ExitStatus::bad_input, why_not_json(json, error));
  }
  return read_json_table(JsonField("the document", root), wanted);
} catch (const Error& error) {
  throw Error(error.status(), fmt::format("cannot read {} as a table: {}", origin, error.what()));
}

}  // namespace uopscope

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/memory_json.h"
#include "instr_db/table_json.h"
#include "support/error.h"

namespace uopscope {
namespace {

using StoredJson = nlohmann::json;

bool is_known(const StoredJson& object, const char* key) {
  return object.contains(key) && !object.at(key).is_null();
}

// The library would convert a number that does not fit, which is undefined.
template <typename Number>
Number number_from(const StoredJson& json, const char* what, double least = 0) {
  const auto value = json.get<double>();
  if (value < least || value >= static_cast<double>(std::numeric_limits<Number>::max())) {
    throw std::invalid_argument(fmt::format("{} cannot be {}", what, value));
  }
  return static_cast<Number>(value);
}

template <typename Number = int>
Number count_member(const StoredJson& object, const char* key) {
  return number_from<Number>(object.at(key), key);
}

template <typename Number = int>
std::optional<Number> count_if_known(const StoredJson& object, const char* key) {
  return is_known(object, key) ? std::optional(count_member<Number>(object, key)) : std::nullopt;
}

template <typename Read>
auto items_read_from(const StoredJson& array, Read read) {
  std::vector<decltype(read(array))> items;
  for (const StoredJson& item : array.get_ref<const StoredJson::array_t&>()) {
    items.push_back(read(item));
  }
  return items;
}

// For a figure that views divide by or take the logarithm of.
template <typename Number>
Number positive_member(const StoredJson& object, const char* key) {
  return number_from<Number>(object.at(key), key, std::is_integral_v<Number> ? 1 : 0.001);
}

std::vector<int> read_cpu_list(const StoredJson& object) {
  return items_read_from(object.at("cpus"),
                         [](const StoredJson& cpu) { return number_from<int>(cpu, "a CPU"); });
}

CycleFigure read_cycle_figure(const StoredJson& json) {
  return {json.at("cycles"), json.value("unstable", false)};
}

CurvePoint read_curve_point(const StoredJson& json, const char* bytes, const char* cycles) {
  return {positive_member<std::uint64_t>(json, bytes), positive_member<double>(json, cycles),
          json.at("tlb_cycles"), json.value("unstable", false)};
}

MemoryLevel read_memory_level(const StoredJson& json) {
  MemoryLevel level{.name = json.at("name"),
                    .measured_bytes = count_if_known<std::uint64_t>(json, "measured_bytes"),
                    .useful_chains = count_if_known(json, "useful_chains")};
  if (const auto bytes = count_if_known<std::uint64_t>(json, "reported_bytes")) {
    level.reported = {count_member(json, "level"), *bytes, read_cpu_list(json),
                      count_member(json, "instances"),
                      count_member<std::uint64_t>(json, "total_bytes")};
  }
  if (is_known(json, "latency_cycles")) {
    level.latency = read_curve_point(json, "working_set_bytes", "latency_cycles");
  }
  level.parallelism = items_read_from(json.at("parallelism"), [](const StoredJson& item) {
    return ParallelismPoint{positive_member<int>(item, "chains"), item.at("cycles_per_load"),
                            item.value("upper_bound", false), item.value("unstable", false)};
  });
  level.bandwidth = items_read_from(json.at("bandwidth"), [](const StoredJson& item) {
    return Bandwidth{item.at("access"), item.at("bytes_per_cycle"), item.value("unstable", false)};
  });
  return level;
}

void read_memory_body(const StoredJson& json, MemoryResults& results) {
  results.levels = items_read_from(json.at("levels"), read_memory_level);
  results.cpu = count_member(json, "cpu");
  results.core_ghz = positive_member<double>(json, "core_ghz");
  results.huge_page_share = json.at("huge_page_share");
  results.vector_bytes = count_member(json, "vector_bytes");
  results.curve = items_read_from(json.at("curve"), [](const StoredJson& item) {
    return read_curve_point(item, "bytes", "cycles");
  });
  std::ranges::sort(results.curve, {}, &CurvePoint::bytes);
  results.forwarding = items_read_from(json.at("forwarding"), [](const StoredJson& item) {
    return Forwarding{item.at("name"), item.at("detail"), read_cycle_figure(item)};
  });
  results.crossing = items_read_from(json.at("crossing"), [](const StoredJson& item) {
    return Crossing{item.at("boundary"), read_cycle_figure(item.at("load_latency")),
                    read_cycle_figure(item.at("load_throughput")),
                    read_cycle_figure(item.at("store_throughput"))};
  });
}

Repeated read_repeated(const StoredJson& json, const std::string& key) {
  return {json.at(key), json.at(key + "_spread")};
}

Contention read_contention(const StoredJson& json) {
  const auto read_sender = [](const StoredJson& item) {
    return SenderResult{count_member(item, "cpu"), read_repeated(item, "cycles"),
                        item.at("alone_cycles")};
  };
  return {json.at("lines") == "shared", count_if_known(json, "receiver"),
          items_read_from(json.at("senders"), read_sender), read_repeated(json, "messages_per_us"),
          read_repeated(json, "fairness")};
}

void read_cores_body(const StoredJson& json, CoresResults& results) {
  results.latency_ns = items_read_from(json.at("latency_ns"), [](const StoredJson& row) {
    return items_read_from(row, [](const StoredJson& cell) {
      return cell.is_null() ? std::nullopt : std::optional(cell.get<double>());
    });
  });
  results.cpus = read_cpu_list(json);
  const auto fits = [&](const auto& list) { return list.size() == results.cpus.size(); };
  if (!fits(results.latency_ns) || !std::ranges::all_of(results.latency_ns, fits)) {
    throw std::invalid_argument("latency_ns needs one row and one column for each CPU");
  }
  results.groups = items_read_from(json.at("groups"), [](const StoredJson& item) {
    return PairGroup{
        item.at("relation"),   count_member(item, "pairs"), count_member(item, "measured_pairs"),
        item.at("typical_ns"), item.at("min_ns"),           item.at("max_ns")};
  });
  results.messages = positive_member<int>(json, "messages");
  results.repeats = count_member(json, "repeats");
  results.contention = items_read_from(json.at("contention"), read_contention);
  json.at("not_run").get_to(results.not_run);
}

// Copying and printing JSON recurse, so its depth is bounded. This pass keeps nothing: with a
// callback, the library goes through an array again for each object that it adds.
void enforce_depth_limit(std::string_view text) {
  std::ignore = StoredJson::parse(text, [](int depth, StoredJson::parse_event_t, StoredJson&) {
    if (constexpr int deepest = 32; depth > deepest) {
      throw std::invalid_argument(
          fmt::format("it is nested too deeply: the limit is {} levels", deepest));
    }
    return false;
  });
}

template <typename Results>
Results read_results(std::string_view text, std::string_view origin, std::string_view command,
                     void (*read_body)(const StoredJson&, Results&)) {
  const auto refusal = [&](std::string_view cause) {
    return Error(
        ExitStatus::bad_input,
        fmt::format("cannot read {} as results of `uopscope {}`: {}", origin, command, cause));
  };
  try {
    enforce_depth_limit(text);
    const StoredJson json = StoredJson::parse(text);
    // The header is a table's.
    const StoredJson header{{"format_version", json.at("format_version")},
                            {"uarch", json.at("uarch")},
                            {"source", json.at("source")},
                            {"forms", StoredJson::array()}};
    const Table table = table_from_json(header.dump(), origin);
    Results results{.uarch = table.uarch, .source = table.source};
    read_body(json, results);
    return results;
  } catch (const StoredJson::exception& error) {
    // What follows the library's code, "[json.exception.type_error.302] ".
    const std::string_view message = error.what();
    throw refusal(message.substr(message.find(' ') + 1));
  } catch (const std::invalid_argument& error) {
    throw refusal(error.what());
  }
}

}  // namespace

MemoryResults memory_results_from_json(std::string_view json, std::string_view origin) {
  return read_results(json, origin, "memory", read_memory_body);
}

CoresResults cores_results_from_json(std::string_view json, std::string_view origin) {
  return read_results(json, origin, "cores", read_cores_body);
}

}  // namespace uopscope

#include "cli/json_text.h"

#include <nlohmann/json.hpp>

#include "instr_db/table_entries.h"
#include "instr_db/table_json.h"

namespace uopscope {

std::string json_by_lines(const nlohmann::ordered_json& object) {
  const auto one_line = [](const nlohmann::ordered_json& json) {
    return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  };
  std::string text = "{";
  for (const auto& [key, value] : object.items()) {
    text += (text == "{" ? "" : ",\n") + one_line(key) + ":";
    if (!value.is_array() || value.empty()) {
      text += one_line(value);
      continue;
    }
    for (const auto& item : value) {
      text += (&item == &value.front() ? "[\n" : ",\n") + one_line(item);
    }
    text += "\n]";
  }
  return text + "}\n";
}

nlohmann::ordered_json json_figure(std::optional<double> figure) {
  return figure ? nlohmann::ordered_json(rounded_figure(*figure)) : nlohmann::ordered_json();
}

nlohmann::ordered_json table_as_reference(const Table& table) {
  return {{"table", label_of(table)},
          {"uarch", table.uarch},
          {"source", nlohmann::ordered_json::parse(to_json(table.source))}};
}

}  // namespace uopscope

#include "cli/json_text.h"

#include <nlohmann/json.hpp>

#include "instr_db/table_entries.h"
#include "instr_db/table_json.h"

namespace uopscope {
namespace {

template <typename Element>
void append_json_array(std::string& text, std::size_t count, const Element& element) {
  for (std::size_t i = 0; i < count; ++i) {
    text.append(i == 0 ? "[\n" : ",\n").append(compact_json(element(i)));
  }
  text += count == 0 ? "[]" : "\n]";
}

}  // namespace

std::string compact_json(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void JsonLines::start_member(std::string_view key) {
  text_ += (text_ == "{" ? "" : ",\n") + compact_json(key) + ":";
}

void JsonLines::add(std::string_view key, const nlohmann::ordered_json& value) {
  start_member(key);
  if (value.is_array()) {
    append_json_array(text_, value.size(), [&](std::size_t i) -> const auto& { return value[i]; });
  } else {
    text_ += compact_json(value);
  }
}

void JsonLines::add_array(std::string_view key, std::size_t count,
                          const std::function<nlohmann::ordered_json(std::size_t)>& element) {
  start_member(key);
  append_json_array(text_, count, element);
}

std::string JsonLines::finish() && {
  return std::move(text_) + "}\n";
}

std::string json_by_lines(const nlohmann::ordered_json& object) {
  JsonLines lines;
  for (const auto& [key, value] : object.items()) {
    lines.add(key, value);
  }
  return std::move(lines).finish();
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

#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "instr_db/table.h"

namespace uopscope {

// On one line. Bytes that are not UTF-8, which a user's file may hold, become U+FFFD.
[[nodiscard]] std::string compact_json(const nlohmann::ordered_json& value);

// An object with one member a line, and one line for each element of a member that is an array.
class JsonLines {
 public:
  void add(std::string_view key, const nlohmann::ordered_json& value);
  // Only one element exists at a time, since a tree takes several times the memory of its text.
  void add_array(std::string_view key, std::size_t count,
                 const std::function<nlohmann::ordered_json(std::size_t)>& element);
  [[nodiscard]] std::string finish() &&;

 private:
  void start_member(std::string_view key);

  std::string text_ = "{";
};

// The same layout, for an object that is already whole.
[[nodiscard]] std::string json_by_lines(const nlohmann::ordered_json& object);

// Rounded as tables round it, or null.
[[nodiscard]] nlohmann::ordered_json json_figure(std::optional<double> figure);

// What names a table in another document: its label, microarchitecture and source.
[[nodiscard]] nlohmann::ordered_json table_as_reference(const Table& table);

}  // namespace uopscope

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "instr_db/table.h"

namespace uopscope {

// An object with one member a line, and one line for each element of a member that is an array.
[[nodiscard]] std::string json_by_lines(const nlohmann::ordered_json& object);

// Rounded as tables round it, or null.
[[nodiscard]] nlohmann::ordered_json json_figure(std::optional<double> figure);

// What names a table in another document: its label, microarchitecture and source.
[[nodiscard]] nlohmann::ordered_json table_as_reference(const Table& table);

}  // namespace uopscope

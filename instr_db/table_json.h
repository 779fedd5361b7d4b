#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "instr_db/table.h"

// Tables as JSON. docs/table-format.md describes the format.
namespace uopscope {

inline constexpr int table_format_version = 1;

[[nodiscard]] std::string_view name_of(SourceKind kind);

// To two decimals, or three below 1.
[[nodiscard]] double rounded_figure(double figure);

// A whole file, one form a line, with its figures rounded.
[[nodiscard]] std::string to_json(const Table& table);

// One JSON object on one line, for documents that quote parts of tables.
[[nodiscard]] std::string to_json(const Entry& entry);
[[nodiscard]] std::string to_json(const Source& source);

// Says whether a form, by name, is wanted. An empty filter wants them all.
using FormFilter = std::function<bool(std::string_view)>;

// Throws, naming `origin` and the cause, for text that is not a table that this version can read.
// Forms that are not wanted cost next to nothing.
[[nodiscard]] Table table_from_json(std::string_view json, std::string_view origin,
                                    const FormFilter& wanted = {});

}  // namespace uopscope

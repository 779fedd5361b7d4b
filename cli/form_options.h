#pragma once

#include <vector>

#include "cli/command.h"
#include "instr_db/form_names.h"
#include "instr_db/table_json.h"

namespace uopscope {

// `before`, then FORM..., --isa and --category, then `after`.
[[nodiscard]] std::vector<Parameter> with_form_parameters(std::vector<Parameter> before,
                                                          const std::vector<Parameter>& after = {});

[[nodiscard]] FormQuery form_query_of(const Arguments& arguments);

// Accepts the names of these forms.
[[nodiscard]] FormFilter filter_for(const std::vector<const Form*>& forms);

// Accepts what they select, or every name if they select nothing.
[[nodiscard]] FormFilter form_filter_of(const FormQuery& query);
[[nodiscard]] FormFilter form_filter_of(const Arguments& arguments);

// A required positional argument that names a table.
[[nodiscard]] Parameter table_parameter(std::string_view name, std::string_view help);

// --top and --all, for output that is ranked, and the number of rows that they ask for.
[[nodiscard]] std::vector<Parameter> row_count_parameters();
[[nodiscard]] std::size_t rows_wanted(const Arguments& arguments, std::int64_t usual);

}  // namespace uopscope

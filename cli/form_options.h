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

// Accepts what the arguments select, or every name if they select nothing.
[[nodiscard]] FormFilter form_filter_of(const Arguments& arguments);

}  // namespace uopscope

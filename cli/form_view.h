#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "cli/view.h"
#include "instr_db/form.h"

// What the catalogue says about a form.
namespace uopscope {

// The current privilege level that it needs: 0 or 3.
[[nodiscard]] int privilege_level(const Form& form);

// The explicit operands' access in order, then the hidden ones by name: "rw, r, flags:w".
[[nodiscard]] std::string access_summary(const Form& form);

// Each operand with its access and the registers that it allows.
[[nodiscard]] Grid operand_grid(const Form& form);

[[nodiscard]] nlohmann::ordered_json form_as_json(const Form& form);

}  // namespace uopscope

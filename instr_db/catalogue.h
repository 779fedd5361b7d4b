#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "instr_db/form.h"

// Every form that uopscope knows, the same on every host. Forms are built on first use, one
// mnemonic at a time, and live as long as the program, so `const Form*` is a form's identity.
namespace uopscope {

// Sorted. A few have no form in 64-bit mode.
[[nodiscard]] std::span<const std::string_view> all_mnemonics();

// Empty for an unknown mnemonic. Includes the forms with a prefix such as `lock` or `{evex}`.
[[nodiscard]] std::span<const Form> forms_of(std::string_view mnemonic);

// By exact name, or null. instr_db/form_names.h reads the other spellings.
[[nodiscard]] const Form* find_form(std::string_view name);

// For names written in this program's source; throws if there is no such form.
[[nodiscard]] const Form& form_named(std::string_view name);

// Ordered by mnemonic. This builds the whole catalogue, which takes tens of milliseconds.
[[nodiscard]] std::vector<const Form*> all_forms();

}  // namespace uopscope

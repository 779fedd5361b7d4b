#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "instr_db/form.h"

namespace uopscope {

struct RequiredValue {
  std::string_view operand;  // As in Operand::name.
  std::uint64_t value = 0;
};

enum class ValueRule : std::uint8_t {
  any,
  integer_division,  // Fast and slow values that do not fault.
  float_division,    // Fast and slow values; square roots too.
  transcendental,    // One ordinary value, away from the special cases.
  sign_masks,        // Every element of a vector mask selected.
};

// What planning must know about a form beyond its operands. It never holds an expected result.
struct Quirk {
  // Mnemonics or whole form names, separated by bars; a trailing * matches any ending.
  std::string_view forms;
  // Why it cannot be measured, if so.
  std::string_view skip;
  // The conditions of the measurement, where a reader could not guess them.
  std::string_view note;
  std::array<RequiredValue, 3> values{};
  ValueRule rule = ValueRule::any;
  // A form that set-up runs on the memory operand, to give it valid contents.
  std::string_view prepare;
  // A form that set-up runs to read, and a form that clean-up runs to restore, what it clobbers.
  std::string_view save;
  std::string_view restore;
  // The destination must differ from the sources.
  bool distinct_registers = false;
  // Its stores bypass the cache, so reading them back would time the memory system.
  bool streams_to_memory = false;
  // It evicts a line, so each instance needs another.
  bool flushes_line = false;
  // Its time is that of the memory system, and changes with the line's physical address.
  bool waits_for_memory = false;
};

[[nodiscard]] const Quirk& quirk_of(const Form& form);
[[nodiscard]] std::span<const Quirk> all_quirks();

// Why no kernel is planned for this form on any CPU; empty if one is.
[[nodiscard]] std::string_view reason_to_skip(const Form& form);

// The change in the depth of the x87 stack.
[[nodiscard]] int x87_stack_effect(const Form& form);

// Whether `list`, written as in Quirk::forms, names the form.
[[nodiscard]] bool is_listed(const Form& form, std::string_view list);

}  // namespace uopscope

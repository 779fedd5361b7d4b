#include "cli/form_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace uopscope {
namespace {

constexpr auto flag_names = std::to_array<std::pair<FlagSet, std::string_view>>({
    {carry_flag, "CF"},
    {parity_flag, "PF"},
    {adjust_flag, "AF"},
    {zero_flag, "ZF"},
    {sign_flag, "SF"},
    {overflow_flag, "OF"},
});

std::vector<std::string_view> names_of_flags(FlagSet flags) {
  std::vector<std::string_view> names;
  for (const auto& [flag, name] : flag_names) {
    if ((flags & flag) != 0) {
      names.push_back(name);
    }
  }
  return names;
}

std::string access_letters(bool read, bool written) {
  if (!read && !written) {
    return "-";
  }
  return std::string(read ? "r" : "") + (written ? "w" : "");
}

std::string access_words(const Operand& operand) {
  if (operand.kind == OperandKind::address) {
    return "address only";
  }
  if (operand.read && operand.written) {
    return "read, written";
  }
  if (operand.written) {
    return "written";
  }
  return operand.read ? "read" : "";
}

std::string register_span(RegisterClass kind, int first, int last) {
  return fmt::format("{} to {}", name_of(Register{kind, static_cast<std::uint8_t>(first)}),
                     name_of(Register{kind, static_cast<std::uint8_t>(last)}));
}

std::string allowed_registers(const Form& form, const Operand& operand) {
  const bool is_gather =
      operand.is_memory() && file_of(operand.address.index) == RegisterFile::vector;
  const RegisterClass kind = is_gather ? operand.address.index : operand.register_class;
  if (!operand.is_register() && !is_gather) {
    return "";
  }
  if (operand.fixed.exists()) {
    return std::string(name_of(operand.fixed));
  }
  if (operand.is_write_mask()) {
    return register_span(kind, 1, 7);
  }
  // A REX prefix turns ah to bh into spl to dil, so an instruction with one of them has none.
  const bool no_rex =
      std::ranges::count(form.operands, RegisterClass::r8h, &Operand::register_class) != 0;
  if (no_rex && file_of(kind) == RegisterFile::gpr) {
    const bool is_byte = kind == RegisterClass::r8 || kind == RegisterClass::r8h;
    return register_span(kind, 0, is_byte ? 3 : 7);
  }
  if (file_of(kind) == RegisterFile::vector && form.encoding != Encoding::evex) {
    return register_span(kind, 0, 15);
  }
  return register_span(kind, 0, register_count(kind) - 1);
}

}  // namespace

int privilege_level(const Form& form) {
  return form.privileged ? 0 : 3;
}

std::string access_summary(const Form& form) {
  std::vector<std::string> parts;
  for (const Operand& operand : form.operands) {
    const bool is_named = operand.implicit || operand.is_write_mask();
    parts.push_back((is_named ? operand.name + ":" : "") +
                    access_letters(operand.read, operand.written));
  }
  if ((form.flags_read | form.flags_written) != 0) {
    parts.push_back("flags:" + access_letters(form.flags_read != 0, form.flags_written != 0));
  }
  return join(parts, ", ");
}

Grid operand_grid(const Form& form) {
  Grid grid{{{"operand"}, {"kind"}, {"access"}, {"registers"}}};
  for (const Operand& operand : form.operands) {
    grid.rows.push_back({operand.name, operand.implicit ? "implicit" : operand.spelling,
                         access_words(operand), allowed_registers(form, operand)});
  }
  for (const auto& [access, flags] :
       {std::pair("read", form.flags_read), std::pair("written", form.flags_written)}) {
    if (flags == 0) {
      continue;
    }
    grid.rows.push_back({"flags", "implicit", access, join(names_of_flags(flags), " ")});
  }
  return grid;
}

nlohmann::ordered_json form_as_json(const Form& form) {
  nlohmann::ordered_json json;
  json["form"] = form.name;
  auto& operands = json["operands"] = nlohmann::ordered_json::array();
  for (const Operand& operand : form.operands) {
    auto& item = operands.emplace_back();
    item["name"] = operand.name;
    item["kind"] = operand.spelling;
    item["read"] = operand.read;
    item["written"] = operand.written;
    item["implicit"] = operand.implicit;
    if (std::string registers = allowed_registers(form, operand); !registers.empty()) {
      item["registers"] = std::move(registers);
    }
  }
  json["flags_read"] = names_of_flags(form.flags_read);
  json["flags_written"] = names_of_flags(form.flags_written);
  json["extension"] = form.extension;
  json["isa_set"] = form.isa_set;
  json["category"] = form.category;
  json["cpl"] = privilege_level(form);
  return json;
}

}  // namespace uopscope

#include <algorithm>
#include <limits>

#include "instr_db/catalogue.h"
#include "instr_db/form_names.h"
#include "support/text.h"

// Every form of the mnemonic is scored against what was written, and the cheapest wins. The costs
// rank forms as an assembler would: `add eax, 5` fits `add r32, i8` better than `add r32, i32`.
namespace uopscope {
namespace {

using FitCost = std::optional<int>;

constexpr int cost_of_spelling_an_implicit_operand = 100;
constexpr int cost_of_an_unsigned_immediate = 20;

FitCost fit_if(bool fits, int cost = 0) {
  return fits ? FitCost(cost) : std::nullopt;
}

FitCost register_fit(const WrittenOperand& written, const Operand& operand) {
  if (!operand.is_register() || written.register_class != operand.register_class) {
    return std::nullopt;
  }
  if (!operand.fixed.exists()) {
    return written.register_number ? 1 : 0;
  }
  // "st" is both the stack's top and the kind of any stack register.
  if (written.text == "st") {
    return fit_if(operand.fixed.index == 0, 1);
  }
  return fit_if(written.register_number == operand.fixed.index);
}

FitCost immediate_fit(const WrittenOperand& written, const Operand& operand) {
  if (operand.kind == OperandKind::relative) {
    return fit_if(written.value.has_value(), operand.bits);
  }
  if (operand.kind != OperandKind::immediate || operand.spelling == "1") {
    return std::nullopt;
  }
  if (!written.value) {
    return fit_if(written.bits == 0);
  }
  const int cost = operand.bits / 4;
  if (operand.bits >= 64) {
    return cost;
  }
  const std::int64_t half = std::int64_t{1} << std::max(operand.bits - 1, 0);
  if (*written.value >= -half && *written.value < half) {
    return cost;
  }
  return fit_if(*written.value > 0 && *written.value / 2 < half,
                cost + cost_of_an_unsigned_immediate);
}

bool is_same_address_shape(const AddressShape& a, const AddressShape& b) {
  if (a.rip_relative || b.rip_relative) {
    return a.rip_relative == b.rip_relative;
  }
  return a.base == b.base && a.scaled == b.scaled && a.displacement_bits == b.displacement_bits &&
         (a.index == RegisterClass::none) == (b.index == RegisterClass::none);
}

RegisterClass vector_index_of(const AddressShape& address) {
  return file_of(address.index) == RegisterFile::gpr ? RegisterClass::none : address.index;
}

FitCost memory_fit(const WrittenOperand& written, const Operand& operand, bool any_width) {
  if (operand.kind == OperandKind::address) {
    return fit_if(!written.address || is_same_address_shape(*written.address, operand.address));
  }
  const RegisterClass index = vector_index_of(written.address.value_or(AddressShape{}));
  return fit_if(operand.is_memory() && index == vector_index_of(operand.address) &&
                written.broadcast == contains(operand.spelling, "{1to") &&
                operand.spelling.ends_with(written.broadcast_ratio) &&
                (written.bits == 0 || written.bits == operand.bits || any_width ||
                 index != RegisterClass::none));
}

FitCost operand_fit(const WrittenOperand& written, const Operand& operand, bool any_width) {
  if (written.text == operand.spelling && !operand.implicit) {
    return 0;
  }
  switch (written.kind) {
    case OperandKind::reg:
      return register_fit(written, operand);
    case OperandKind::immediate:
      return immediate_fit(written, operand);
    case OperandKind::memory:
    case OperandKind::address:
      return memory_fit(written, operand, any_width);
    case OperandKind::relative:
      break;
  }
  return fit_if(operand.kind == OperandKind::relative && written.bits == 0, operand.bits);
}

bool needs_evex(const WrittenInstruction& written) {
  static constexpr int vex_registers = 16;
  return std::ranges::any_of(written.operands, [](const WrittenOperand& operand) {
    return operand.register_number >= vex_registers;
  });
}

bool head_fits(const WrittenInstruction& written, const Form& form) {
  // REP and REPE are one byte.
  const auto byte_of = [](Prefix prefix) { return prefix == Prefix::repe ? Prefix::rep : prefix; };
  return byte_of(written.prefix) == byte_of(form.prefix) &&
         written.encoding.value_or(form.encoding) == form.encoding &&
         (form.encoding == Encoding::evex || !needs_evex(written)) &&
         written.zeroing == (form.masking == Masking::zero) &&
         (!written.masked || form.masking != Masking::none);
}

// `any_width` is for instructions such as CLFLUSH, whose operand's size is a matter of convention.
FitCost form_fit(const WrittenInstruction& written, const Form& form, bool any_width) {
  if (!head_fits(written, form)) {
    return std::nullopt;
  }
  // Without a pseudo-prefix, the plainly named encoding is meant.
  int total = form.name.starts_with('{') ? 1 : 0;
  auto next = written.operands.begin();
  for (const Operand& operand : form.operands) {
    // uops.info lists the write mask as the second operand.
    if (operand.implicit || (operand.is_write_mask() && written.masked)) {
      continue;
    }
    const FitCost cost =
        next == written.operands.end() ? std::nullopt : operand_fit(*next++, operand, any_width);
    if (!cost) {
      return std::nullopt;
    }
    total += *cost;
  }
  for (; next != written.operands.end(); ++next) {
    const auto is_spelt_out = [&](const Operand& operand) {
      return operand.implicit && next->is_concrete() && operand_fit(*next, operand, false);
    };
    if (std::ranges::none_of(form.operands, is_spelt_out)) {
      return std::nullopt;
    }
    total += cost_of_spelling_an_implicit_operand;
  }
  return total;
}

std::vector<const Form*> best_fits(const WrittenInstruction& written) {
  const std::span<const Form> forms = forms_of(written.mnemonic);
  const bool any_width = forms.size() == 1 && written.operands.size() == 1;
  std::vector<const Form*> best;
  int lowest = std::numeric_limits<int>::max();
  for (const Form& form : forms) {
    const FitCost cost = form_fit(written, form, any_width);
    if (!cost || *cost > lowest) {
      continue;
    }
    if (*cost < lowest) {
      best.clear();
    }
    lowest = *cost;
    best.push_back(&form);
  }
  return best;
}

// uops.info names operand kinds, so a 0 or an accumulator in its names marks a special case.
void add_uops_info_cases(WrittenInstruction& written, const Form& form) {
  for (const WrittenOperand& operand : written.operands) {
    const bool is_fixed = std::ranges::any_of(form.operands, [&](const Operand& other) {
      return !other.implicit && other.spelling == operand.text;
    });
    if (operand.value == 0) {
      written.peculiarities.emplace_back("zero immediate");
    }
    if (operand.register_number && !is_fixed && operand.kind == OperandKind::reg) {
      written.peculiarities.push_back("with " + operand.text);
    }
  }
}

}  // namespace

NameMatch match_form_name(std::string_view name, Dialect dialect) {
  if (const Form* form = find_form(name)) {
    return {{form}};
  }
  auto written = parse_written_instruction(name, dialect);
  if (!written) {
    return {};
  }
  NameMatch match{best_fits(*written)};
  if (match.forms.empty() && (written->mnemonic == "xchg" || written->mnemonic == "test")) {
    std::ranges::reverse(written->operands);  // Assemblers take these in either order.
    match.forms = best_fits(*written);
  }
  if (match.forms.empty()) {
    return match;
  }
  if (dialect == Dialect::uops_info) {
    add_uops_info_cases(*written, *match.forms[0]);
  }
  match.variant = join(written->peculiarities, ", ");
  return match;
}

}  // namespace uopscope

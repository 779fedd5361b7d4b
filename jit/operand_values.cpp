#include "jit/operand_values.h"

#include <algorithm>
#include <bit>

#include "jit/quirks.h"

namespace uopscope {
namespace {

constexpr std::uint64_t all_ones = ~std::uint64_t{0};

constexpr Pattern repeated(std::uint64_t element, int bits) {
  for (; bits < 64; bits *= 2) element |= element << static_cast<unsigned>(bits);
  return {element, element};
}

// One number in each format, in the order of Element. Integer vectors get the f32 bits, so that
// they are ordinary numbers to a floating-point helper too.
using FloatFormats = std::array<Pattern, 5>;

constexpr FloatFormats in_every_format(double number, std::uint16_t half) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const Pattern single = repeated(std::bit_cast<std::uint32_t>(static_cast<float>(number)), 32);
  // The 80-bit format has an explicit leading 1 and an exponent bias of 16383, not 1023.
  const Pattern extended{(bits << 11U) | (std::uint64_t{1} << 63U), (bits >> 52U) + 16383 - 1023};
  return {single, repeated(half, 16), single, repeated(bits, 64), extended};
}

constexpr FloatFormats float_one = in_every_format(1.0, 0x3c00);
// No short mantissa and no exact quotient or root: what a divider cannot finish early.
constexpr FloatFormats slow_first = in_every_format(1.7182818284590453, 0x3edf);
constexpr FloatFormats slow_second = in_every_format(1.3247179572447461, 0x3d4d);
// Within the domain of every x87 function, fyl2xp1's being the narrowest.
constexpr FloatFormats ordinary_argument = in_every_format(0.2718281828459045, 0x345a);

bool holds_scalar_integer(const Form& form, const Operand& operand) {
  if (operand.is_register()) return operand.file() == RegisterFile::gpr;
  return operand.element == Element::integer && (operand.bits <= 64 || uses_x87_stack(form));
}

Pattern integer_value(const Operand& operand, std::uint64_t value) {
  if (operand.is_memory() && operand.bits <= 64) return repeated(value, operand.bits);
  return {value, 0};
}

// The quotient is as long as it can be without overflowing a signed division.
std::uint64_t division_value(const Form& form, const Operand& operand, Values values) {
  const unsigned bits = form.operands[0].bits;
  const bool slow = values == Values::slow;
  const std::uint64_t divisor = slow ? 0x7654'3210'fedc'ba99U >> (64 - bits) : 1;
  const std::uint64_t high = slow ? divisor / 2 - 1 : 0;
  const std::uint64_t low = slow ? 0x9abc'def0'1234'5679U >> (64 - bits) : 1;
  if (!operand.implicit) return divisor;
  if (overlap(operand.fixed, rdx)) return high;
  return bits == 8 ? (high << 8U) | low : low;
}

Pattern float_value(const Form& form, const Operand& operand, ValueRule rule, Values values) {
  // Zydis calls the elements of a few floating-point operands integers; the mnemonic is right.
  Element element = operand.element;
  if (rule == ValueRule::float_division && !uses_x87_stack(form)) {
    element = form.mnemonic.ends_with('d') ? Element::f64 : Element::f32;
    if (form.mnemonic.ends_with('h')) element = Element::f16;
  }
  const auto format = static_cast<std::size_t>(element);
  if (rule == ValueRule::transcendental) return ordinary_argument.at(format);
  if (values == Values::fast) return float_one.at(format);
  // A quotient's two inputs are the last operand and one other.
  return (&operand == &form.operands.back() ? slow_second : slow_first).at(format);
}

}  // namespace

OperandValue value_of(const Form& form, const Operand& operand, Values values) {
  const Quirk& quirk = quirk_of(form);
  const auto* given = std::ranges::find(quirk.values, operand.name, &RequiredValue::operand);
  if (given != quirk.values.end()) return {integer_value(operand, given->value), true};
  if (quirk.rule == ValueRule::integer_division) {
    return {integer_value(operand, division_value(form, operand, values)), true};
  }
  const bool selects_elements = quirk.rule == ValueRule::sign_masks && operand.is_register();
  if (selects_elements || (operand.is_register() && operand.file() == RegisterFile::mask)) {
    // Of a masked move's two vectors either may be the mask, and ones are as good as any data.
    return {{all_ones, all_ones}, selects_elements && !(operand.written && operand.name == "op1")};
  }
  const bool timing_depends_on_it =
      quirk.rule == ValueRule::float_division || quirk.rule == ValueRule::transcendental;
  if (holds_scalar_integer(form, operand)) {
    constexpr std::uint64_t slow_integer_divisor = 12347;
    const bool slow = timing_depends_on_it && values == Values::slow;
    return {integer_value(operand, slow ? slow_integer_divisor : 1),
            timing_depends_on_it || form.prefix >= Prefix::rep};
  }
  return {float_value(form, operand, quirk.rule, values), timing_depends_on_it};
}

Pattern vector_index_value(const Operand& operand) {
  const bool wide = operand.spelling.starts_with("vm64");
  return wide ? Pattern{0, 8} : Pattern{0x8'0000'0000, 0x18'0000'0010};
}

bool has_slow_values(const Form& form) {
  const ValueRule rule = quirk_of(form).rule;
  return rule == ValueRule::integer_division || rule == ValueRule::float_division;
}

bool depends_on_old_value(const Form& form, const Operand& operand) {
  if (!operand.is_register() || !operand.written) return false;
  const bool partial_gpr = operand.file() == RegisterFile::gpr && operand.bits < 32;
  const bool partial_xmm = operand.register_class == RegisterClass::xmm && operand.bits < 128 &&
                           form.encoding == Encoding::legacy;
  return operand.read || partial_gpr || partial_xmm;
}

bool uses_x87_stack(const Form& form) {
  // ffree only marks a register empty.
  return !form.mnemonic.starts_with("ffree") &&
         std::ranges::any_of(form.operands, [](const Operand& operand) {
           return operand.register_class == RegisterClass::st;
         });
}

}  // namespace uopscope

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <utility>

#include "instr_db/written_instruction.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Other names for whole operands.
const std::map<std::string_view, std::string_view> operand_synonyms{
    {"r", "r64"}, {"seg", "sreg"}, {"cr", "creg"},   {"dr", "dreg"},   {"mem", "m"},    {"m0", "m"},
    {"imm", "i"}, {"imm8", "i8"},  {"imm16", "i16"}, {"imm32", "i32"}, {"imm64", "i64"}};

constexpr std::array<std::pair<std::string_view, int>, 12> memory_size_words{{
    {"byte", 8},
    {"word", 16},
    {"dword", 32},
    {"fword", 48},
    {"qword", 64},
    {"tbyte", 80},
    {"xmmword", 128},
    {"oword", 128},
    {"ymmword", 256},
    {"yword", 256},
    {"zmmword", 512},
    {"zword", 512},
}};

std::optional<Register> register_called(std::string_view name) {
  static const auto registers = [] {
    std::map<std::string, Register, std::less<>> by_name;
    for (int row = 1; row <= static_cast<int>(RegisterClass::bnd); ++row) {
      const auto kind = static_cast<RegisterClass>(row);
      const auto count = static_cast<std::uint8_t>(register_count(kind));
      for (std::uint8_t index = 0; index < count; ++index) {
        by_name.emplace(name_of(Register{kind, index}), Register{kind, index});
        if (kind != RegisterClass::st) {
          continue;
        }
        by_name.emplace("st" + std::to_string(index), Register{kind, index});
        by_name.emplace("st(" + std::to_string(index) + ")", Register{kind, index});
      }
    }
    return by_name;
  }();
  const auto found = registers.find(name);
  return found == registers.end() ? std::nullopt : std::optional(found->second);
}

// These two keep their text, which tells them from the registers r8 and st.
RegisterClass written_register_class(std::string_view word) {
  if (word == "r8l") {
    return RegisterClass::r8;
  }
  return word == "st(i)" ? RegisterClass::st : register_class_named(word);
}

// Decimal, "0x1f" or "1fh". Values past the signed range wrap, as an assembler's do.
std::optional<std::int64_t> assembly_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  if (text.empty() || !is_digit(text[0])) {
    return std::nullopt;
  }
  const int base = take_prefix(text, "0x") || take_suffix(text, "h") ? 16 : 10;
  std::uint64_t magnitude = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), magnitude, base);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
}

// The 32 of "m32", or 0 for "m" alone.
std::optional<int> width_after(std::string_view prefix, std::string_view text) {
  constexpr std::int64_t widest = 1 << 16;
  if (!text.starts_with(prefix)) {
    return std::nullopt;
  }
  if (text == prefix) {
    return 0;
  }
  const auto bits = parse_integer(text.substr(prefix.size()));
  if (!bits || *bits < 1 || *bits > widest) {
    return std::nullopt;
  }
  return static_cast<int>(*bits);
}

void add_address_term(std::string_view term, bool negative, AddressShape& shape) {
  const std::vector<std::string_view> factors = split(term, '*');
  const bool scale_first = factors.size() > 1 && is_digit(term[0]);
  const std::string_view name = scale_first ? factors.back() : factors.front();
  const auto reg = register_called(name);
  const bool is_vector = reg && file_of(reg->kind) == RegisterFile::vector;
  if (name == "rip") {
    shape.rip_relative = true;
  } else if ((reg || name == "b") && !is_vector && factors.size() == 1 && !shape.base) {
    shape.base = true;
  } else if (reg || name == "i") {
    shape.index = is_vector ? reg->kind : RegisterClass::r64;
    shape.scaled = factors.size() > 1 && (scale_first ? factors.front() : factors.back()) != "1";
  } else if (const auto value = assembly_number(term); value != 0) {
    const bool is_short = term == "d8" || (value && *value > 0 && *value <= (negative ? 128 : 127));
    shape.displacement_bits = is_short ? 8 : 32;
  }
}

// "[rax+rbx*4-8]", "[b+i*s+d8]", or as gcc prints it, "-8[rax]".
AddressShape written_address(std::string_view text) {
  AddressShape shape{.base = false};
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("[]+-", start), text.size());
    const bool negative = start > 0 && text[start - 1] == '-';
    if (end > start) {
      add_address_term(text.substr(start, end - start), negative, shape);
    }
    start = end + 1;
  }
  if (!shape.base) {
    shape.displacement_bits = 32;
  }
  return shape;
}

// "qwordptr[rbx+8]", "dwordbcst[rax]", "[rax]".
bool read_concrete_memory(std::string_view text, WrittenOperand& operand) {
  if (!contains(text, "[") && !contains(text, "ptr")) {
    return false;
  }
  for (const auto& [word, bits] : memory_size_words) {
    if (operand.bits == 0 && take_prefix(text, word)) {
      operand.bits = bits;
    }
  }
  take_prefix(text, "ptr");
  operand.broadcast |= take_prefix(text, "bcst");
  operand.address = written_address(text.substr(text.find(':') + 1));
  return operand.bits != 0 || contains(text, "[");
}

// "m32", uops.info's "vsib_ymm", or a gather's "vm32y".
bool read_memory_kind(std::string_view text, WrittenOperand& operand) {
  if (take_prefix(text, "vsib_")) {
    operand.address = AddressShape{.index = register_class_named(text)};
    return file_of(operand.address->index) == RegisterFile::vector;
  }
  const auto bits = width_after("m", text);
  operand.bits = bits.value_or(0);
  return bits.has_value();
}

// Takes "{1to16}" or uops.info's "_1to16" off the end.
std::string_view without_broadcast(std::string_view text, WrittenOperand& operand) {
  const std::size_t start = std::min(text.find("{1to"), text.find("_1to"));
  if (start == std::string_view::npos) {
    return text;
  }
  operand.broadcast = true;
  operand.broadcast_ratio =
      "{" + std::string(text.substr(start + 1)) + (text[start] == '_' ? "}" : "");
  return text.substr(0, start);
}

}  // namespace

WrittenOperand parse_written_operand(std::string_view text) {
  WrittenOperand operand{std::string(text)};
  std::erase_if(operand.text, [](char c) { return is_space(c) || c == '<' || c == '>'; });
  if (const auto synonym = operand_synonyms.find(operand.text); synonym != operand_synonyms.end()) {
    operand.text = synonym->second;
  }
  const std::string_view word = without_broadcast(operand.text, operand);
  if (read_concrete_memory(word, operand) || read_memory_kind(word, operand)) {
    operand.kind = OperandKind::memory;
  } else if (operand.broadcast) {
    return operand;
  } else if (const RegisterClass kind = written_register_class(word); kind != RegisterClass::none) {
    operand.kind = OperandKind::reg;
    operand.register_class = kind;
  } else if (const auto reg = register_called(word)) {
    operand.kind = OperandKind::reg;
    operand.register_class = reg->kind;
    operand.register_number = reg->index;
  } else if (const auto bits = width_after("i", word); bits || assembly_number(word)) {
    operand.kind = OperandKind::immediate;
    operand.bits = bits.value_or(0);
    operand.value = assembly_number(word);
  } else {
    operand.bits = width_after("rel", word).value_or(0);
  }
  return operand;
}

}  // namespace uopscope

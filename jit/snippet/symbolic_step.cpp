#include "jit/snippet/symbolic_step.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "instr_db/zydis_bridge.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Beyond these, a value is data and no address.
constexpr std::size_t most_terms = 8;
constexpr std::int64_t greatest_factor = std::int64_t{1} << 20U;
constexpr std::int64_t greatest_bound = 0xffff;

std::optional<SymbolId> symbol_of(Register reg) {
  if (!reg.exists()) return std::nullopt;
  switch (file_of(reg.kind)) {
    case RegisterFile::gpr:
      return reg.index;
    case RegisterFile::vector:
      return first_vector_symbol + reg.index;
    case RegisterFile::mask:
      return first_mask_symbol + reg.index;
    case RegisterFile::mmx:
    case RegisterFile::x87:
      return x87_symbol;
    case RegisterFile::other:
      break;
  }
  return std::nullopt;
}

bool is_data_access(const ZydisDecodedInstruction& whole, const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && whole.mnemonic != ZYDIS_MNEMONIC_NOP &&
         (operand.mem.type == ZYDIS_MEMOP_TYPE_MEM || operand.mem.type == ZYDIS_MEMOP_TYPE_VSIB) &&
         operand.mem.segment != ZYDIS_REGISTER_FS && operand.mem.segment != ZYDIS_REGISTER_GS;
}

bool is_read(const ZydisDecodedOperand& operand) {
  return (operand.actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)) != 0;
}

bool is_written(const ZydisDecodedOperand& operand) {
  return (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
}

bool is_stack_operand(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RSP &&
         operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
}

AddressParts parts_of(const Statement& statement, const ZydisDecodedOperand& operand) {
  AddressParts parts{from_zydis(operand.mem.base), from_zydis(operand.mem.index),
                     std::max<int>(operand.mem.scale, 1), operand.mem.disp.value,
                     std::max(operand.size / 8, 1)};
  if (operand.mem.base == ZYDIS_REGISTER_RIP) parts.offset = statement.relative_target;
  // A push writes below rsp.
  if (is_stack_operand(operand) && is_written(operand)) parts.offset -= parts.bytes;
  return parts;
}

Linear value_in(const SymbolicState& state, SymbolId symbol) {
  const auto changed = state.find(symbol);
  return changed == state.end() ? Linear::of(symbol) : changed->second;
}

}  // namespace

class SymbolicStepper::Step {
 public:
  Step(SymbolicStepper& stepper, std::size_t index, SymbolicState& state)
      : stepper_(&stepper), flow_(stepper.flow_), index_(index), state_(&state) {
    (void)zydis_decode(statement().bytes, decoding_);
    mnemonic_ = ZydisMnemonicGetString(whole().mnemonic);
  }

  Linear run() {
    if (whole().mnemonic == ZYDIS_MNEMONIC_NOP) return {};
    note_registers();
    for (const ZydisDecodedOperand& operand : decoding_.operands()) read_operand(operand);
    const ZydisAccessedFlags* flags = whole().cpu_flags;
    const bool reads_flags = flags != nullptr && (flags->tested & arithmetic_flags) != 0;
    const Linear tested = reads_flags ? read_variable(flags_symbol) : Linear{};
    if (reads_flags) inputs_.push_back(stepper_->opaque({tested}, 1));
    note_small_values();

    const std::optional<Linear> exact = linear_result();
    const Linear result = exact ? simple(*exact) : other_result();
    write_operands(result);
    if (flags != nullptr && ((flags->modified | flags->set_0 | flags->set_1 | flags->undefined) &
                             arithmetic_flags) != 0) {
      (*state_)[flags_symbol] = result;
    }
    const bool tests_rcx = mnemonic_.starts_with("loop") || mnemonic_.ends_with("cxz");
    return tests_rcx ? value_in(*state_, rcx.index) : tested;
  }

 private:
  [[nodiscard]] const Statement& statement() const {
    return stepper_->program_->statements[index_];
  }
  [[nodiscard]] const ZydisDecodedInstruction& whole() const { return decoding_.instruction; }
  [[nodiscard]] const ZydisDecodedOperand& operand(std::size_t i) const {
    return decoding_.storage.at(i);
  }
  [[nodiscard]] bool is_repeated() const {
    return (whole().attributes &
            (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  }
  // Compilers move doubles and integers with movups and the like.
  [[nodiscard]] bool only_moves() const {
    return std::ranges::any_of(std::array{"movup", "movap", "movdq", "xorp"},
                               [&](const char* part) { return contains(mnemonic_, part); });
  }
  // Whether the last two explicit operands are one register, as in `xor eax, eax`.
  [[nodiscard]] bool has_same_sources() const {
    const std::size_t count = whole().operand_count_visible;
    return count >= 2 && operand(count - 1).type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operand(count - 2).type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operand(count - 1).reg.value == operand(count - 2).reg.value;
  }

  void note_register(Register reg) {
    if (const auto symbol = symbol_of(reg)) flow_->used_registers.insert(*symbol);
    if (!reg.exists()) return;
    const RegisterFile file = file_of(reg.kind);
    if (file == RegisterFile::vector)
      flow_->widest_vector = std::max(flow_->widest_vector, reg.kind);
    flow_->uses_x87 = flow_->uses_x87 || file == RegisterFile::x87;
    flow_->uses_mmx = flow_->uses_mmx || file == RegisterFile::mmx;
  }

  void note_registers() {
    for (const ZydisDecodedOperand& each : decoding_.operands()) {
      if (each.type == ZYDIS_OPERAND_TYPE_REGISTER) note_register(from_zydis(each.reg.value));
      if (each.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
      note_register(from_zydis(each.mem.base));
      note_register(from_zydis(each.mem.index));
    }
    flow_->uses_vex = flow_->uses_vex || (mnemonic_.starts_with('v') &&
                                          whole().encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY);
    flow_->has_vector_masks =
        flow_->has_vector_masks || contains(mnemonic_, "gather") || contains(mnemonic_, "maskmov");
  }

  Linear read_variable(SymbolId symbol) {
    const bool is_zeroing = contains(mnemonic_, "xor") && has_same_sources();
    if (symbol < register_symbols && !state_->contains(symbol) && !is_zeroing) {
      flow_->read_registers.insert(symbol);
    }
    return value_in(*state_, symbol);
  }

  Linear address_of(const ZydisDecodedOperand& memory) {
    const AddressParts parts = parts_of(statement(), memory);
    Linear address{.constant = parts.offset};
    if (const auto base = symbol_of(parts.base)) address = address.plus(read_variable(*base));
    if (const auto index = symbol_of(parts.index)) {
      const Linear value = read_variable(*index);
      address = address.plus(*index < gpr_count ? value : stepper_->opaque({value}), parts.scale);
    }
    return address;
  }

  Linear read_memory(const ZydisDecodedOperand& memory) {
    const bool is_gather = memory.mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    const int bytes = std::max(memory.size / 8, 1);
    const bool is_legacy = whole().encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    Access access{.statement = index_,
                  .address = address_of(memory),
                  .bytes = bytes,
                  .element = element_of(memory),
                  .element_bytes = std::clamp(memory.element_size / 8, 1, bytes > 8 ? 4 : 8),
                  .writes = is_written(memory),
                  .needs_alignment = contains(mnemonic_, "movap") ||
                                     contains(mnemonic_, "movdqa") ||
                                     (is_legacy && bytes == 16 && !only_moves())};
    const std::size_t number = flow_->accesses.size();
    if (only_moves()) stepper_->moves_.push_back(number);
    Linear value;
    const bool is_integer = bytes <= 8 && access.element == Element::integer && !is_gather;
    if (const auto defined = stepper_->defined_value(access.address, bytes)) {
      value.constant = *defined;
    } else if (is_integer && stepper_->is_fixed(access.address)) {
      const auto [cell, is_new] = stepper_->cells_.emplace(access.address, flow_->symbols.size());
      if (is_new) flow_->symbols.push_back({.kind = Symbol::Kind::cell});
      flow_->symbols[cell->second].access = number;
      access.value = cell_ = cell->second;
      value = read_variable(cell->second);
    } else if (is_read(memory)) {
      access.value = flow_->symbols.size();
      flow_->symbols.push_back({.kind = Symbol::Kind::load, .access = number});
      value = Linear::of(*access.value);
    }
    flow_->accesses.push_back(std::move(access));
    return value;
  }

  void read_operand(const ZydisDecodedOperand& each) {
    Linear value;
    if (each.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      value.constant = each.imm.value.s;
    } else if (is_data_access(whole(), each)) {
      value = read_memory(each);
    } else if (each.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      value = address_of(each);
    } else if (const auto symbol = symbol_of(from_zydis(each.reg.value));
               symbol && each.type == ZYDIS_OPERAND_TYPE_REGISTER && is_read(each)) {
      value = read_variable(*symbol);
      if (*symbol >= first_vector_symbol && *symbol < first_mask_symbol && !only_moves()) {
        ++stepper_->arithmetic_[element_of(each)];
        if (!state_->contains(*symbol)) flow_->vector_types.emplace(*symbol, element_of(each));
      }
    }
    if (is_read(each)) inputs_.push_back(value);
    values_.push_back(std::move(value));
  }

  [[nodiscard]] bool is_division() const { return mnemonic_ == "div" || mnemonic_ == "idiv"; }

  void note_small_values() {
    const auto note = [](const Linear& value, std::set<SymbolId>& symbols) {
      for (const auto& term : value.terms) symbols.insert(term.first);
    };
    if (is_division()) {
      note(values_[0], flow_->small_counts);
      const SymbolId upper = operand(0).size == 8 ? rax.index : rdx.index;
      if (!state_->contains(upper)) flow_->upper_dividends.insert(upper);
    }
    if (is_repeated()) note(value_in(*state_, rcx.index), flow_->small_counts);
  }

  Linear simple(const Linear& value) {
    const bool is_simple =
        value.terms.size() <= most_terms && std::ranges::all_of(value.terms, [](const auto& term) {
          return term.second >= -greatest_factor && term.second <= greatest_factor;
        });
    return is_simple ? value : stepper_->opaque({value});
  }

  static std::optional<Linear> product(const Linear& a, const Linear& b) {
    if (b.terms.empty()) return Linear{}.plus(a, b.constant);
    if (a.terms.empty()) return Linear{}.plus(b, a.constant);
    return std::nullopt;
  }

  // Takes no notice of 32-bit results wrapping around: the untimed pass shows if that mattered.
  std::optional<Linear> linear_result() {
    const std::vector<Linear>& v = values_;
    const std::size_t count = whole().operand_count_visible;
    const bool has_constant = count >= 2 && v[1].terms.empty();
    switch (whole().mnemonic) {
      case ZYDIS_MNEMONIC_MOVZX:
      case ZYDIS_MNEMONIC_MOVSX:
        if (operand(1).type == ZYDIS_OPERAND_TYPE_MEMORY) return v[1];
        return stepper_->opaque({v[1]}, operand(1).size == 8 ? 0xff : 0xffff);
      case ZYDIS_MNEMONIC_MOV:
      case ZYDIS_MNEMONIC_MOVSXD:
      case ZYDIS_MNEMONIC_LEA:
      case ZYDIS_MNEMONIC_CDQE:
        return v[1];
      case ZYDIS_MNEMONIC_PUSH:
        return v[0];
      case ZYDIS_MNEMONIC_POP:
        return v[2];
      case ZYDIS_MNEMONIC_ADD:
        return v[0].plus(v[1]);
      case ZYDIS_MNEMONIC_ADC:
        return v[0].plus(v[1]).plus(inputs_.back());
      case ZYDIS_MNEMONIC_SUB:
      case ZYDIS_MNEMONIC_CMP:
        return v[0].plus(v[1], -1);
      case ZYDIS_MNEMONIC_SBB:
        return v[0].plus(v[1], -1).plus(inputs_.back(), -1);
      case ZYDIS_MNEMONIC_INC:
        return v[0].plus(1);
      case ZYDIS_MNEMONIC_DEC:
        return v[0].plus(-1);
      case ZYDIS_MNEMONIC_LOOP:
        return v[1].plus(-1);
      case ZYDIS_MNEMONIC_NEG:
        return Linear{}.plus(v[0], -1);
      case ZYDIS_MNEMONIC_NOT:
        return Linear{.constant = -1}.plus(v[0], -1);
      case ZYDIS_MNEMONIC_SHL:
        if (!has_constant) return std::nullopt;
        return Linear{}.plus(v[0], static_cast<std::int64_t>(1ULL << (v[1].constant & 63)));
      case ZYDIS_MNEMONIC_IMUL:
        return count >= 2 ? product(v[count - 2], v[count - 1]) : std::nullopt;
      case ZYDIS_MNEMONIC_XOR:
        return has_same_sources() ? std::optional(Linear{}) : std::nullopt;
      case ZYDIS_MNEMONIC_TEST:
      case ZYDIS_MNEMONIC_OR:
      case ZYDIS_MNEMONIC_AND: {
        // Rounding a pointer down leaves it the same pointer.
        const bool aligns =
            mnemonic_ == "and" && has_constant && v[1].constant < 0 && v[1].constant >= -0x1000;
        return aligns || has_same_sources() ? std::optional(v[0]) : std::nullopt;
      }
      default:
        return std::nullopt;
    }
  }

  [[nodiscard]] std::optional<std::int64_t> bound_of_result() const {
    if (whole().operand_count_visible != 2 || !values_[1].terms.empty()) return std::nullopt;
    const std::int64_t constant = values_[1].constant;
    if (mnemonic_ == "and" && constant >= 0 && constant <= greatest_bound) return constant;
    const std::int64_t bits_left = operand(0).size - constant;
    if (mnemonic_ == "shr" && bits_left > 0 && bits_left <= 16) return (1 << bits_left) - 1;
    return std::nullopt;
  }

  Linear other_result() {
    Linear result = stepper_->opaque(inputs_, bound_of_result());
    if (mnemonic_ != "and" && !is_division()) return result;
    for (const Linear& limit : std::span(values_).first(is_division() ? 1 : 2)) {
      if (limit.terms.size() == 1 && stepper_->is_fixed(limit)) {
        flow_->symbols.back().limit = limit.terms.begin()->first;
      }
    }
    return result;
  }

  // The pointers that an instruction moves by itself.
  std::optional<Linear> moved_pointer(SymbolId symbol) {
    const auto operands = decoding_.operands();
    const auto memory = std::ranges::find_if(operands, [&](const ZydisDecodedOperand& each) {
      return each.type == ZYDIS_OPERAND_TYPE_MEMORY &&
             each.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
             symbol_of(from_zydis(each.mem.base)) == symbol;
    });
    if (mnemonic_ == "leave" && symbol == rsp.index) return value_in(*state_, rbp.index).plus(8);
    if (is_repeated() && symbol == rcx.index) return Linear{};
    if (memory == operands.end() || mnemonic_ == "leave") return std::nullopt;
    const Linear times = is_repeated() ? value_in(*state_, rcx.index) : Linear{.constant = 1};
    const int direction = is_stack_operand(*memory) && is_written(*memory) ? -1 : 1;
    return value_in(*state_, symbol).plus(times, direction * memory->size / 8);
  }

  void write_operands(const Linear& result) {
    SymbolicState written;
    for (const ZydisDecodedOperand& each : decoding_.operands()) {
      if (!is_written(each)) continue;
      const bool swaps = whole().mnemonic == ZYDIS_MNEMONIC_XCHG;
      const Linear& value = swaps ? values_.at(&each == &operand(0) ? 1 : 0) : result;
      if (each.type == ZYDIS_OPERAND_TYPE_MEMORY) {
        if (cell_) written[*cell_] = value;
      } else if (const auto symbol = symbol_of(from_zydis(each.reg.value))) {
        const bool is_hidden = each.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
        written[*symbol] = is_hidden ? moved_pointer(*symbol).value_or(value) : value;
      }
    }
    // Zydis does not list the registers that scas and cmps move.
    if (whole().meta.category == ZYDIS_CATEGORY_STRINGOP) {
      for (const SymbolId pointer : {rsi.index, rdi.index}) {
        if (const auto moved = moved_pointer(pointer)) written[pointer] = *moved;
      }
    }
    for (auto& [symbol, value] : written) (*state_)[symbol] = std::move(value);
  }

  SymbolicStepper* stepper_;
  DataFlow* flow_;
  std::size_t index_;
  SymbolicState* state_;
  ZydisDecoding decoding_{};
  std::string_view mnemonic_;
  std::vector<Linear> values_;  // One an operand.
  std::vector<Linear> inputs_;
  std::optional<SymbolId> cell_;  // That of its last memory operand.
};

SymbolicStepper::SymbolicStepper(const Program& program, DataFlow& flow)
    : program_(&program), flow_(&flow) {
  flow.symbols.resize(register_symbols);
}

void SymbolicStepper::start_pass(std::set<SymbolId> varying) {
  varying_ = std::move(varying);
  // Cells keep their numbers, which `varying` refers to.
  *flow_ = {.symbols = std::move(flow_->symbols)};
  arithmetic_.clear();
  moves_.clear();
}

void SymbolicStepper::finish_pass() {
  if (arithmetic_.empty()) return;
  const Element usual = std::ranges::max_element(arithmetic_, {}, [](const auto& count) {
                          return count.second;
                        })->first;
  for (const std::size_t access : moves_) flow_->accesses[access].element = usual;
  for (SymbolId symbol = first_vector_symbol; symbol < first_mask_symbol; ++symbol) {
    flow_->vector_types.emplace(symbol, usual);
  }
}

Linear SymbolicStepper::execute(std::size_t statement, SymbolicState& state) {
  return Step(*this, statement, state).run();
}

Linear SymbolicStepper::opaque(const std::vector<Linear>& inputs,
                               std::optional<std::int64_t> bound) {
  Symbol symbol{.kind = Symbol::Kind::opaque, .bound = bound};
  for (const Linear& input : inputs) {
    for (const auto& term : input.terms) symbol.inputs.push_back(term.first);
  }
  flow_->symbols.push_back(std::move(symbol));
  return Linear::of(flow_->symbols.size() - 1);
}

SymbolicState SymbolicStepper::joined(const SymbolicState& a, const SymbolicState& b) {
  SymbolicState both = a;
  both.insert(b.begin(), b.end());
  for (auto& [symbol, value] : both) {
    const Linear one = value_in(a, symbol);
    const Linear other = value_in(b, symbol);
    const std::int64_t gap = other.plus(one, -1).constant;
    if (one.terms != other.terms || gap > greatest_factor || gap < -greatest_factor) {
      value = opaque({one, other});
    } else if (gap != 0) {
      // A step that only one path takes.
      const bool starts_at_one = std::abs(static_cast<double>(one.constant)) <
                                 std::abs(static_cast<double>(other.constant));
      value = starts_at_one ? one.plus(opaque({}, 1), gap) : other.plus(opaque({}, 1), -gap);
    }
  }
  return both;
}

std::optional<std::int64_t> SymbolicStepper::defined_value(const Linear& address, int bytes) const {
  if (!address.terms.empty() || bytes > 8) return std::nullopt;
  for (const LinkedSection& section : program_->object.sections) {
    const std::int64_t at = wrapping_add(address.constant, section.address, -1);
    if (at < 0 || at > std::ssize(section.bytes) - bytes) continue;
    std::int64_t value = 0;
    std::memcpy(&value, &section.bytes[at], bytes);
    return value;
  }
  return std::nullopt;
}

bool SymbolicStepper::is_fixed(const Linear& address) const {
  return std::ranges::all_of(address.terms, [&](const auto& term) {
    return flow_->symbols[term.first].is_variable() && !varying_.contains(term.first);
  });
}

std::optional<AddressParts> address_parts_of(const Statement& statement) {
  ZydisDecoding decoding;
  if (!zydis_decode(statement.bytes, decoding)) return std::nullopt;
  for (const ZydisDecodedOperand& operand : decoding.operands()) {
    if (is_data_access(decoding.instruction, operand) && operand.mem.type == ZYDIS_MEMOP_TYPE_MEM) {
      return parts_of(statement, operand);
    }
  }
  return std::nullopt;
}

}  // namespace uopscope

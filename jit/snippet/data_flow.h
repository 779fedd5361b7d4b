#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "jit/snippet/linear.h"
#include "jit/snippet/region.h"

// What one iteration computes, in terms of the values that it starts with. In
//
//     movzx edx, byte ptr [rdi + rax]
//     add   rax, 1
//     cmp   rsi, rax
//     jne   loop
//
// there is an access at rdi + rax, rax ends as rax + 1, and the exit tests rsi - rax - 1.
namespace uopscope {

// The first symbols are the registers' starting values: the general-purpose ones by number, then:
inline constexpr SymbolId gpr_count = 16;
inline constexpr SymbolId first_vector_symbol = gpr_count;
inline constexpr SymbolId first_mask_symbol = first_vector_symbol + 32;
inline constexpr SymbolId flags_symbol = first_mask_symbol + 8;
inline constexpr SymbolId x87_symbol = flags_symbol + 1;  // And MMX.
inline constexpr SymbolId register_symbols = x87_symbol + 1;

struct Symbol {
  enum class Kind : std::uint8_t {
    reg,
    cell,    // The starting value of an integer at a fixed address, such as a stack slot.
    load,    // What one access reads elsewhere.
    opaque,  // The result of arithmetic that is not linear.
  };

  Kind kind = Kind::reg;
  std::size_t access = 0;  // Of a cell or a load.
  std::vector<SymbolId> inputs;
  // An opaque value's greatest, if that is small whatever its inputs are.
  std::optional<std::int64_t> bound;
  // An opaque value that is no greater than this input: its mask or its divisor.
  std::optional<SymbolId> limit;

  [[nodiscard]] bool is_variable() const { return kind == Kind::reg || kind == Kind::cell; }
};

struct Access {
  std::size_t statement = 0;
  Linear address;
  int bytes = 0;
  Element element = Element::integer;
  int element_bytes = 0;
  bool writes = false;
  bool needs_alignment = false;
  std::optional<SymbolId> value;
};

struct BranchTest {
  std::size_t statement = 0;
  Linear tested;  // The branch changes direction where this crosses zero.
};

struct DataFlow {
  std::vector<Symbol> symbols;
  // For each variable that an iteration changes, its value at the end.
  std::map<SymbolId, Linear> ends;
  std::vector<Access> accesses;
  std::vector<BranchTest> exits;
  std::vector<BranchTest> branches;  // Those that stay inside.
  // Values that must be small and not zero: divisors and the lengths of strings.
  std::set<SymbolId> small_counts;
  std::set<SymbolId> upper_dividends;

  // Where the code that leads into a loop sets a register to a constant, or to another register
  // plus a constant: that constant.
  std::map<SymbolId, std::int64_t> entry_offsets;

  std::set<SymbolId> used_registers;
  std::set<SymbolId> read_registers;         // Those whose starting value is read.
  std::map<SymbolId, Element> vector_types;  // As the first reader takes them.
  RegisterClass widest_vector = RegisterClass::none;
  bool uses_vex = false;
  bool uses_x87 = false;
  bool uses_mmx = false;
  bool has_vector_masks = false;  // Gathers and masked moves, which look at elements' signs.

  [[nodiscard]] bool is_invariant(SymbolId symbol) const {
    return symbols[symbol].is_variable() && !ends.contains(symbol);
  }
  // Every symbol that `values` depend on, in this iteration or through earlier ones. The search
  // does not look behind a symbol for which `stops` is true.
  [[nodiscard]] std::set<SymbolId> sources_of(
      const std::vector<Linear>& values,
      const std::function<bool(SymbolId)>& stops = nullptr) const;
};

[[nodiscard]] DataFlow data_flow_of(const Program& program, const Region& region);

// The bytes that a statement's first memory operand addresses, as base + index * scale + offset.
struct AddressParts {
  Register base;
  Register index;
  int scale = 1;
  std::int64_t offset = 0;
  int bytes = 0;
};
[[nodiscard]] std::optional<AddressParts> address_parts_of(const Statement& statement);

}  // namespace uopscope

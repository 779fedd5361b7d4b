#pragma once

#include <compare>
#include <cstdint>
#include <map>

namespace uopscope {

// An index into DataFlow::symbols.
using SymbolId = std::size_t;

// Registers wrap around, and so must the arithmetic that predicts them.
[[nodiscard]] constexpr std::int64_t wrapping_add(std::int64_t a, std::int64_t b,
                                                  std::int64_t times = 1) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) +
                                   static_cast<std::uint64_t>(b) *
                                       static_cast<std::uint64_t>(times));
}

// A constant plus multiples of unknown values.
struct Linear {
  std::map<SymbolId, std::int64_t> terms;
  std::int64_t constant = 0;

  [[nodiscard]] static Linear of(SymbolId symbol) { return {.terms = {{symbol, 1}}}; }

  [[nodiscard]] std::int64_t times(SymbolId symbol) const {
    const auto term = terms.find(symbol);
    return term == terms.end() ? 0 : term->second;
  }

  [[nodiscard]] Linear plus(const Linear& other, std::int64_t factor = 1) const {
    Linear sum{terms, wrapping_add(constant, other.constant, factor)};
    for (const auto& [symbol, count] : other.terms) {
      sum.terms[symbol] = wrapping_add(times(symbol), count, factor);
      if (sum.terms[symbol] == 0) sum.terms.erase(symbol);
    }
    return sum;
  }

  [[nodiscard]] Linear plus(std::int64_t offset) const {
    return {terms, wrapping_add(constant, offset)};
  }

  friend auto operator<=>(const Linear&, const Linear&) = default;
};

}  // namespace uopscope

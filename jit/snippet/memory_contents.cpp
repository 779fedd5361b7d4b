#include "jit/snippet/memory_contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "jit/snippet/snippet_layout.h"

namespace uopscope {
namespace {

std::uint64_t repeated_in_word(std::uint64_t element, int bytes) {
  const unsigned bits = 8 * std::bit_floor(static_cast<unsigned>(bytes));
  std::uint64_t word = bits < 64 ? element & ((1ULL << bits) - 1) : element;
  for (unsigned done = bits; done < 64; done *= 2) word |= word << done;
  return word;
}

// For the values that a half can hold exactly; others are cut short.
std::uint64_t half_bits(float number) {
  const auto bits = std::bit_cast<std::uint32_t>(number);
  const int exponent = std::clamp(static_cast<int>((bits >> 23U) & 0xffU) - 127 + 15, 0, 30);
  return (bits >> 16U & 0x8000U) | static_cast<unsigned>(exponent) << 10U |
         (exponent == 0 ? 0 : bits >> 13U & 0x3ffU);
}

// The fill of one word, without its place.
Fill word_fill(const Touched& piece, const Contents& contents) {
  using enum Contents::Kind;
  const int bytes = piece.element_bytes;
  if (contents.kind == number) return {.value = word_of(contents.number, piece.element, bytes)};
  if (piece.greatest) return {.random_bits = repeated_in_word(*piece.greatest, bytes)};
  if (piece.element != Element::integer) {
    const std::uint64_t one = word_of(1, piece.element, bytes);
    // The bits of a number just under 2 that 1.0 lacks, as far as a float has them.
    const std::uint64_t fraction = word_of(1.9999999, piece.element, bytes) & ~one;
    return {.value = one, .random_bits = contents.kind == random ? fraction : 0};
  }
  if (contents.kind == text)
    return {.value = repeated_in_word('a', 1), .random_bits = repeated_in_word(15, 1)};
  if (contents.kind == ascending) return {.bytes = bytes, .value = 1, .value_step = 1};
  return {.random_bits = ~std::uint64_t{0}};
}

}  // namespace

std::uint64_t word_of(double number, Element element, int element_bytes) {
  switch (element) {
    case Element::f16:
      return repeated_in_word(half_bits(static_cast<float>(number)), 2);
    case Element::f32:
      return repeated_in_word(std::bit_cast<std::uint32_t>(static_cast<float>(number)), 4);
    case Element::f64:
      return std::bit_cast<std::uint64_t>(number);
    case Element::f80:
      // As either half of a long double, this makes a normal number.
      return number == 0 ? 0 : 0x8000'0000'0000'3fff;
    case Element::integer:
      break;
  }
  return repeated_in_word(static_cast<std::uint64_t>(std::llround(number)), element_bytes);
}

std::string describe(const Contents& contents) {
  switch (contents.kind) {
    case Contents::Kind::plain:
      return "random integers and 1.0";
    case Contents::Kind::random:
      return "random values";
    case Contents::Kind::text:
      return "lower-case letters";
    case Contents::Kind::ascending:
      return "ascending integers";
    case Contents::Kind::number:
      break;
  }
  return fmt::format("{} in every element", contents.number);
}

bool is_snippet_memory(const Fill& fill, std::int64_t working_set_bytes) {
  const std::int64_t last = wrapping_add(fill.address, fill.step, fill.count - 1);
  const auto [low, high] = std::minmax(fill.address, last);
  const auto large = static_cast<std::int64_t>(layout::working_set);
  return (low >= layout::image && high <= layout::buffers_end - fill.bytes) ||
         (low >= large && high <= large + working_set_bytes - fill.bytes);
}

std::vector<Fill> fills_for(const std::vector<Touched>& pieces, const Contents& contents) {
  // Small values come last, since an access faults without them.
  using Kind =
      std::tuple<bool, Element, std::int64_t, std::uint64_t, std::uint64_t, int, std::int64_t>;
  std::map<Kind, std::vector<std::pair<std::int64_t, std::int64_t>>> dense;
  std::vector<Fill> sparse;
  for (const Touched& piece : pieces) {
    Fill fill = word_fill(piece, contents);
    if (piece.count > 1 && std::abs(piece.step) > piece.bytes + layout::line_bytes) {
      fill.step = piece.step;
      fill.count = piece.count;
      for (std::int64_t at = 0; at < piece.bytes; at += fill.bytes) {
        fill.address = piece.address + at;
        sparse.push_back(fill);
      }
      continue;
    }
    const std::int64_t last = piece.address + piece.step * (piece.count - 1);
    const std::int64_t low = std::min(piece.address, last);
    const int unit = piece.element == Element::f64 ? 8 : piece.element_bytes;
    dense[{piece.greatest.has_value(), piece.element, low % unit, fill.value, fill.random_bits,
           fill.bytes, fill.value_step}]
        .emplace_back(low, std::max(piece.address, last) + piece.bytes);
  }
  std::vector<Fill> fills;
  for (auto& [kind, ranges] : dense) {
    const auto& [is_small, element, phase, value, random_bits, bytes, value_step] = kind;
    std::ranges::sort(ranges);
    for (auto range = ranges.begin(); range != ranges.end();) {
      auto [low, high] = *range;
      for (; range != ranges.end() && range->first <= high; ++range) {
        high = std::max(high, range->second);
      }
      // A short field must not spill into its neighbour.
      const int width =
          std::min<int>(bytes, static_cast<int>(std::bit_floor<std::uint64_t>(high - low)));
      fills.push_back(
          {low, width, (high - low + width - 1) / width, width, value, value_step, random_bits});
    }
  }
  fills.insert(fills.end(), sparse.begin(), sparse.end());
  return fills;
}

}  // namespace uopscope

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// What must hold of each parser for any input. libFuzzer and a seeded test both drive these.
namespace uopscope {

struct ParserCheck {
  std::string_view name;
  // Throws Error if the parser refuses the input, and anything else for a fault.
  void (*check)(std::string_view input);
  // Small inputs that the parser accepts.
  std::vector<std::string> (*seeds)();

  // False if the parser refuses the input, as it may. A fault throws.
  [[nodiscard]] bool accepts(std::string_view input) const;
};

[[nodiscard]] std::span<const ParserCheck> parser_checks();

}  // namespace uopscope

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace uopscope {

// Spells out control characters as "\x1b", so that they cannot drive a terminal. Newlines stay,
// and a tab becomes a space.
[[nodiscard]] std::string printable(std::string_view text);

// The number of UTF-8 characters.
[[nodiscard]] std::size_t display_width(std::string_view text);

// At least one line, none wider than `width`. Breaks at spaces where it can, and at newlines.
[[nodiscard]] std::vector<std::string_view> wrap_text(std::string_view text, std::size_t width);

}  // namespace uopscope

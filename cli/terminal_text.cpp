#include "cli/terminal_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace uopscope {
namespace {

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

// The number of bytes in the first `width` characters.
std::size_t bytes_within(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  for (; bytes < text.size(); ++bytes) {
    if (starts_character(text[bytes]) && width-- == 0) {
      break;
    }
  }
  return bytes;
}

// Where to end a line of which `fitting` bytes fit: at a space, or else after a joining sign.
std::size_t break_position(std::string_view line, std::size_t fitting) {
  if (const auto space = line.rfind(' ', fitting); space != std::string_view::npos && space > 0) {
    return space;
  }
  const auto sign = line.find_last_of("+,/", fitting - 1);
  return sign != std::string_view::npos ? sign + 1 : fitting;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = i + 1 < text.size() ? static_cast<unsigned char>(text[i + 1]) : 0U;
    if (byte == '\t') {
      shown += ' ';
    } else if ((byte < 0x20 && byte != '\n') || byte == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // The C1 controls, in UTF-8.
      shown += fmt::format("\\x{:02x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

std::vector<std::string_view> wrap_text(std::string_view text, std::size_t width) {
  width = std::max<std::size_t>(width, 1);
  std::vector<std::string_view> lines;
  for (std::string_view line : split(text, '\n')) {
    for (auto fitting = bytes_within(line, width); fitting < line.size();
         fitting = bytes_within(line, width)) {
      lines.push_back(line.substr(0, break_position(line, fitting)));
      line = trim(line.substr(lines.back().size()));
    }
    lines.push_back(line);
  }
  return lines;
}

}  // namespace uopscope

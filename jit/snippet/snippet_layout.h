#pragma once

#include <cstdint>

#include "jit/memory_layout.h"

// How a user's code divides layout::arena.
namespace uopscope::layout {

// What a kernel keeps between passes and runs.
inline constexpr std::uint32_t snippet_state = arena;

// The user's own sections, and storage for the symbols that they leave undefined.
inline constexpr std::uint32_t image = arena + 0x100'0000;
inline constexpr std::uint32_t image_end = arena + 0x700'0000;

// What the user's pointers point at.
inline constexpr std::uint32_t buffers = image_end;
inline constexpr std::uint32_t buffers_end = arena + arena_bytes;

[[nodiscard]] constexpr std::int64_t rounded_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace uopscope::layout

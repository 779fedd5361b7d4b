#pragma once

#include <span>
#include <string_view>

#include "jit/snippet/program.h"

namespace uopscope {

inline constexpr std::size_t max_source_bytes = std::size_t{16} << 20U;

// Assembles Intel or AT&T text with GNU as. `init` may use the text's symbols, and may be in the
// other syntax. An error names the user's line.
[[nodiscard]] Program assemble_program(std::string_view text, std::string_view init = {});

// The same for machine code, which needs the assembler only if there is an `init`.
[[nodiscard]] Program assemble_program(std::span<const std::uint8_t> code,
                                       std::string_view init = {});

}  // namespace uopscope

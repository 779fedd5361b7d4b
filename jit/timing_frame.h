#pragma once

#include <span>

#include "instr_db/instruction.h"

// The fixed code around every kernel. The register contract for what it encloses:
//
// - r15 holds the trips left; every other register, the flags and the stack are free.
// - rsp starts at layout::stack, and subnormals flush to zero, so that a chain that drifts towards
//   zero does not fall into microcode assists.
// - Set-up's registers and flags reach the body unchanged.
// - Clean-up must leave rax alone, and undo anything else that the caller could see. The frame
//   itself restores the callee-saved registers, rsp, MXCSR and the direction flag.
namespace uopscope {

// Subnormals flush to zero, and every exception stays masked.
inline constexpr std::uint32_t frame_mxcsr = 0x9fc0;

struct FrameParts {
  std::span<const std::uint8_t> setup;
  std::span<const std::uint8_t> trip;
  std::span<const std::uint8_t> cleanup;
};

// Appends a whole function, starting at a multiple of 64 bytes, and returns where its trip starts,
// which is another.
std::size_t append_timed_loop(const FrameParts& parts, Bytes& code);

// How far into its function the set-up starts.
[[nodiscard]] std::size_t setup_offset();

// Appends NOPs up to the next multiple of 64 bytes.
void align_to_line(Bytes& code, std::size_t offset = 0);

}  // namespace uopscope

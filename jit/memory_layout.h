#pragma once

#include <cstdint>

// The memory that kernels may touch. It lies at a fixed address below 2 GiB, so that a kernel is
// the same bytes in every process and any 32-bit register can hold a pointer.
namespace uopscope::layout {

inline constexpr std::uint32_t base = 0x7000'0000;
inline constexpr std::uint32_t size = 0x10'0000;

// Where the timing frame keeps the caller's state.
inline constexpr std::uint32_t frame = base;

// Where each chain of a pointer chase has got to, a word each. They keep their values between jobs.
inline constexpr std::uint32_t cursors = base + 0x800;
inline constexpr std::uint32_t max_cursors = 64;

// Values that set-up loads into registers, one cache line each.
inline constexpr std::uint32_t constants = base + 0x1000;
inline constexpr std::uint32_t line_bytes = 64;
inline constexpr std::int64_t page_bytes = 0x1000;

// For helpers that pass a value through memory, and for instructions that want any pointer.
inline constexpr std::uint32_t spare = base + 0x2f00;

// Each memory operand gets a region. It reads from the first half of a page or writes to the
// second, so that no load has the low 12 address bits of an earlier store.
inline constexpr std::uint32_t regions = base + 0x4000;
inline constexpr std::uint32_t region_bytes = 0x4000;
inline constexpr std::uint32_t window_bytes = 0x800;

// With room on both sides, since a kernel may pop without pushing.
inline constexpr std::uint32_t stack = base + size - 0x1'0000;
inline constexpr std::uint32_t stack_reach = 0x2000;

// Where a kernel with Kernel::is_placed starts.
inline constexpr std::uint32_t code = 0x6000'0000;

// For a user's code and what it points at. Only the pages that it touches cost anything.
inline constexpr std::uint32_t arena = 0x6200'0000;
inline constexpr std::uint32_t arena_bytes = 0xd00'0000;

// Where a kernel that is traced writes its log.
inline constexpr std::uint32_t log = arena + 0x10'0000;
inline constexpr std::uint32_t log_bytes = 0x80'0000;

// A plan's working set may not fit below 2 GiB. This is clear of AddressSanitizer's shadow too.
inline constexpr std::uint64_t working_set = 0x2000'0000'0000;

}  // namespace uopscope::layout

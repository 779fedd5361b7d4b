#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "instr_db/cpu_identity.h"

// This machine. A CPU is a logical one, numbered as the kernel and taskset number it.
namespace uopscope {

#if defined(__x86_64__)
inline constexpr bool host_is_x86_64 = true;
#else
inline constexpr bool host_is_x86_64 = false;
#endif

// The CPU that the calling thread is on; on a hybrid, pin the thread first. Each CPU is read once.
// Throws Error(unsupported) on a host that is not x86-64.
[[nodiscard]] const CpuIdentity& host_cpu();

// As "0xa0011d5"; empty if the kernel does not tell.
[[nodiscard]] std::string microcode_version(int cpu);
[[nodiscard]] std::string kernel_release();

[[nodiscard]] std::uint64_t read_time_stamp();

[[nodiscard]] int current_cpu();
// Those that the program was allowed when this or pin_to_cpu was first called, in order.
[[nodiscard]] const std::vector<int>& allowed_cpus();

// Keeps the calling thread, and the processes that it starts, on one of the allowed CPUs. Any
// other throws Error(bad_input).
void pin_to_cpu(int cpu);
// Lets the calling thread run on all the allowed CPUs again.
void unpin();

// "0-3,8"
[[nodiscard]] std::string cpu_list_text(std::span<const int> cpus);

}  // namespace uopscope

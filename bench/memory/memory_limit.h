#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace uopscope {

// How large a working set can be without swapping or waking the out-of-memory killer.
struct MemoryRoom {
  std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max();
  // What sets it: "the container's memory limit".
  std::string_view limit;
};

// The least of what the machine, the process's control groups (version 1 or 2) and its resource
// limits leave, less a margin. Tests give a `root` with a /proc and a /sys of their own.
[[nodiscard]] MemoryRoom memory_room(const std::filesystem::path& root = "/");

// Throws Error(unsupported) if a working set does not fit, given that `held` bytes of it are in use
// already.
void require_memory_for(std::uint64_t bytes, std::uint64_t held = 0);

// From a file of lines such as "MemAvailable: 12 kB" or "inactive_file 4096".
[[nodiscard]] std::optional<std::uint64_t> bytes_in_field(const std::filesystem::path& file,
                                                          std::string_view field);

}  // namespace uopscope

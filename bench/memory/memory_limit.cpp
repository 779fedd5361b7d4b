#include "bench/memory/memory_limit.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "bench/worker_mailbox.h"
#include "jit/memory_layout.h"
#include "support/byte_size.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

// For the worker process, page tables and results.
constexpr std::uint64_t memory_margin = 32 * mebibyte;
// Mapped but mostly untouched, so only resource limits count it.
constexpr std::uint64_t workers_address_space =
    layout::size + layout::arena_bytes + WorkerMailbox::max_code_bytes;

struct CgroupFiles {
  std::string_view controller;  // As /proc/self/cgroup names it.
  std::string_view mount;
  std::string_view limit;
  std::string_view usage;
  // The field of memory.stat for the file cache that the kernel drops first.
  std::string_view reclaimable;
};

constexpr auto cgroup_files = std::to_array<CgroupFiles>({
    {"", "sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"},
    {"", "sys/fs/cgroup", "memory.high", "memory.current", "inactive_file"},
    {"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file"},
});

std::uint64_t less_or_zero(std::uint64_t from, std::uint64_t amount) {
  return from - std::min(from, amount);
}

// Nothing for "max", or for a file that is not there.
std::optional<std::uint64_t> bytes_in_file(const std::filesystem::path& file) {
  return parse_integer(read_first_line(file).value_or(""));
}

void tighten(MemoryRoom& room, std::uint64_t limit_bytes, std::uint64_t used,
             std::string_view limit) {
  const std::uint64_t bytes = less_or_zero(limit_bytes, used + memory_margin);
  if (bytes < room.bytes) {
    room = {bytes, limit};
  }
}

// Every ancestor's limit holds too. A container may see its own group as the root.
void tighten_to_cgroup(MemoryRoom& room, const std::filesystem::path& root,
                       const CgroupFiles& files, std::filesystem::path group) {
  for (group = group.relative_path();; group = group.parent_path()) {
    const std::filesystem::path folder = root / files.mount / group;
    if (const auto limit = bytes_in_file(folder / files.limit)) {
      tighten(room, *limit,
              less_or_zero(bytes_in_file(folder / files.usage).value_or(0),
                           bytes_in_field(folder / "memory.stat", files.reclaimable).value_or(0)),
              "the container's memory limit");
    }
    if (group.empty()) {
      return;
    }
  }
}

}  // namespace

std::optional<std::uint64_t> bytes_in_field(const std::filesystem::path& file,
                                            std::string_view field) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 2 || words[0] != field) {
      continue;
    }
    if (const auto value = parse_integer(words[1])) {
      return *value * (words.back() == "kB" ? 1024 : 1);
    }
  }
  return std::nullopt;
}

MemoryRoom memory_room(const std::filesystem::path& root) {
  MemoryRoom room;
  if (const auto available = bytes_in_field(root / "proc/meminfo", "MemAvailable:")) {
    tighten(room, *available, 0, "the machine's free memory");
  }
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    for (const CgroupFiles& files : cgroup_files) {
      if (std::ranges::count(split(controllers, ','), files.controller) != 0) {
        tighten_to_cgroup(room, root, files, group);
      }
    }
  }
  for (const auto& [resource, field] :
       {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      tighten(room, limit.rlim_cur,
              bytes_in_field(root / "proc/self/status", field).value_or(0) + workers_address_space,
              "the process's memory limit (ulimit)");
    }
  }
  return room;
}

void require_memory_for(std::uint64_t bytes, std::uint64_t held) {
  const MemoryRoom room = memory_room();
  if (less_or_zero(bytes, held) <= room.bytes) {
    return;
  }
  throw Error(ExitStatus::unsupported,
              fmt::format("a working set of {} does not fit: {} leaves room for {}",
                          byte_size_text(bytes), room.limit, byte_size_text(room.bytes + held)));
}

}  // namespace uopscope

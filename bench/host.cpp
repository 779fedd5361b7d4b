#include "bench/host.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#include <x86gprintrin.h>
#endif

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <mutex>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// One cpu_set_t holds 1,024 CPUs; the kernel can be built for 8,192.
using AffinityMask = std::array<cpu_set_t, 8>;
constexpr int most_cpus = 8 * sizeof(AffinityMask);

#if defined(__x86_64__)
[[gnu::target("xsave")]] std::uint64_t read_xcr0() {
  return __builtin_ia32_xgetbv(0);
}
#endif

CpuIdentity identify_this_cpu() {
#if defined(__x86_64__)
  Cpuid cpuid([](std::uint32_t leaf, std::uint32_t subleaf) {
    CpuidRegisters read;
    __cpuid_count(leaf, subleaf, read.eax, read.ebx, read.ecx, read.edx);
    return read;
  });
  return identify_cpu(cpuid, (cpuid.leaf(1).ecx & bit_OSXSAVE) != 0 ? read_xcr0() : 0);
#else
  throw Error(ExitStatus::unsupported, "this needs an x86-64 CPU, which this machine lacks");
#endif
}

std::vector<int> read_affinity() {
  AffinityMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    throw_system_error("cannot tell which CPUs are allowed");
  }
  std::vector<int> cpus;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

void set_affinity(std::span<const int> cpus) {
  AffinityMask mask{};
  for (const int cpu : cpus) {
    CPU_SET_S(cpu, sizeof mask, mask.data());
  }
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
    throw_system_error("cannot move to CPU " + cpu_list_text(cpus), ExitStatus::unsupported);
  }
}

}  // namespace

const CpuIdentity& host_cpu() {
  static std::mutex mutex;
  static std::map<int, CpuIdentity> by_cpu;
  const std::scoped_lock lock(mutex);
  int cpu = current_cpu();
  while (!by_cpu.contains(cpu)) {
    CpuIdentity identity = identify_this_cpu();
    // A thread that moved meanwhile may have read the leaves of two kinds of core.
    if (const int before = std::exchange(cpu, current_cpu()); before == cpu) {
      by_cpu.emplace(cpu, std::move(identity));
    }
  }
  return by_cpu.at(cpu);
}

std::string microcode_version(int cpu) {
  std::ifstream info("/proc/cpuinfo");
  std::optional<std::int64_t> described;
  for (std::string line; std::getline(info, line);) {
    const auto pieces = split(line, ':');
    if (trim(pieces.front()) == "processor") {
      described = parse_integer(pieces.back());
    } else if (trim(pieces.front()) == "microcode" && described == cpu) {
      return std::string(trim(pieces.back()));
    }
  }
  return "";
}

std::string kernel_release() {
  utsname names{};
  return uname(&names) == 0 ? names.release : "";
}

std::uint64_t read_time_stamp() {
#if defined(__x86_64__)
  return __rdtsc();
#else
  return 0;
#endif
}

int current_cpu() {
  const int cpu = sched_getcpu();
  if (cpu < 0) {
    throw_system_error("cannot tell which CPU this is", ExitStatus::unsupported);
  }
  return cpu;
}

const std::vector<int>& allowed_cpus() {
  static const std::vector<int> cpus = read_affinity();
  return cpus;
}

void pin_to_cpu(int cpu) {
  if (!std::ranges::binary_search(allowed_cpus(), cpu)) {
    throw Error(ExitStatus::bad_input, fmt::format("CPU {} is not among those allowed here: {}",
                                                   cpu, cpu_list_text(allowed_cpus())));
  }
  set_affinity({&cpu, 1});
}

void unpin() {
  set_affinity(allowed_cpus());
}

std::string cpu_list_text(std::span<const int> cpus) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) {
      ++last;
    }
    ranges.push_back(first == last ? std::to_string(cpus[first])
                                   : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(ranges, ",");
}

}  // namespace uopscope

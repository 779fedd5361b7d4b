// The inputs that stand for a user's program: its code, and its counter readings.
#include <fmt/format.h>

#include <array>

#include "benchmarks/suite/draw.h"

namespace uopscope::suite {
namespace {

struct Event {
  std::string_view name;
  std::size_t most = 0;

  // From a hundredth of the most.
  [[nodiscard]] std::size_t count(Draw& draw) const { return most - draw.below(most / 100 * 99); }
};

constexpr auto events = std::to_array<Event>({{"cycles", 10'000'000'000},
                                              {"instructions", 20'000'000'000},
                                              {"branches", 1'000'000'000},
                                              {"branch-misses", 100'000'000},
                                              {"loads", 10'000'000'000},
                                              {"l1-misses", 100'000'000},
                                              {"llc-misses", 10'000'000}});

// Two general registers, two vector registers and a displacement.
constexpr auto instruction_patterns = std::to_array<std::string_view>({
    "add {0}, {1}",
    "imul {0}, {1}",
    "xor {0}, {1}",
    "shl {0}, 3",
    "lea {0}, [{1}+8]",
    "mov {0}, [rsi+{4}]",
    "mov [rdi+{4}], {0}",
    "popcnt {0}, {1}",
    "cmovz {0}, {1}",
    "vaddps ymm{2}, ymm{3}, ymm15",
    "vmulps ymm{2}, ymm{3}, [rsi+{4}]",
    "vpaddd ymm{2}, ymm{3}, ymm14",
    "vpshufb ymm{2}, ymm{3}, ymm14",
    "vfmadd231ps ymm{2}, ymm{3}, ymm15",
    "vmovups [rdi+{4}], ymm{2}",
    "vpsadbw ymm{2}, ymm{3}, ymm14",
    "vpand ymm{2}, ymm{3}, ymm14",
    "sub {0}, {1}",
    "ror {0}, 7",
    "vpermq ymm{2}, ymm{3}, 27",
});

}  // namespace

std::string counter_table(std::size_t kernels, Seed seed) {
  Draw draw(seed);
  std::string csv = "name";
  for (const Event& event : events) csv += fmt::format(",{}", event.name);
  for (std::size_t kernel = 0; kernel < kernels; ++kernel) {
    csv += fmt::format("\nkernel {}", kernel);
    for (const Event& event : events) csv += fmt::format(",{}", event.count(draw));
  }
  return csv + '\n';
}

std::string perf_stat_text(std::size_t kernels, Seed seed) {
  Draw draw(seed);
  std::string text;
  for (std::size_t kernel = 0; kernel < kernels; ++kernel) {
    text += fmt::format(" Performance counter stats for './kernel {}':\n\n", kernel);
    for (const Event& event : events) {
      text += fmt::format("{:>18}      {}\n", fmt::group_digits(event.count(draw)), event.name);
    }
    text += "\n       1.424528639 seconds time elapsed\n\n";
  }
  return text;
}

std::string snippet(std::size_t instructions, Seed seed) {
  Draw draw(seed);
  const auto general = [&] {
    return draw.one_of({"rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11"});
  };
  std::string code;
  for (std::size_t i = 0; i < instructions; ++i) {
    // Braces fix the order of the draws.
    const std::array registers{general(), general()};
    const std::array numbers{draw.below(12), draw.below(12), 32 * draw.below(32)};
    code += fmt::format(fmt::runtime(instruction_patterns.at(i % instruction_patterns.size())),
                        registers[0], registers[1], numbers[0], numbers[1], numbers[2]);
    code += '\n';
  }
  return code;
}

}  // namespace uopscope::suite

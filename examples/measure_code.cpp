#include <uopscope/core.h>

#include <array>
#include <exception>
#include <iostream>

int main() try {
  uopscope::Core core;

  const uopscope::FormFigures imul = core.measure_form("imul r64, r64");
  std::cout << imul.form << ": throughput " << imul.throughput.cycles << ", " << imul.ports << '\n';
  for (const uopscope::PairLatency& pair : imul.latencies) {
    std::cout << "  " << pair.from << " -> " << pair.to << ": " << pair.latency.cycles << '\n';
  }

  const uopscope::CodeFigures text = core.measure_snippet("imul rax, rbx; add rax, rcx");
  std::cout << "snippet: " << text.iteration.cycles << " cycles, " << text.bottleneck << '\n';

  const std::array<std::uint8_t, 4> jitted{0x48, 0x0F, 0xAF, 0xC3};  // imul rax, rbx
  std::cout << "bytes: " << core.measure_code(jitted).iteration.cycles << " cycles\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

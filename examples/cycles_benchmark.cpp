#include <uopscope/benchmark.h>

#include <cstdint>

void hash_step(benchmark::State& state) {
  std::uint64_t hash = 1;
  for (auto _ : uopscope::WithCycles(state)) {  // Instead of: for (auto _ : state)
    hash = hash * 0x9E3779B97F4A7C15 + 1;
  }
  benchmark::DoNotOptimize(hash);
}
BENCHMARK(hash_step);

// The public library, in this process. Each run makes its own Core, as a user's program does.
#include <benchmark/benchmark.h>
#include <uopscope/core.h>
#include <uopscope/cycle_meter.h>

#include "benchmarks/suite/job.h"
#include "support/files.h"

namespace uopscope::suite {
namespace {

Work in_process(std::function<void()> work) {
  return [work = std::move(work)] { return cost_in_process(work); };
}

Work measuring_forms(std::vector<std::string> names) {
  return in_process([names = std::move(names)] {
    Core core;
    for (const std::string& name : names) benchmark::DoNotOptimize(core.measure_form(name));
  });
}

Work measuring_snippet(std::string assembly) {
  return in_process([assembly = std::move(assembly)] {
    benchmark::DoNotOptimize(Core().measure_snippet(assembly));
  });
}

Work measuring_bytes(std::size_t instructions) {
  std::vector<std::uint8_t> code;
  for (std::size_t i = 0; i < instructions; ++i) {
    // add rax, rbx; add rcx, rbx; add rdx, rbx
    code.insert(code.end(), {0x48, 0x01, static_cast<std::uint8_t>(0xD8 + i % 3)});
  }
  return in_process(
      [code] { benchmark::DoNotOptimize(Core().measure_code(code, {.find_bottleneck = false})); });
}

// The laps are empty, so this is what the meter adds to a user's benchmark.
Work metering_laps(std::size_t laps) {
  return in_process([laps] {
    CycleMeter meter;
    for (std::size_t lap = 0; lap < laps; ++lap) {
      meter.start_lap();
      meter.stop_lap(1);
    }
    benchmark::DoNotOptimize(meter.reading());
  });
}

}  // namespace

std::vector<Job> library_jobs(const Workspace& workspace) {
  const std::vector<Size> code{{20}, {1000}, {10'000}};
  return {{"library_measure_form",
           "forms",
           {{1}, {5}, {50}},
           [&](std::size_t forms) { return measuring_forms(workspace.host_forms(forms)); }},
          {"library_measure_snippet", "instructions", code,
           [&](std::size_t instructions) {
             return measuring_snippet(read_file(workspace.input("code.s", instructions, snippet)));
           }},
          {"library_measure_code", "instructions, no verdict", code, measuring_bytes},
          {"library_cycle_meter", "laps", {{10}, {1000}, {10'000}}, metering_laps}};
}

}  // namespace uopscope::suite

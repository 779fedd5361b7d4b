#pragma once

#include "analysis/memory/cores_results.h"
#include "analysis/memory/memory_results.h"

// Made-up results with every kind of field, in figures that rounding leaves alone.
namespace uopscope {

inline MemoryResults sample_memory_results() {
  const CurvePoint in_l1{16384, 4};
  const CurvePoint in_memory{1U << 28U, 400, 80, true};
  return {.uarch = "zen3",
          .source = {.name = "measured", .method = "clock", .details = {{"cpu", "Test CPU"}}},
          .cpu = 2,
          .core_ghz = 4,
          .huge_page_share = 1,
          .vector_bytes = 32,
          .levels = {{.name = "L1d",
                      .reported = ReportedCache{1, 32768, {2, 3}, 4, 131072},
                      .measured_bytes = 33000,
                      .latency = in_l1,
                      .parallelism = {{1, 4}, {12, 0.333}, {32, 0.6, true, true}},
                      .useful_chains = 12,
                      .bandwidth = {{"read", 64}, {"write", 32, true}, {"copy", 32}}},
                     {.name = "L2", .reported = ReportedCache{2, 524288, {2, 3}, 4, 2097152}},
                     {.name = "memory", .latency = in_memory}},
          .curve = {in_l1, {65536, 12}, in_memory},
          .forwarding = {{"wider", "4-byte store, 8-byte load", {19, true}}},
          .crossing = {{"line", {5}, {0.667}, {2, true}}}};
}

inline CoresResults sample_cores_results() {
  return {
      .uarch = "zen3",
      .source = {.name = "measured", .method = "clock"},
      .cpus = {0, 2, 1},
      .latency_ns = {{{}, 20.5, {}}, {20.5, {}, 80}, {{}, 80, {}}},
      .groups = {{"share L3", 1, 1, 20.5, 20.5, 20.5}, {"same package", 2, 1, 80, 80, 80}},
      .messages = 1000,
      .repeats = 5,
      .contention =
          {{true, 0, {{1, {60000, 500}, 20000}, {2, {30000, 40}, 20000}}, {100, 2}, {0.9, 0.01}},
           {false, {}, {{0, {8000, 0}, 8000}}, {400, 1}, {1, 0}}},
      .not_run = {"Three senders and a receiver need 4 CPUs."}};
}

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Measuring instructions and machine code, as `uopscope measure` and `uopscope run` do. Figures are
// in core cycles. Every failure throws std::runtime_error, whose message names the cause.
namespace uopscope {

struct Figure {
  double cycles = 0;
  double spread = 0;
  bool upper_bound = false;
  std::string unstable;  // Why the figure did not settle; empty if it did.
};

struct PairLatency {
  // "op1", "op2.base", "flags", or an implicit register such as "rdx".
  std::string from;
  std::string to;
  Figure latency;
  bool independent = false;
};

struct FormFigures {
  std::string form;  // "imul r64, r64"
  std::vector<PairLatency> latencies;
  Figure throughput;  // For one instruction, in a loop.
  // These are empty where the evidence does not decide them.
  std::optional<double> uops;
  std::string ports;  // "1*p0156+1*p23"
  std::string bottleneck;
};

struct CodeOptions {
  std::string init;  // Assembly that runs first, untimed.
  std::string loop;  // The label of the loop to measure, in text that has several.
  // Without this there is only the time, which takes a tenth as long to find.
  bool find_bottleneck = true;
};

struct CodeFigures {
  Figure iteration;
  // "dependency", "ports", "front-end", "memory", "branch" or "mixed".
  std::string bottleneck;
  // In sentences: the values and the memory that the code ran with.
  std::vector<std::string> assumptions;
};

// One core of this machine. Code runs in a child process, so a fault in it is only an exception.
// The thread that makes a Core is pinned to it until it is destroyed; use it from that thread.
class Core {
 public:
  // By default a quiet one.
  explicit Core(std::optional<int> cpu = std::nullopt);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core();

  [[nodiscard]] std::string microarchitecture() const;

  // Any name of one form: "imul r64, r64", "imul rax, rbx" or "IMUL_R64_R64".
  [[nodiscard]] FormFigures measure_form(std::string_view name);
  // Straight-line code or one loop, in Intel or AT&T syntax.
  [[nodiscard]] CodeFigures measure_snippet(std::string_view assembly,
                                            const CodeOptions& options = {});
  // The same as machine code, such as a JIT's output.
  [[nodiscard]] CodeFigures measure_code(std::span<const std::uint8_t> code,
                                         const CodeOptions& options = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace uopscope

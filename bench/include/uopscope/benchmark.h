#pragma once

#include <benchmark/benchmark.h>
#include <uopscope/cycle_meter.h>

#include <algorithm>
#include <cstdint>

namespace uopscope {

// The loop of a Google Benchmark, which then also reports core cycles for one iteration:
//
//   for (auto _ : uopscope::WithCycles(state)) work();
//
// With hardware counters it adds IPC, and the bottleneck as the label. It cannot see
// State::PauseTiming, so the cycles include paused work.
class WithCycles {
 public:
  explicit WithCycles(benchmark::State& state) : state_(state), meter_(state.threads() > 1) {}

  struct End {};
  // Like Google Benchmark's own, this costs one decrement and one branch an iteration.
  class Iterator {
   public:
    struct [[maybe_unused]] Value {};

    explicit Iterator(WithCycles& loop) : loop_(&loop) {}
    [[gnu::always_inline]] Value operator*() const { return {}; }
    [[gnu::always_inline]] void operator++() { --left_; }
    [[gnu::always_inline]] bool operator!=(End /*end*/) {
      if (__builtin_expect(static_cast<long>(left_ != 0), 1) != 0) return true;
      left_ = loop_->next_lap();
      return left_ != 0;
    }

   private:
    WithCycles* loop_;
    std::int64_t left_ = 0;
  };

  [[nodiscard]] Iterator begin() { return Iterator(*this); }
  [[nodiscard]] static End end() { return {}; }

 private:
  // Returns its iterations, or 0 after the last.
  [[gnu::noinline]] std::int64_t next_lap() {
    if (lap_ > 0) meter_.stop_lap(lap_);
    const std::int64_t left = state_.max_iterations - state_.iterations();
    lap_ = std::max<std::int64_t>(1, std::min(meter_.lap_iterations(), left));
    if (!state_.KeepRunningBatch(lap_)) {
      report(meter_.reading());
      return 0;
    }
    meter_.start_lap();
    return lap_;
  }

  void report(const CycleReading& reading) {
    using benchmark::Counter;
    if (reading.cycles) state_.counters["cycles"] = Counter(*reading.cycles, Counter::kAvgThreads);
    if (reading.ipc) state_.counters["IPC"] = Counter(*reading.ipc, Counter::kAvgThreads);
    const char* between = reading.bottleneck.empty() || reading.warning.empty() ? "" : "; ";
    const std::string label = reading.bottleneck + between + reading.warning;
    if (!label.empty()) state_.SetLabel(label);
  }

  benchmark::State& state_;
  CycleMeter meter_;
  std::int64_t lap_ = 0;
};

}  // namespace uopscope

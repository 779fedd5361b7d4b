#include <uopscope/cycle_meter.h>

#include <algorithm>
#include <ctime>
#include <limits>
#include <utility>

#include "bench/counter_check.h"
#include "bench/host.h"
#include "bench/library/lap_counters.h"
#include "bench/library/thread_clock.h"
#include "bench/sampler.h"

namespace uopscope {
namespace {

// Short enough to follow the clock and to fit between a neighbour's bursts, and long enough that
// the checkpoints add under 1% to a benchmark's own time.
constexpr double lap_seconds = 1e-3;
constexpr double fastest_lap_growth = 16;

double seconds_on_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) throw_system_error("cannot read a clock");
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::optional<LapCounters> lap_counters_for(const CpuIdentity& cpu) {
  static const bool counters_work = check_counters().usable;
  if (!counters_work) return std::nullopt;
  for (const PmuRequest& request : classification_events(cpu)) {
    try {
      if (request.kind == cpu.kind) return LapCounters(request.events);
    } catch (const Error&) {
      break;  // Another program holds them. Timing still gives the cycles.
    }
  }
  return std::nullopt;
}

}  // namespace

struct CycleMeter::State {
  const CpuIdentity& cpu = host_cpu();
  bool shares_on_purpose = false;
  std::optional<LapCounters> counters = lap_counters_for(cpu);
  std::vector<MeterLap> laps;
  std::int64_t next_iterations = 1;
  // At the start of the current lap.
  Checkpoint checkpoint = thread_checkpoint();
  double cpu_seconds = 0;
  double wall_seconds = 0;
  std::uint64_t ticks = 0;
};

CycleMeter::CycleMeter(bool shares_on_purpose) : state_(std::make_unique<State>()) {
  state_->shares_on_purpose = shares_on_purpose;
}

CycleMeter::~CycleMeter() = default;

std::int64_t CycleMeter::lap_iterations() const {
  return state_->next_iterations;
}

void CycleMeter::start_lap() {
  State& state = *state_;
  state.cpu_seconds = seconds_on_clock(CLOCK_THREAD_CPUTIME_ID);
  state.wall_seconds = seconds_on_clock(CLOCK_MONOTONIC);
  if (state.counters) state.counters->start();
  state.ticks = fenced_ticks();
}

void CycleMeter::stop_lap(std::int64_t iterations) {
  State& state = *state_;
  const auto ticks = static_cast<double>(fenced_ticks() - state.ticks);
  MeterLap lap{.iterations = iterations};
  if (state.counters) state.counters->stop(lap);
  const double wall = seconds_on_clock(CLOCK_MONOTONIC) - state.wall_seconds;
  const double running = seconds_on_clock(CLOCK_THREAD_CPUTIME_ID) - state.cpu_seconds;
  const Checkpoint after = thread_checkpoint();
  // The time stamp counter runs on while the thread waits for a CPU.
  lap.sample = {std::exchange(state.checkpoint, after), after,
                running < wall ? ticks * running / wall : ticks};
  // A hybrid's counters stop while the thread is on the other kind of core.
  if (state.cpu.kind == CoreKind::uniform || host_cpu().kind == state.cpu.kind) {
    state.laps.push_back(lap);
  }
  constexpr double most_iterations = 1e15;
  const double growth = std::min(lap_seconds / std::max(running, 1e-9), fastest_lap_growth);
  state.next_iterations = static_cast<std::int64_t>(
      std::clamp(static_cast<double>(iterations) * growth, 1.0, most_iterations));
}

CycleReading CycleMeter::reading() const {
  const Microarchitecture& uarch = state_->cpu.uarch;
  QuietLevel quiet(quiet_ceiling_of(uarch));
  for (const MeterLap& lap : state_->laps) quiet.observe(lap.sample);
  return reading_of_laps(
      state_->laps,
      state_->shares_on_purpose ? std::numeric_limits<double>::infinity() : quiet.nop_cycles(),
      {.width = static_cast<double>(uarch.core.dispatch_width),
       .llc_penalty = static_cast<double>(uarch.llc_miss_penalty),
       .branch_penalty = static_cast<double>(uarch.core.branch_penalty),
       .vendor = uarch.vendor});
}

}  // namespace uopscope

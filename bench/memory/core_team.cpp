#include "bench/memory/core_team.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <ranges>
#include <set>

#include "bench/host.h"
#include "bench/memory/team_processes.h"
#include "bench/reference_runs.h"
#include "jit/memory/message_plans.h"
#include "jit/memory_layout.h"
#include "jit/reference_kernels.h"
#include "support/error.h"

namespace uopscope {
namespace {

// Where the last cache is in slices, latency depends on the line, so repeats take turns at these.
constexpr std::size_t line_choices = 16;
constexpr int warm_up_repeats = 2;
constexpr double team_warm_up_seconds = 0.001;
constexpr std::uint64_t team_clock_trips = 100;
// Time enough for the news of a start to reach every CPU.
constexpr std::uint64_t ticks_to_start = 20'000;
constexpr std::uint64_t ticks_for_each_arrival = 2000;
constexpr unsigned seconds_to_wait_for_cpus = 5;

class TeamMapping {
 public:
  TeamMapping(std::size_t bytes, int flags, std::uintptr_t address = 0)
      : start_(mmap(std::bit_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
                    flags | MAP_ANONYMOUS, -1, 0)),
        bytes_(bytes) {
    if (start_ == MAP_FAILED) {
      throw_system_error("cannot map memory", ExitStatus::unsupported);
    }
  }
  TeamMapping(const TeamMapping&) = delete;
  TeamMapping(TeamMapping&&) = delete;
  TeamMapping& operator=(const TeamMapping&) = delete;
  TeamMapping& operator=(TeamMapping&&) = delete;
  ~TeamMapping() { munmap(start_, bytes_); }

  template <typename Item>
  [[nodiscard]] std::span<Item> as() const {
    return {static_cast<Item*>(start_), bytes_ / sizeof(Item)};
  }

 private:
  void* start_;
  std::size_t bytes_;
};

class TeamCode {
 public:
  explicit TeamCode(const Kernel& kernel) : memory_(kernel.code.size(), MAP_PRIVATE) {
    const auto code = memory_.as<std::uint8_t>();
    std::ranges::copy(kernel.code, code.begin());
    if (mprotect(code.data(), code.size(), PROT_READ | PROT_EXEC) != 0) {
      throw_system_error("cannot run generated code", ExitStatus::unsupported);
    }
  }

  [[nodiscard]] KernelFunction function() const {
    return std::bit_cast<KernelFunction>(memory_.as<std::uint8_t>().data());
  }

 private:
  TeamMapping memory_;
};

// The counts run on from round to round, so nothing needs resetting.
struct TeamSignals {
  alignas(message_line_spacing) std::atomic<int> arrivals;
  alignas(message_line_spacing) std::atomic<int> meetings_held;
  std::atomic<std::uint64_t> start_ticks;
  alignas(message_line_spacing) std::atomic<int> finishes;
  std::atomic<int> spoiled_round{-1};
};

// All that the members' processes need, made before they are forked.
class TeamMatch {
 public:
  TeamMatch(std::span<const TeamMember> members, int repeats, const Kernel& clock, double tsc_hertz)
      : members_(members),
        actors_(std::ranges::count(members, false, &TeamMember::listens)),
        repeats_(repeats),
        tsc_hertz_(tsc_hertz),
        clock_(clock),
        clock_cycles_(static_cast<double>(team_clock_trips * clock.instances)),
        choice_bytes_(members.size() * message_line_spacing + layout::line_bytes),
        lines_(line_choices * choice_bytes_, MAP_SHARED),
        laps_(members.size() * repeats * sizeof(Lap), MAP_SHARED),
        signals_(new(signal_memory_.as<TeamSignals>().data()) TeamSignals{}) {}

  [[nodiscard]] std::span<Lap> laps_of(std::size_t member) const {
    return laps_.as<Lap>().subspan(member * repeats_, repeats_);
  }

  // A round counts only if every member was running when it began. Otherwise a sender on a busy
  // machine would have the line to itself, and show no contention.
  void play(std::size_t index, KernelFunction kernel) const {
    const TeamMember& member = members_[index];
    warm_up();
    alarm(seconds_for_a_repeat());
    int meetings = 0;
    for (int round = 0, repeat = -warm_up_repeats;; ++round) {
      const double cycles_per_tick = clock_cycles_ / static_cast<double>(time_clock());
      meet(++meetings);
      if (round > 0 && signals_->spoiled_round != round - 1) {
        if (++repeat == repeats_) {
          return;
        }
        alarm(seconds_for_a_repeat());
      }
      frame_.as<std::uint8_t*>()[(layout::cursors - layout::base) / sizeof(void*)] =
          &lines_.as<std::uint8_t>()[round % line_choices * choice_bytes_];
      if (!start_together(++meetings, member)) {
        signals_->spoiled_round = round;
      }
      const auto ticks = static_cast<double>(run_member(member, kernel, round));
      laps_of(index)[std::max(repeat, 0)] = {ticks * cycles_per_tick, 1e9 * ticks / tsc_hertz_};
    }
  }

 private:
  [[nodiscard]] unsigned seconds_for_a_repeat() const {
    // No trip takes a microsecond for each member.
    const std::uint64_t trips =
        std::ranges::max(members_ | std::views::transform(&TeamMember::trips));
    return seconds_to_wait_for_cpus + static_cast<unsigned>(trips * members_.size() / 1'000'000);
  }

  // Returns whether this member saw no delay.
  [[nodiscard]] bool start_together(int meeting, const TeamMember& member) const {
    const std::uint64_t arrival = read_time_stamp();
    meet(meeting);
    const std::uint64_t start = signals_->start_ticks;
    // Unsigned, so that a CPU whose counter is out of step does not wait for long.
    while (!member.listens && start - read_time_stamp() <= ticks_to_start) {
    }
    const std::uint64_t allowed = 2 * ticks_to_start + ticks_for_each_arrival * members_.size();
    return read_time_stamp() - arrival <= allowed;
  }

  [[nodiscard]] std::uint64_t run_member(const TeamMember& member, KernelFunction kernel,
                                         int round) const {
    if (member.listens) {
      while (signals_->finishes < actors_ * (round + 1)) {
        kernel(member.trips);
      }
      return 0;
    }
    const std::uint64_t ticks = kernel(member.trips);
    ++signals_->finishes;
    return ticks;
  }

  // The least of two runs, in case of an interrupt.
  [[nodiscard]] std::uint64_t time_clock() const {
    return std::min(clock_.function()(team_clock_trips), clock_.function()(team_clock_trips));
  }

  // Takes the page faults, and brings the core up to speed.
  void warm_up() const {
    const auto lines = lines_.as<std::uint8_t>();
    for (std::size_t at = 0; at < lines.size(); at += layout::page_bytes) {
      std::atomic_ref(lines[at]).fetch_add(0);
    }
    for (double ticks = 0; ticks < team_warm_up_seconds * tsc_hertz_;) {
      ticks += static_cast<double>(clock_.function()(team_clock_trips));
    }
  }

  // Waits for all the members. The last to arrive names a time at which they could start.
  void meet(int meeting) const {
    if (++signals_->arrivals == std::ssize(members_) * meeting) {
      signals_->start_ticks = read_time_stamp() + ticks_to_start;
      ++signals_->meetings_held;
    }
    while (signals_->meetings_held < meeting) {
    }
  }

  std::span<const TeamMember> members_;
  std::ptrdiff_t actors_;
  int repeats_;
  double tsc_hertz_;
  TeamCode clock_;
  double clock_cycles_;
  std::size_t choice_bytes_;
  TeamMapping frame_{layout::size, MAP_PRIVATE | MAP_FIXED_NOREPLACE, layout::base};
  TeamMapping lines_;
  TeamMapping laps_;
  TeamMapping signal_memory_{sizeof(TeamSignals), MAP_SHARED};
  TeamSignals* signals_;
};

}  // namespace

HostTeam::HostTeam(const FeatureSet& target, double tsc_hertz)
    : target_(&target), tsc_hertz_(tsc_hertz), clock_(emit_reference_kernels(target).clocks[0]) {}

std::vector<std::vector<Lap>> HostTeam::run(std::span<const TeamMember> members, int repeats) {
  std::set<int> cpus;
  for (const TeamMember& member : members) {
    if (cpus.insert(member.cpu).second) {
      continue;
    }
    throw Error(ExitStatus::bad_input,
                fmt::format("CPU {} cannot run two kernels at once", member.cpu));
  }
  const TeamMatch match(members, repeats, clock_, tsc_hertz_);
  TeamProcesses processes;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const TeamCode code(members[i].kernel);
    processes.add(members[i].cpu, [&] { match.play(i, code.function()); });
  }
  processes.finish();
  std::vector<std::vector<Lap>> laps;
  laps.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    laps.emplace_back(match.laps_of(i).begin(), match.laps_of(i).end());
  }
  return laps;
}

}  // namespace uopscope

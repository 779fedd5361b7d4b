#include "bench/host_session.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/host.h"
#include "bench/ports/port_discovery.h"
#include "bench/topology.h"

namespace uopscope {
namespace {

using namespace std::chrono_literals;

// The current CPU comes first: the kernel starts a program on the idlest one.
std::vector<int> cpus_worth_trying() {
  constexpr std::size_t most_tried = 4;
  std::vector<int> cpus = allowed_cpus();
  if (host_cpu().kind != CoreKind::uniform) {
    const auto is_efficiency = [](int cpu) {
      return host_topology().cpu(cpu).kind == CoreKind::efficiency;
    };
    if (!std::ranges::all_of(cpus, is_efficiency)) std::erase_if(cpus, is_efficiency);
  }
  std::ranges::rotate(cpus, std::ranges::find(cpus, current_cpu()));
  // Spread out, since neighbours are often threads of one core.
  std::vector<int> spread;
  const std::size_t count = std::min(most_tried, cpus.size());
  for (std::size_t i = 0; i < count; ++i) spread.push_back(cpus[i * cpus.size() / count]);
  return spread;
}

}  // namespace

HostSession::HostSession(const HostOptions& options) {
  open_quietest(options.cpu ? std::vector{*options.cpu} : cpus_worth_trying());
  use_counters(options);
}

void HostSession::use_counters(const HostOptions& options) {
  std::optional<CounterSetup> counters = choose_counters(cpu(), options.method, options.events);
  if (!counters) return;
  const int number = machine_->cpu_number();
  open(number, std::move(counters));
  // A hypervisor's counter may count, and yet not count this thread's cycles alone.
  constexpr double margin = 0.03;
  const double per_link =
      sampler_->measure(emit_reference_kernels(cpu().features).clocks[0]).cycles();
  if (std::abs(per_link - 1) <= margin) return;
  if (options.method == Method::counters || !options.events.empty()) {
    throw Error(
        ExitStatus::unsupported,
        fmt::format(
            "the cycle counter cannot be trusted: it gives a one-cycle addition {:.2f} cycles",
            per_link));
  }
  open(number);
}

void HostSession::open_quietest(const std::vector<int>& cpus) {
  constexpr double quiet_enough = 0.25;
  std::pair<double, int> quietest{2, cpus.front()};
  for (const int cpu : cpus) {
    open(cpu);
    // This also brings the core up to speed, and shows the sampler its quiet level.
    const double contended = watch(1ms).contended_share;
    if (contended <= quiet_enough) return;
    quietest = std::min(quietest, {contended, cpu});
  }
  if (quietest.second != machine_->cpu_number()) open(quietest.second);
}

HostSession::~HostSession() {
  unpin();
}

void HostSession::open(int cpu, std::optional<CounterSetup> counters) {
  sampler_.reset();
  machine_.reset();
  machine_ = std::make_unique<HostMachine>(cpu, std::move(counters));
  sampler_.emplace(*machine_);
}

const PortMap* HostSession::port_map() {
  if (!std::exchange(looked_for_ports_, true)) port_map_ = discover_ports(*sampler_);
  return port_map_ ? &*port_map_ : nullptr;
}

CoreCondition HostSession::watch(Duration duration) {
  std::vector<Trial> trials(
      8, {.kernel = emit_reference_kernels(cpu().features).clocks[0], .effort = Effort::glance});
  std::vector<Trial*> pointers;
  for (Trial& trial : trials) pointers.push_back(&trial);
  const Duration start = machine_->now();
  const std::uint64_t start_ticks = read_time_stamp();
  std::vector<Sample> samples;
  do {
    sampler_->measure(pointers);
    for (Trial& trial : trials) {
      for (const Visit& visit : std::exchange(trial.visits, {}))
        samples.insert(samples.end(), visit.begin(), visit.end());
    }
  } while (machine_->now() - start < duration);
  const std::chrono::duration<double> seconds = machine_->now() - start;
  const double tsc_hertz = static_cast<double>(read_time_stamp() - start_ticks) / seconds.count();

  const double quiet = sampler_->quiet_nop_cycles();
  std::vector<double> ticks_per_cycle;
  std::vector<double> disagreements;
  double contended = 0;
  for (const Sample& sample : samples) {
    ticks_per_cycle.push_back(sample.after.ticks_per_cycle);
    disagreements.push_back(
        std::abs(sample.after.ticks_per_cycle / sample.before.ticks_per_cycle - 1));
    contended += static_cast<double>(fault_of(sample, quiet) == SampleFault::contended);
  }
  return {.core_hertz = tsc_hertz / middle_of(std::move(ticks_per_cycle)).mean,
          .tsc_hertz = tsc_hertz,
          .nops_per_cycle = 1 / quiet,
          .contended_share = contended / static_cast<double>(samples.size()),
          .clock_disagreement = middle_of(std::move(disagreements)).mean};
}

Source HostSession::source() const {
  const CpuIdentity& identity = cpu();
  Source source{
      .kind = SourceKind::measured,
      .name = "measured",
      .method = machine_->has_counters() ? "counters" : "clock",
      .details = {
          {"cpu", identity.brand},
          {"cpuid", fmt::format("{} family {:#x} model {:#x} stepping {}", identity.vendor_id,
                                identity.family, identity.model, identity.stepping)},
          {"microcode", microcode_version(machine_->cpu_number())},
          {"kernel", kernel_release()},
          {"hypervisor", identity.hypervisor.empty() ? "none" : identity.hypervisor},
          {"date", fmt::format("{:%F}", fmt::gmtime(std::time(nullptr)))},
          {"version", UOPSCOPE_VERSION}}};
  std::erase_if(source.details, [](const auto& detail) { return detail.second.empty(); });
  return source;
}

}  // namespace uopscope

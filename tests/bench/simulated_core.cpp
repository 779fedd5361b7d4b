#include "tests/bench/simulated_core.h"

#include <algorithm>
#include <array>
#include <bit>

#include "instr_db/pmu_events.h"

namespace uopscope {
namespace {

constexpr int bits_for_each_unit = 16;
using UopsByPort = std::array<double, 64>;

// Each set's uops move in turn to its least loaded ports, until the loads are as even as can be.
UopsByPort spread_over_ports(const std::map<PortMask, double>& uops) {
  constexpr int rounds = 60;
  std::map<PortMask, UopsByPort> shares;
  UopsByPort loads{};
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [ports, count] : uops) {
      UopsByPort& share = shares[ports];
      std::vector<int> members;
      for (PortMask rest = ports; rest != 0; rest &= rest - 1)
        members.push_back(std::countr_zero(rest));
      for (const int port : members) loads.at(port) -= share.at(port);
      std::ranges::sort(members, {}, [&](int port) { return loads.at(port); });
      double level = 0;
      double total = count;
      for (std::size_t used = 0;
           used < members.size() && (used == 0 || loads.at(members[used]) < level); ++used) {
        total += loads.at(members[used]);
        level = total / static_cast<double>(used + 1);
      }
      for (const int port : members)
        loads.at(port) += share.at(port) = std::max(level - loads.at(port), 0.0);
    }
  }
  return loads;
}

}  // namespace

namespace {

// For each instance. The body runs twice, since a pair may span its end.
double fused_nops_in(const Plan& plan, const CoreDesign& core) {
  int fused = 0;
  bool has_room = false;
  for (std::size_t i = 0; core.fuses_nops && i < 2 * plan.body.size(); ++i) {
    const bool fuses = has_room && plan.body[i % plan.body.size()].form->mnemonic == "nop";
    fused += static_cast<int>(fuses);
    has_room = !fuses;
  }
  return fused / 2.0 / plan.instances;
}

}  // namespace

SimulatedCore::SimulatedCore(Design design, unsigned seed)
    : design_(std::move(design)), random_(seed) {
  if (!design_.uarch.empty()) cpu_.uarch = microarchitecture_named(design_.uarch);
  cpu_.vendor = cpu_.uarch.vendor;
  cpu_.features = (design_.uarch.empty() ? microarchitecture_named("zen3") : cpu_.uarch).features();
}

PortMask SimulatedCore::mask_of(const PortSet& set) {
  const auto unit = std::ranges::find(units_, set.unit) - units_.begin();
  if (unit == std::ssize(units_)) units_.push_back(set.unit);
  return PortMask{set.ports} << (unit * bits_for_each_unit);
}

SimulatedCore::Work SimulatedCore::work_in(const Plan& plan) {
  std::map<const Form*, double> instances;
  for (const Instruction& instruction : plan.body)
    instances[instruction.form] += 1.0 / plan.instances;
  // Intel's 512-bit code takes port 1 away from vectors.
  const bool closes_port_1 =
      cpu_.vendor == Vendor::intel && std::ranges::any_of(instances, [](const auto& each) {
        return each.first->name.find("zmm") != std::string::npos;
      });
  Work work{.slots = -fused_nops_in(plan, cpu_.uarch.core)};
  for (const auto& [form, count] : instances) {
    if (!known_.contains(form)) {
      auto row = design_.forms.find(form->name);
      if (row == design_.forms.end()) row = design_.forms.find(form->mnemonic);
      const Behaviour behaviour = row == design_.forms.end() ? Behaviour{} : row->second;
      known_[form] = {parse_port_usage(behaviour.ports).value_or(PortUsage{}), behaviour};
    }
    const auto& [usage, behaviour] = known_[form];
    work.slots += count * behaviour.slots;
    for (const auto& [uops, set] : usage) {
      PortSet open = set;
      if (closes_port_1 && form->mnemonic.starts_with('v')) open.ports &= 0xfffd;
      work.uops[mask_of(open)] += count * uops;
      work.busy_cycles[mask_of(open)] += count * uops * behaviour.hold;
    }
  }
  return work;
}

EventCounts SimulatedCore::counts_of(const Work& work) {
  const UopsByPort by_port = spread_over_ports(work.uops);
  EventCounts counts;
  for (const PmuEvent& event : pmu_of(cpu_.uarch.core).events) {
    if (event.role == PmuRole::cycles || event.role > PmuRole::port) continue;
    PortMask ports = event.role == PmuRole::executed ? ~PortMask{} : 0;
    if (const auto counted = parse_port_set(event.ports)) ports = mask_of(*counted);
    double& count = counts[std::string(event.name)] = event.role == PmuRole::slots ? work.slots : 0;
    for (std::size_t port = 0; port < by_port.size(); ++port)
      count += ((ports >> port) & 1U) != 0 ? by_port.at(port) : 0;
  }
  return counts;
}

std::vector<JobResult> SimulatedCore::run(std::span<const Job> jobs) {
  constexpr double ticks_per_cycle = 0.75;
  std::normal_distribution<double> noise(1, design_.noise);
  std::vector<JobResult> results;
  for (const Job& job : jobs) {
    const Work work = work_in(job.kernel->plan);
    std::vector<PortLoad> loads;
    for (const auto& [ports, cycles] : work.busy_cycles) loads.push_back({ports, cycles});
    const double cycles = std::max(busiest_ports(loads).cycles, work.slots / design_.width);
    JobResult& result = results.emplace_back(JobResult{.trips = 1});
    const Checkpoint quiet{ticks_per_cycle,
                           ticks_per_cycle / design_.width / (cpu_.uarch.core.fuses_nops ? 2 : 1)};
    for (int i = 0; i < job.samples; ++i)
      result.samples.push_back({quiet, quiet, cycles * ticks_per_cycle * noise(random_)});
    if (design_.has_counters && job.count_events) result.counts = counts_of(work);
    now_ += job.warm_up + std::chrono::microseconds(5 * job.samples);
  }
  return results;
}

}  // namespace uopscope

#include "bench/memory/measure_cores.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/host.h"
#include "bench/memory/cache_sharing.h"
#include "jit/memory/message_plans.h"
#include "support/error.h"

namespace uopscope {
namespace {

constexpr std::size_t most_cpus_for_all_pairs = 16;
constexpr std::size_t pairs_sampled_in_group = 24;
constexpr int most_senders_by_default = 8;

double one_way_ns(CoreTeam& team, int from, int to) {
  constexpr int round_trips = 250;
  constexpr int repeats = 32;
  const std::vector<TeamMember> members{
      {from, emit_loop(plan_ping_pong(0, team.target()), 1), round_trips},
      {to, emit_loop(plan_ping_pong(1, team.target()), 1), round_trips}};
  const std::vector<Lap> laps = team.run(members, repeats).back();
  std::vector<double> ns(laps.size());
  std::ranges::transform(laps, ns.begin(), &Lap::ns);
  return over_repeats(std::move(ns)).value / (2 * round_trips);
}

void measure_pairs(CoreTeam& team, const Topology& topology, bool all_pairs,
                   CoresResults& results) {
  const std::vector<int>& cpus = results.cpus;
  all_pairs = all_pairs || cpus.size() <= most_cpus_for_all_pairs;
  results.latency_ns.assign(cpus.size(), std::vector<std::optional<double>>(cpus.size()));
  for (const auto& [relation, pairs] : pairs_by_relation(topology, cpus)) {
    const std::size_t count =
        all_pairs ? pairs.size() : std::min(pairs.size(), pairs_sampled_in_group);
    std::vector<double> latencies;
    for (std::size_t i = 0; i < count; ++i) {
      const auto [a, b] = pairs[i * pairs.size() / count];
      latencies.push_back(one_way_ns(team, cpus[a], cpus[b]));
      results.latency_ns[a][b] = results.latency_ns[b][a] = latencies.back();
    }
    results.groups.push_back({relation, static_cast<int>(pairs.size()), static_cast<int>(count),
                              over_repeats(latencies).value, std::ranges::min(latencies),
                              std::ranges::max(latencies)});
  }
}

class ContentionRunner {
 public:
  ContentionRunner(CoreTeam& team, const CoresOptions& options)
      : team_(&team), options_(&options) {}

  Contention measure(int count, bool shared_line) {
    const std::span<const int> cpus = options_->cpus;
    Contention contention{.shared_line = shared_line};
    if (count < std::ssize(cpus)) {
      contention.receiver = cpus.front();
    }
    const std::span<const int> senders = cpus.subspan(contention.receiver ? 1 : 0, count);
    std::vector<std::vector<Lap>> together;
    if (count > 1) {
      together = send(senders, contention.receiver, shared_line);
    }
    std::vector<SenderLaps> laps;
    for (std::size_t i = 0; i < senders.size(); ++i) {
      const std::vector<Lap>& by_itself = alone(senders[i], contention.receiver);
      laps.push_back({senders[i], count > 1 ? together[i] : by_itself, by_itself});
    }
    summarise_contention(contention, laps, options_->messages);
    return contention;
  }

 private:
  std::vector<std::vector<Lap>> send(std::span<const int> senders, std::optional<int> receiver,
                                     bool shared_line) {
    constexpr std::uint64_t polls_between_checks = 2000;
    const FeatureSet& target = team_->target();
    std::vector<TeamMember> members;
    for (const int cpu : senders) {
      const int line = shared_line ? 0 : static_cast<int>(members.size());
      members.push_back({cpu, emit_loop(plan_sender(line, target), 1),
                         static_cast<std::uint64_t>(options_->messages)});
    }
    if (receiver) {
      const int lines = shared_line ? 1 : static_cast<int>(senders.size());
      members.push_back(
          {*receiver, emit_loop(plan_receiver(lines, target), 1), polls_between_checks, true});
    }
    return team_->run(members, options_->repeats);
  }

  const std::vector<Lap>& alone(int sender, std::optional<int> receiver) {
    std::vector<Lap>& laps = alone_[{sender, receiver}];
    if (laps.empty()) {
      laps = send({&sender, 1}, receiver, true).front();
    }
    return laps;
  }

  CoreTeam* team_;
  const CoresOptions* options_;
  std::map<std::pair<int, std::optional<int>>, std::vector<Lap>> alone_;
};

std::set<int> sender_counts(const CoresOptions& options) {
  if (options.senders) {
    return {*options.senders};
  }
  const int most = std::min(most_senders_by_default, static_cast<int>(options.cpus.size()) - 1);
  std::set<int> counts{2, most};
  for (int count = 1; count < most; count *= 2) {
    counts.insert(count);
  }
  return counts;
}

}  // namespace

void require_enough_cpus(const CoresOptions& options) {
  const int needed = std::max(2, options.senders.value_or(0));
  if (std::ssize(options.cpus) >= needed) {
    return;
  }
  std::vector<int> cpus = options.cpus;
  std::ranges::sort(cpus);
  throw Error(
      ExitStatus::unsupported,
      fmt::format(
          "{} {} CPUs, since two spinning threads never share one, but only CPU{} {} "
          "may be used",
          needed > 2 ? fmt::format("{} senders need", needed) : "traffic between cores needs",
          needed, cpus.size() == 1 ? "" : "s", cpu_list_text(cpus)));
}

CoresResults measure_cores(CoreTeam& team, const Topology& topology, const CoresOptions& options) {
  require_enough_cpus(options);
  CoresResults results{.cpus = grouped_by_sharing(topology, options.cpus),
                       .messages = options.messages,
                       .repeats = options.repeats};
  measure_pairs(team, topology, options.all_pairs, results);
  ContentionRunner runner(team, options);
  for (const int count : sender_counts(options)) {
    // One sender has a line to itself either way.
    if (options.shared_line || count == 1) {
      results.contention.push_back(runner.measure(count, true));
    }
    if (options.separate_lines && count > 1) {
      results.contention.push_back(runner.measure(count, false));
    }
    if (count == std::ssize(options.cpus)) {
      results.not_run.push_back(fmt::format(
          "{} senders and a receiver need {} CPUs, so these senders ran with no receiver.", count,
          count + 1));
    }
  }
  return results;
}

}  // namespace uopscope

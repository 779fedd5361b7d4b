#include "bench/parallel_sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <iterator>
#include <set>
#include <unordered_map>

#include "bench/host.h"

namespace uopscope {
namespace {

// Neighbouring forms cost about the same, so dealing them out in turn balances the work.
std::vector<const Form*> share_of(std::span<const Form* const> forms, std::size_t job,
                                  std::size_t jobs) {
  std::vector<const Form*> share;
  for (std::size_t i = job; i < forms.size(); i += jobs) share.push_back(forms[i]);
  return share;
}

void restore_order(Table& table, std::span<const Form* const> forms) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (const Form* form : forms) places.emplace(form->name, places.size());
  std::ranges::sort(table.forms, {}, [&](const Entry& entry) { return places.at(entry.form); });
  std::ranges::sort(table.skipped, {},
                    [&](const SkippedForm& skipped) { return places.at(skipped.form); });
  std::ranges::sort(table.pending, {}, [&](const std::string& name) { return places.at(name); });
}

}  // namespace

std::vector<int> other_cores(const Topology& topology, std::span<const int> allowed, int first,
                             std::size_t count) {
  std::set<int> busy;
  const auto occupy = [&](const LogicalCpu& cpu) {
    busy.insert(cpu.number);
    busy.insert(cpu.siblings.begin(), cpu.siblings.end());
  };
  occupy(topology.cpu(first));
  std::vector<int> cpus;
  for (const int number : allowed) {
    const LogicalCpu& cpu = topology.cpu(number);
    if (cpus.size() == count || busy.contains(number) || cpu.kind != topology.cpu(first).kind)
      continue;
    occupy(cpu);
    cpus.push_back(number);
  }
  if (cpus.size() < count) {
    throw Error(
        ExitStatus::unsupported,
        fmt::format(
            "--jobs {} needs that many physical cores of one kind, and only {} may be used here",
            count + 1, cpus.size() + 1));
  }
  return cpus;
}

Measurements measure_on_cores(HostSession& session, const HostOptions& host, std::size_t jobs,
                              std::span<const Form* const> forms, const MeasureOptions& options) {
  if (jobs <= 1) return measure_forms(session.sampler(), forms, options);
  std::atomic<bool> is_stopped = false;
  std::vector<std::future<Measurements>> others;
  for (const int cpu :
       other_cores(host_topology(), allowed_cpus(), session.machine().cpu_number(), jobs - 1)) {
    others.push_back(std::async(std::launch::async, [&, cpu, job = others.size() + 1] {
      HostOptions pinned = host;
      pinned.cpu = cpu;
      HostSession own(pinned);
      MeasureOptions silent = options;
      silent.keep_going = [&](std::size_t /*done*/) { return !is_stopped; };
      return measure_forms(own.sampler(), share_of(forms, job, jobs), silent);
    }));
  }
  MeasureOptions reporting = options;
  reporting.keep_going = [&](std::size_t done) {
    is_stopped = options.keep_going && !options.keep_going(std::min(done * jobs, forms.size()));
    return !is_stopped;
  };
  Measurements all = measure_forms(session.sampler(), share_of(forms, 0, jobs), reporting);
  for (std::future<Measurements>& other : others) all.append(other.get());
  restore_order(all.table, forms);
  return all;
}

}  // namespace uopscope

#include "analysis/counts/event_meanings.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "instr_db/port_usage.h"
#include "support/text.h"

namespace uopscope {
namespace {

struct CountedNames {
  Counted counted;
  // The best first. Those joined by "+" each count a part.
  std::string_view names;
};

constexpr auto counted_event_names = std::to_array<CountedNames>({
    {Counted::cycles,
     "cycles cpu-cycles core-cycles cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p "
     "cpu_clk_unhalted.core cpu_clk_unhalted.core_p ls_not_halted_cyc "
     "cpu_clk_unhalted.thread_any"},
    {Counted::instructions,
     "instructions inst_retired.any inst_retired.any_p inst_retired ex_ret_instr"},
    {Counted::branches, "branches branch-instructions br_inst_retired.all_branches ex_ret_brn"},
    {Counted::branch_misses, "branch-misses br_misp_retired.all_branches ex_ret_brn_misp"},
    {Counted::loads,
     "loads mem_inst_retired.all_loads mem_uops_retired.all_loads ls_dispatch.ld_dispatch "
     "L1-dcache-loads"},
    {Counted::stores,
     "stores mem_inst_retired.all_stores mem_uops_retired.all_stores ls_dispatch.store_dispatch "
     "L1-dcache-stores"},
    {Counted::l1_misses,
     "l1-misses l1d-misses mem_load_retired.l1_miss mem_load_uops_retired.l1_miss "
     "L1-dcache-load-misses L1-dcache-misses ls_dmnd_fills_from_sys.all"},
    {Counted::llc_misses,
     "llc-misses l3-misses mem_load_retired.l3_miss mem_load_uops_retired.l3_miss LLC-load-misses "
     "ls_dmnd_fills_from_sys.dram_io_all "
     "ls_dmnd_fills_from_sys.dram_io_near+ls_dmnd_fills_from_sys.dram_io_far "
     "ls_dmnd_fills_from_sys.mem_io_local+ls_dmnd_fills_from_sys.mem_io_remote "
     "ls_refills_from_sys.ls_mabresp_lcl_dram+ls_refills_from_sys.ls_mabresp_rmt_dram "
     "longest_lat_cache.miss"},
    {Counted::cache_misses, "cache-misses"},
    {Counted::uops,
     "uops_retired.slots uops_retired.retire_slots ex_ret_ops ex_ret_cops uops_retired.all "
     "uops_executed.thread uops_executed.core"},
    {Counted::llc_stalls, "cycle_activity.stalls_l3_miss memory_activity.stalls_l3_miss"},
    {Counted::memory_stalls,
     "cycle_activity.stalls_l2_miss memory_activity.stalls_l2_miss cycle_activity.stalls_l1d_miss "
     "memory_activity.stalls_l1d_miss cycle_activity.stalls_mem_any exe_activity.bound_on_loads"},
    {Counted::back_end_stalls,
     "cycle_activity.stalls_total stalled-cycles-backend idle-cycles-backend"},
    {Counted::front_end_stalls, "stalled-cycles-frontend idle-cycles-frontend"},
    {Counted::slots, "slots topdown.slots topdown.slots_p"},
    {Counted::retiring_slots, "topdown-retiring"},
    {Counted::speculation_slots, "topdown-bad-spec"},
    {Counted::front_end_slots, "topdown-fe-bound"},
    {Counted::back_end_slots, "topdown-be-bound"},
    {Counted::memory_slots, "topdown-mem-bound"},
    {Counted::mispredict_slots, "topdown-br-mispredict"},
});

// Intel's names, then AMD's.
constexpr auto counted_metric_names = std::to_array<CountedNames>({
    {Counted::retiring_slots, "tma_retiring retiring"},
    {Counted::speculation_slots, "tma_bad_speculation bad_speculation"},
    {Counted::front_end_slots, "tma_frontend_bound frontend_bound"},
    {Counted::back_end_slots, "tma_backend_bound backend_bound"},
    {Counted::memory_slots, "tma_memory_bound backend_bound_memory"},
    {Counted::mispredict_slots, "tma_branch_mispredicts bad_speculation_mispredicts"},
});

struct PortEventFamily {
  std::string_view prefix;  // As event_key spells it. The ports' numbers follow.
  std::string_view unit;
};

constexpr auto port_event_families = std::to_array<PortEventFamily>({
    {"uops-dispatched-port.port-", "p"},
    {"uops-executed-port.port-", "p"},
    {"uops-dispatched.port-", "p"},
    {"fpu-pipe-assignment.total", "FP"},
});

using MeaningIndex = std::unordered_map<std::string, EventMeaning>;

MeaningIndex index_meanings(std::span<const CountedNames> table) {
  MeaningIndex index;
  for (const auto& [counted, names] : table) {
    int rank = 0;
    for (const std::string_view sum : split_words(names)) {
      for (const std::string_view name : split(sum, '+')) {
        index[event_key(name)] = {.counted = counted, .rank = rank};
      }
      ++rank;
    }
  }
  return index;
}

std::optional<EventMeaning> meaning_of_port_numbers(std::string_view unit, std::string_view list) {
  PortSet set{.unit = std::string(unit)};
  for (const std::string_view number : split(list, '-')) {
    const std::int64_t port = parse_integer(number).value_or(-1);
    if (port < 0 || port > 15) {
      return std::nullopt;
    }
    set.ports = static_cast<std::uint16_t>(set.ports | (1U << port));
  }
  return EventMeaning{.port = PortCount{.ports = to_string(set), .port_count = set.size()}};
}

}  // namespace

std::string event_key(std::string_view name) {
  std::string key = to_lower(trim(name));
  std::ranges::replace_if(key, [](char c) { return c == '_' || c == ' '; }, '-');
  return key;
}

std::optional<EventMeaning> meaning_of_event(std::string_view name) {
  static const MeaningIndex index = index_meanings(counted_event_names);
  const std::string key = event_key(name);
  if (const auto found = index.find(key); found != index.end()) {
    return found->second;
  }
  for (const auto& [prefix, unit] : port_event_families) {
    if (key.starts_with(prefix)) {
      return meaning_of_port_numbers(unit, std::string_view(key).substr(prefix.size()));
    }
  }
  return std::nullopt;
}

std::optional<Counted> meaning_of_metric(std::string_view name) {
  static const MeaningIndex index = index_meanings(counted_metric_names);
  const auto found = index.find(event_key(name));
  return found != index.end() ? found->second.counted : std::nullopt;
}

}  // namespace uopscope

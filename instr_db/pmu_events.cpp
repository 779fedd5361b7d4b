#include "instr_db/pmu_events.h"

#include <algorithm>
#include <array>

namespace uopscope {
namespace {

template <std::size_t... Sizes>
constexpr auto joined_events(const std::array<PmuEvent, Sizes>&... parts) {
  std::array<PmuEvent, (Sizes + ...)> all{};
  auto next = all.begin();
  ((next = std::ranges::copy(parts, next).out), ...);
  return all;
}

// Of Intel's large cores.
constexpr auto intel_common_events = std::to_array<PmuEvent>({
    {PmuRole::cycles, "cpu_clk_unhalted.thread_p", 0x3C, 0x00},
    {PmuRole::executed, "uops_executed.thread", 0xB1, 0x01},
    {PmuRole::mite, "idq.mite_uops", 0x79, 0x04},
    {PmuRole::loads, "mem_inst_retired.all_loads", 0xD0, 0x81},
    {PmuRole::stores, "mem_inst_retired.all_stores", 0xD0, 0x82},
    {PmuRole::l1_misses, "mem_load_retired.l1_miss", 0xD1, 0x08},
    {PmuRole::llc_misses, "mem_load_retired.l3_miss", 0xD1, 0x20},
});

constexpr auto skylake_own_events = std::to_array<PmuEvent>({
    {PmuRole::slots, "uops_retired.retire_slots", 0xC2, 0x02},
    {PmuRole::ms, "idq.ms_uops", 0x79, 0x30},
    {PmuRole::port, "uops_dispatched_port.port_0", 0xA1, 0x01, "p0"},
    {PmuRole::port, "uops_dispatched_port.port_1", 0xA1, 0x02, "p1"},
    {PmuRole::port, "uops_dispatched_port.port_2", 0xA1, 0x04, "p2"},
    {PmuRole::port, "uops_dispatched_port.port_3", 0xA1, 0x08, "p3"},
    {PmuRole::port, "uops_dispatched_port.port_4", 0xA1, 0x10, "p4"},
    {PmuRole::port, "uops_dispatched_port.port_5", 0xA1, 0x20, "p5"},
    {PmuRole::port, "uops_dispatched_port.port_6", 0xA1, 0x40, "p6"},
    {PmuRole::port, "uops_dispatched_port.port_7", 0xA1, 0x80, "p7"},
});

constexpr auto sunny_cove_own_events = std::to_array<PmuEvent>({
    {PmuRole::slots, "uops_retired.slots", 0xC2, 0x02},
    {PmuRole::ms, "idq.ms_uops", 0x79, 0x30},
    {PmuRole::port, "uops_dispatched.port_0", 0xA1, 0x01, "p0"},
    {PmuRole::port, "uops_dispatched.port_1", 0xA1, 0x02, "p1"},
    {PmuRole::port, "uops_dispatched.port_2_3", 0xA1, 0x04, "p23"},
    {PmuRole::port, "uops_dispatched.port_4_9", 0xA1, 0x10, "p49"},
    {PmuRole::port, "uops_dispatched.port_5", 0xA1, 0x20, "p5"},
    {PmuRole::port, "uops_dispatched.port_6", 0xA1, 0x40, "p6"},
    {PmuRole::port, "uops_dispatched.port_7_8", 0xA1, 0x80, "p78"},
});

constexpr auto golden_cove_uop_events = std::to_array<PmuEvent>({
    {PmuRole::slots, "uops_retired.slots", 0xC2, 0x02},
    {PmuRole::ms, "idq.ms_uops", 0x79, 0x20},
});

constexpr auto golden_cove_port_events = std::to_array<PmuEvent>({
    {PmuRole::port, "uops_dispatched.port_0", 0xB2, 0x01, "p0"},
    {PmuRole::port, "uops_dispatched.port_1", 0xB2, 0x02, "p1"},
    {PmuRole::port, "uops_dispatched.port_2_3_10", 0xB2, 0x04, "p23A"},
    {PmuRole::port, "uops_dispatched.port_4_9", 0xB2, 0x10, "p49"},
    {PmuRole::port, "uops_dispatched.port_5_11", 0xB2, 0x20, "p5B"},
    {PmuRole::port, "uops_dispatched.port_6", 0xB2, 0x40, "p6"},
    {PmuRole::port, "uops_dispatched.port_7_8", 0xB2, 0x80, "p78"},
});

constexpr auto gracemont_events = std::to_array<PmuEvent>({
    {PmuRole::cycles, "cpu_clk_unhalted.core_p", 0x3C, 0x00},
    {PmuRole::slots, "uops_retired.all", 0xC2, 0x00},
    {PmuRole::ms, "uops_retired.ms", 0xC2, 0x01},
    {PmuRole::loads, "mem_uops_retired.all_loads", 0xD0, 0x81},
    {PmuRole::stores, "mem_uops_retired.all_stores", 0xD0, 0x82},
});

// AMD documents these pipes up to Zen 3. For later cores they are what uops.info counts.
constexpr auto zen_common_events = std::to_array<PmuEvent>({
    {PmuRole::cycles, "ls_not_halted_cyc", 0x76, 0x00},
    {PmuRole::port, "fpu_pipe_assignment.total0", 0x00, 0x01, "FP0"},
    {PmuRole::port, "fpu_pipe_assignment.total1", 0x00, 0x02, "FP1"},
    {PmuRole::port, "fpu_pipe_assignment.total2", 0x00, 0x04, "FP2"},
    {PmuRole::port, "fpu_pipe_assignment.total3", 0x00, 0x08, "FP3"},
    {PmuRole::loads, "ls_dispatch.ld_dispatch", 0x29, 0x01},
    {PmuRole::stores, "ls_dispatch.store_dispatch", 0x29, 0x02},
});

constexpr auto zen2_own_events = std::to_array<PmuEvent>({
    {PmuRole::slots, "ex_ret_cops", 0xC1, 0x00},
    {PmuRole::mite, "de_dis_uops_from_decoder.decoder_dispatched", 0xAA, 0x01},
    {PmuRole::llc_misses, "ls_refills_from_sys.dram", 0x43, 0x48},
});

constexpr auto events_since_zen3 = std::to_array<PmuEvent>({
    {PmuRole::slots, "ex_ret_ops", 0xC1, 0x00},
    // AMD does not document pipes 4 and 5; the encodings are those that uops.info counts.
    {PmuRole::port, "fpu_pipe_assignment.total4", 0x00, 0x10, "FP4"},
    {PmuRole::port, "fpu_pipe_assignment.total5", 0x00, 0x20, "FP5"},
    {PmuRole::llc_misses, "ls_dmnd_fills_from_sys.dram_io_all", 0x43, 0x48},
});

constexpr auto events_since_zen4 = std::to_array<PmuEvent>({
    {PmuRole::mite, "de_src_op_disp.decoder", 0xAA, 0x01},
    {PmuRole::ms, "ex_ret_ucode_ops", 0x1C2, 0x00},
});

constexpr auto skylake_events = joined_events(intel_common_events, skylake_own_events);
constexpr auto sunny_cove_events = joined_events(intel_common_events, sunny_cove_own_events);
// Its dispatch events count classes of uop, not ports.
constexpr auto lion_cove_events = joined_events(intel_common_events, golden_cove_uop_events);
constexpr auto golden_cove_events = joined_events(lion_cove_events, golden_cove_port_events);
constexpr auto zen2_events = joined_events(zen_common_events, zen2_own_events);
constexpr auto zen3_events = joined_events(zen_common_events, events_since_zen3);
constexpr auto zen4_events = joined_events(zen3_events, events_since_zen4);

struct CorePmu {
  std::string_view core;
  std::span<const PmuEvent> events;
};

constexpr auto core_pmus = std::to_array<CorePmu>({
    {"skylake", skylake_events},
    {"sunny-cove", sunny_cove_events},
    {"golden-cove", golden_cove_events},
    {"lion-cove", lion_cove_events},
    {"gracemont", gracemont_events},
    {"crestmont", gracemont_events},
    {"skymont", gracemont_events},
    {"zen2", zen2_events},
    {"zen3", zen3_events},
    {"zen4", zen4_events},
    {"zen5", zen4_events},
});

}  // namespace

const PmuEvent* PmuDescription::find(PmuRole role) const {
  const auto found = std::ranges::find(events, role, &PmuEvent::role);
  return found != events.end() ? &*found : nullptr;
}

PmuDescription pmu_of(const CoreDesign& core) {
  const auto* found = std::ranges::find(core_pmus, core.name, &CorePmu::core);
  return found != core_pmus.end() ? PmuDescription{found->events} : PmuDescription{};
}

}  // namespace uopscope

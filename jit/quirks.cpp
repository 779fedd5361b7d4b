#include "jit/quirks.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "jit/memory_layout.h"
#include "jit/timing_frame.h"

namespace uopscope {
namespace {

constexpr std::uint64_t default_x87_control = 0x37f;
// __USER_DS in Linux's descriptor table.
constexpr std::uint64_t user_data_selector = 0x2b;
// x87, SSE and AVX state.
constexpr std::array<RequiredValue, 3> xsave_components{{{"eax", 7}, {"edx", 0}}};
constexpr std::string_view xsave_note = "for the x87, SSE and AVX state";
constexpr std::string_view repeat_note = "for 64 elements, all of them visited";

// The first row that lists a form applies.
constexpr auto quirk_table = std::to_array<Quirk>({
    {.forms = "syscall|sysenter|int|int1|int3|vmfunc|enclu|enclv",
     .skip = "hands control to the kernel or the hypervisor"},
    {.forms = "ud0|ud1|ud2", .skip = "always faults"},
    {.forms = "in|out|insb|insw|insd|outsb|outsw|outsd", .skip = "needs I/O privilege"},
    {.forms = "iret*|uiret|lfs|lgs|lss|mov sreg*", .skip = "loads segment or interrupt state"},
    {.forms = "sgdt|sidt|sldt|smsw|str",
     .skip = "privileged under UMIP, where the time would be that of the kernel's emulation"},
    {.forms = "rdpmc", .skip = "faults unless the process has mapped a performance counter"},
    {.forms = "monitorx|mwaitx|umonitor|umwait|tpause", .skip = "waits for an event"},
    {.forms = "xbegin|xend|xabort", .skip = "works only as part of a transaction"},
    {.forms = "incssp*|rstorssp|saveprevssp|wrss*", .skip = "needs a shadow stack"},
    {.forms = "clui|stui|testui|senduipi", .skip = "needs user interrupts, which Linux leaves off"},
    {.forms = "enqcmd*", .skip = "needs a device's work queue"},
    {.forms = "bnd*", .skip = "needs MPX, which Linux leaves off"},
    {.forms = "tdp*|tile*|ldtilecfg|sttilecfg",
     .skip = "needs AMX tile state, which is not set up"},
    {.forms = "v4fmadd*|v4fnmadd*|vp4dpwssd*", .skip = "needs a block of four registers"},
    {.forms = "llwpcb|slwpcb|lwpins|lwpval|xstore", .skip = "needs a control block in memory"},

    {.forms = "div|idiv", .rule = ValueRule::integer_division},
    {.forms = "divp*|divs*|vdiv*|sqrt*|vsqrt*|fdiv*|fidiv*|fsqrt",
     .rule = ValueRule::float_division},
    {.forms = "f2xm1|fcos|fsin|fsincos|fptan|fpatan|fyl2x|fyl2xp1|fscale|fxtract|fprem|fprem1",
     .note = "for operands of about 0.27; the time depends on the values",
     .rule = ValueRule::transcendental},
    {.forms = "maskmovq|maskmovdqu|vmaskmovdqu",
     .rule = ValueRule::sign_masks,
     .streams_to_memory = true},
    {.forms = "vmaskmov*|vpmaskmov*|vgather*|vpgather*|vscatter*|vpscatter*",
     .rule = ValueRule::sign_masks,
     .distinct_registers = true},
    {.forms = "vfmulc*|vfcmulc*|vfmaddc*|vfcmaddc*", .distinct_registers = true},
    {.forms = "movntdqa|vmovntdqa"},
    {.forms = "vmovntdq m512*|vmovntpd m512*|vmovntps m512*",
     .note = "each writes a whole line to memory",
     .waits_for_memory = true},
    {.forms = "movnt*|vmovnt*|movdiri",
     .note = "to one line, so without memory's own limits",
     .streams_to_memory = true},
    {.forms = "movdir64b", .values = {{{"op1", layout::spare}}}, .streams_to_memory = true},
    {.forms = "clflush*|clwb|cldemote",
     .note = "for lines that are not in the cache",
     .flushes_line = true,
     .waits_for_memory = true},
    {.forms = "clzero", .values = {{{"rax", layout::spare}}}, .waits_for_memory = true},

    // A bit number in a register can reach far beyond the memory operand.
    {.forms = "bt m*|btc m*|btr m*|bts m*|lock btc*|lock btr*|lock bts*", .values = {{{"op2", 2}}}},
    {.forms = "repne cmps*", .note = repeat_note, .values = {{{"rcx", 64}, {"[rsi]", 2}}}},
    {.forms = "repne scas*", .note = repeat_note, .values = {{{"rcx", 64}, {"[rdi]", 2}}}},
    {.forms = "rep *|repe *", .note = repeat_note, .values = {{{"rcx", 64}}}},
    {.forms = "call|ret", .note = "for a call and its return together"},
    {.forms = "loop*", .note = "when taken"},
    {.forms = "enter", .note = "at nesting level 0", .values = {{{"op1", 16}, {"op2", 0}}}},
    {.forms = "leave", .values = {{{"[rbp]", layout::spare}}}},
    {.forms = "lar|lsl", .note = "for a valid selector", .values = {{{"op2", user_data_selector}}}},
    {.forms = "verr|verw",
     .note = "for a valid selector",
     .values = {{{"op1", user_data_selector}}}},
    {.forms = "cpuid",
     .note = "for leaf 0; a hypervisor intercepts it",
     .values = {{{"eax", 0}, {"ecx", 0}}}},
    {.forms = "xgetbv|rdpkru|rdpru", .values = {{{"ecx", 0}}}},
    {.forms = "wrpkru", .values = {{{"eax", 0}, {"ecx", 0}, {"edx", 0}}}},
    {.forms = "wrfsbase",
     .values = {{{"op1", 0}}},
     .save = "rdfsbase r64",
     .restore = "wrfsbase r64"},
    {.forms = "wrgsbase",
     .values = {{{"op1", 0}}},
     .save = "rdgsbase r64",
     .restore = "wrgsbase r64"},
    {.forms = "ldmxcsr|vldmxcsr",
     .note = "with an unchanged value",
     .values = {{{"op1", frame_mxcsr}}}},
    {.forms = "fldcw",
     .note = "with an unchanged value",
     .values = {{{"op1", default_x87_control}}}},
    {.forms = "fldenv", .prepare = "fnstenv m224"},
    {.forms = "frstor", .prepare = "fnsave m864"},
    {.forms = "fxrstor*", .prepare = "fxsave m4096"},
    {.forms = "xrstor*", .note = xsave_note, .values = xsave_components, .prepare = "xsave m4608"},
    {.forms = "xsave*", .note = xsave_note, .values = xsave_components},
});

struct StackEffect {
  std::string_view forms;
  int change;
};

constexpr auto x87_stack_effects = std::to_array<StackEffect>({
    {"fld|fild|fbld|fld1|fldz|fldpi|fldl*|fptan|fsincos|fxtract", 1},
    {"faddp|fsubp|fsubrp|fmulp|fdivp|fdivrp|fcomp|ficomp|fucomp|fcomip|fucomip|fstp|fstpnce|fistp|"
     "fisttp|fbstp|ffreep|fpatan|fyl2x|fyl2xp1",
     -1},
    {"fcompp|fucompp", -2},
});

}  // namespace

bool is_listed(const Form& form, std::string_view list) {
  return std::ranges::any_of(std::views::split(list, '|'), [&](const auto& piece) {
    const std::string_view item(piece.begin(), piece.end());
    if (!item.ends_with('*')) return item == form.mnemonic || item == form.name;
    const std::string_view start = item.substr(0, item.size() - 1);
    return form.mnemonic.starts_with(start) || form.name.starts_with(start);
  });
}

const Quirk& quirk_of(const Form& form) {
  static constexpr Quirk ordinary;
  // Planning asks many times about each form.
  static thread_local std::unordered_map<const Form*, const Quirk*> known;
  const Quirk*& quirk = known[&form];
  if (quirk == nullptr) {
    const auto* row = std::ranges::find_if(
        quirk_table, [&](const Quirk& candidate) { return is_listed(form, candidate.forms); });
    quirk = row == quirk_table.end() ? &ordinary : row;
  }
  return *quirk;
}

std::span<const Quirk> all_quirks() {
  return quirk_table;
}

std::string_view reason_to_skip(const Form& form) {
  return form.privileged ? "privileged" : quirk_of(form).skip;
}

int x87_stack_effect(const Form& form) {
  for (const auto& [forms, change] : x87_stack_effects) {
    if (is_listed(form, forms)) return change;
  }
  return 0;
}

}  // namespace uopscope

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/counter_check.h"
#include "bench/host.h"
#include "cli/commands.h"
#include "cli/host_options.h"
#include "cli/json_text.h"
#include "cli/output.h"
#include "instr_db/catalogue.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

using namespace std::chrono_literals;

// Long enough to meet a few of a neighbour's bursts.
constexpr Duration doctor_watch_time = 250ms;

// Each finding goes into the text and the JSON together.
struct Findings {
  Facts facts;
  nlohmann::ordered_json json;

  void add(std::string label, std::string text,
           std::initializer_list<std::pair<std::string, nlohmann::ordered_json>> fields) {
    facts.add(std::move(label), std::move(text));
    for (const auto& [key, value] : fields) json[key] = value;
  }
};

std::string_view meaning_of_contention(double share) {
  if (share < 0.1) return "quiet";
  return share < 0.8 ? "those are dropped, so measuring takes longer"
                     : "figures may be marked unstable; try another --cpu";
}

std::string counters_in_words(const CounterStatus& counters) {
  if (!counters.usable)
    return fmt::format("none: {}. To get them: {}", counters.reason, counters.remedy);
  return counters.has_uop_events
             ? "cycles and uop events"
             : "cycles; this core's uop events are unknown, or do not count here";
}

void add_identity(Findings& findings, const HostSession& session) {
  const CpuIdentity& cpu = session.cpu();
  const int number = session.machine().cpu_number();
  findings.add("CPU",
               fmt::format("{} ({} family {:#x}, model {:#x}, stepping {})", cpu.brand,
                           cpu.vendor_id, cpu.family, cpu.model, cpu.stepping),
               {{"cpu", cpu.brand},
                {"vendor", cpu.vendor_id},
                {"family", cpu.family},
                {"model", cpu.model},
                {"stepping", cpu.stepping}});
  findings.add("microarchitecture",
               cpu.uarch.is_known()
                   ? fmt::format("{} ({})", cpu.uarch.display_name, cpu.uarch.name)
                   : fmt::format("unknown, so its tables go under {} and its ports are numbered",
                                 cpu.uarch.name),
               {{"uarch", cpu.uarch.name}, {"uarch_known", cpu.uarch.is_known()}});
  constexpr auto kinds =
      std::to_array<std::string_view>({"", ", a performance core", ", an efficiency core"});
  findings.add(
      "measuring on",
      fmt::format("CPU {}{} (allowed: {})", number, kinds.at(static_cast<std::size_t>(cpu.kind)),
                  cpu_list_text(allowed_cpus())),
      {{"cpu_number", number}, {"allowed_cpus", allowed_cpus()}});
  findings.add("hypervisor", cpu.hypervisor.empty() ? "none" : cpu.hypervisor,
               {{"hypervisor", cpu.hypervisor.empty() ? nlohmann::ordered_json()
                                                      : nlohmann::ordered_json(cpu.hypervisor)}});
  findings.add("kernel", kernel_release(), {{"kernel", kernel_release()}});
  if (const std::string microcode = microcode_version(number); !microcode.empty()) {
    findings.add("microcode", microcode, {{"microcode", microcode}});
  }
}

void add_condition(Findings& findings, const CoreCondition& condition) {
  constexpr double giga = 1e9;
  findings.add("clock",
               fmt::format("{:.2f} GHz now; the time stamp counter ticks at {:.2f} GHz",
                           condition.core_hertz / giga, condition.tsc_hertz / giga),
               {{"core_ghz", json_figure(condition.core_hertz / giga)},
                {"tsc_ghz", json_figure(condition.tsc_hertz / giga)}});
  const bool chains_agree = condition.clock_disagreement < 0.02;
  findings.add(
      "clock check",
      fmt::format("two one-cycle chains differ by {:.1f}%{}", 100 * condition.clock_disagreement,
                  chains_agree ? "" : ", so figures will be marked unstable; is this an emulator?"),
      {{"clock_chains_agree", chains_agree}});
  const double share = condition.contended_share;
  findings.add("contention",
               fmt::format("another thread shared the core in {:.0f}% of samples: {}", 100 * share,
                           meaning_of_contention(share)),
               {{"contended_share", json_figure(share)}});
}

void add_abilities(Findings& findings, const HostSession& session) {
  const CounterStatus counters = check_counters();
  findings.add("counters", counters_in_words(counters),
               {{"counters", counters.usable}, {"uop_events", counters.has_uop_events}});
  const bool counts_uops = session.machine().has_counters() && counters.has_uop_events;
  findings.add("measures",
               counts_uops
                   ? "latency, throughput, ports, and uops by counter"
                   : "latency, throughput, ports and slots, by timing. Uops executed, MITE and MS "
                     "uops, --events and `classify -- PROGRAM` need counters",
               {{"method", session.source().method}});
  std::size_t present = 0;
  std::size_t measurable = 0;
  const std::vector<const Form*> forms = all_forms();
  for (const Form* form : forms) {
    if (!session.cpu().features.supports(form->isa_set)) continue;
    ++present;
    measurable += static_cast<std::size_t>(reason_to_skip(*form).empty());
  }
  findings.add("forms",
               fmt::format("{} can be measured, of the {} that this CPU has and the catalogue's {}",
                           measurable, present, forms.size()),
               {{"measurable_forms", measurable}});
}

ExitStatus examine_machine(const Arguments& arguments) {
  const Output output(arguments);
  HostSession session(host_options_of(arguments));
  Findings findings;
  add_identity(findings, session);
  add_condition(findings, session.watch(doctor_watch_time));
  add_abilities(findings, session);
  output.write(
      {.blocks = {std::move(findings.facts)},
       .json = findings.json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) +
               "\n"});
  return ExitStatus::done;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Say what this machine is and what it can measure",
          .examples = {"uopscope doctor", "uopscope doctor --cpu 3 --format json"},
          .parameters = with_host_parameters({}),
          .action = examine_machine};
}

}  // namespace uopscope

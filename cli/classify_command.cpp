#include <fmt/format.h>

#include <algorithm>

#include "analysis/counts/counter_table.h"
#include "analysis/counts/perf_stat.h"
#include "bench/counter_check.h"
#include "bench/host.h"
#include "bench/program_counts.h"
#include "cli/classify_report.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/overwrite_guard.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t largest_counter_file = 64 * mebibyte;

std::vector<KernelCounts> kernels_in_text(std::string_view text, const std::string& name) {
  auto table = read_counter_table(text);
  if (!table) {
    return read_perf_stat(text, name);
  }
  constexpr std::size_t most_warnings = 10;
  for (std::size_t i = 0; i < std::min(table->warnings.size(), most_warnings); ++i) {
    print_warning(name + ": " + table->warnings[i]);
  }
  if (table->warnings.size() > most_warnings) {
    print_warning(fmt::format("{}: and {} more", name, table->warnings.size() - most_warnings));
  }
  return std::move(table->kernels);
}

std::vector<KernelCounts> kernels_in_files(const std::vector<std::string>& paths) {
  std::vector<KernelCounts> kernels;
  for (const std::string& path : paths) {
    const std::string text = read_file(path, largest_counter_file);
    const std::string name = path == "-" ? "standard input" : path;
    std::vector<KernelCounts> found;
    try {
      found = kernels_in_text(text, name);
    } catch (const Error& error) {
      throw Error(error.status(), name + ", " + error.what());
    }
    if (found.empty()) {
      throw Error(ExitStatus::bad_input,
                  name +
                      " holds no counts. Give the output of 'perf stat', which goes to stderr "
                      "unless you add -o FILE, or a CSV table with the columns name, cycles, "
                      "instructions, branches, branch-misses, loads, l1-misses, llc-misses.");
    }
    kernels.insert(kernels.end(), std::make_move_iterator(found.begin()),
                   std::make_move_iterator(found.end()));
  }
  return kernels;
}

std::vector<KernelCounts> kernels_of_program(const std::vector<std::string>& command) {
  if (const CounterStatus counters = check_counters(); !counters.usable) {
    throw Error(ExitStatus::unsupported,
                fmt::format("cannot count the program: {}. To get counters, {}.\n"
                            "'uopscope run' finds what limits a loop without them.",
                            counters.reason, counters.remedy));
  }
  ProgramCounts counts =
      count_program(command, classification_events(host_is_x86_64 ? host_cpu() : CpuIdentity{}));
  if (counts.exit_status != 0) {
    print_warning(
        fmt::format("{} ended with status {}", in_quotes(command.front()), counts.exit_status));
  }
  return std::move(counts.kernels);
}

SourcedCostModel cost_model_for(const Microarchitecture& uarch, const Arguments& arguments) {
  std::string defaults = uarch.is_known() ? uarch.name : "a typical core";
  if (!arguments.has("--uarch")) {
    defaults += ", for this host";
  }
  SourcedCostModel costs;
  const auto choose = [&](std::string_view option, int fallback, std::string& source) {
    source = arguments.has(option) ? "given" : defaults;
    return arguments.number(option).value_or(fallback);
  };
  CostModel& model = costs.model;
  model.width = choose("--width", uarch.core.dispatch_width, costs.width_source);
  model.llc_penalty = choose("--llc-penalty", uarch.llc_miss_penalty, costs.llc_penalty_source);
  model.branch_penalty =
      choose("--branch-penalty", uarch.core.branch_penalty, costs.branch_penalty_source);
  model.load_latency = arguments.number("--load-latency").value_or(model.load_latency);
  // A saved file may come from any machine.
  if (arguments.has("--uarch") || !arguments.passthrough.empty()) {
    model.vendor = uarch.vendor;
  }
  return costs;
}

Microarchitecture assumed_microarchitecture(const Arguments& arguments) {
  if (const auto name = arguments.text("--uarch")) {
    return microarchitecture_named(*name);
  }
  const Microarchitecture host = host_is_x86_64 ? host_cpu().uarch : Microarchitecture{};
  // On a hybrid, the defaults must not depend on which core this happens to run on.
  const Microarchitecture* performance = hybrid_partner(host, CoreKind::performance);
  return performance != nullptr ? *performance : host;
}

void warn_of_host_defaults(const Arguments& arguments, const Microarchitecture& host) {
  std::vector<std::string_view> defaulted{"--width", "--llc-penalty", "--branch-penalty"};
  std::erase_if(defaulted, [&](std::string_view option) { return arguments.has(option); });
  if (arguments.has("FILE") && !arguments.has("--uarch") && !defaulted.empty()) {
    print_warning(fmt::format(
        "using this host's defaults ({}) for {}. If the counts come from another CPU, name it "
        "with --uarch.",
        host.is_known() ? host.name : "a typical core", join(defaulted, ", ")));
  }
}

ClassifyReport classify_kernels(std::vector<KernelCounts> kernels, const Microarchitecture& uarch,
                                const Arguments& arguments) {
  ClassifyReport report{.costs = cost_model_for(uarch, arguments), .kernels = std::move(kernels)};
  const Microarchitecture* efficiency = hybrid_partner(uarch, CoreKind::efficiency);
  if (efficiency != nullptr && uarch.kind == CoreKind::performance &&
      std::ranges::count(report.kernels, CoreKind::efficiency, &KernelCounts::core_kind) > 0) {
    report.efficiency_costs = cost_model_for(*efficiency, arguments);
  }
  report.results.reserve(report.kernels.size());
  for (const KernelCounts& kernel : report.kernels) {
    report.results.push_back(classify(kernel, report.model_of(kernel)));
  }
  return report;
}

ExitStatus run_classify(const Arguments& arguments) {
  const Output output(arguments);
  if (arguments.has("FILE") == !arguments.passthrough.empty()) {
    throw Error(ExitStatus::bad_input,
                "give either files of counts ('-' for standard input), or '-- PROGRAM'.\n"
                "See 'uopscope classify --help'.");
  }
  refuse_to_overwrite(arguments, {"FILE"});
  const Microarchitecture uarch = assumed_microarchitecture(arguments);
  const ClassifyReport report =
      classify_kernels(arguments.has("FILE") ? kernels_in_files(arguments.all("FILE"))
                                             : kernels_of_program(arguments.passthrough),
                       uarch, arguments);
  warn_of_host_defaults(arguments, uarch);
  if (output.format() == Format::json) {
    output.write({.json = classify_json(report)});
  } else if (output.format() == Format::csv) {
    output.write({.csv = classify_csv(report)});
  } else {
    output.write(classify_view(report));
  }
  return ExitStatus::done;
}

Parameter cost_parameter(std::string_view name, std::string_view help, std::string_view value_name,
                         double minimum) {
  return {.name = name,
          .takes = Takes::number,
          .help = help,
          .value_name = value_name,
          .minimum = minimum,
          .maximum = 1'000'000};
}

}  // namespace

Command classify_command() {
  return {
      .name = "classify",
      .summary = "Name a program's bottleneck from its hardware counters",
      .description =
          "Reads saved 'perf stat' output (plain, -x or -j), or a CSV table with the columns name, "
          "cycles, instructions, branches, branch-misses, loads, l1-misses, llc-misses. With "
          "'-- PROGRAM' it counts the program itself, where the machine has counters.",
      .examples = {"uopscope classify perf.txt --uarch skylake-x",
                   "uopscope classify kernels.csv --width 4 --llc-penalty 200 --branch-penalty 15",
                   "uopscope classify -- ./my-program input.dat"},
      .parameters =
          {{"FILE", Takes::words, "Saved counts; '-' is standard input"},
           {"--uarch", Takes::text,
            "The CPU that made the counts, for the defaults (default: this host)", "NAME"},
           cost_parameter("--width", "Instructions that can issue in a cycle", "W", 1),
           cost_parameter("--llc-penalty", "The cost of a last-level cache miss", "CYCLES", 0),
           cost_parameter("--branch-penalty", "The cost of a misprediction", "CYCLES", 0),
           cost_parameter("--load-latency", "For the loads in flight (default: 4)", "CYCLES", 1)},
      .after_dashes = "PROGRAM",
      .action = run_classify};
}

}  // namespace uopscope

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <filesystem>
#include <set>

#include "bench/counter_check.h"
#include "bench/snippet/measure_snippet.h"
#include "bench/snippet/paths.h"
#include "bench/snippet/predict_snippet.h"
#include "cli/commands.h"
#include "cli/host_options.h"
#include "cli/overwrite_guard.h"
#include "cli/run_view.h"
#include "instr_db/table_store.h"
#include "jit/snippet/assembler.h"
#include "jit/snippet/source_text.h"
#include "support/byte_size.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::uint64_t largest_working_set = std::uint64_t{4} << 30U;

// Decimal or with 0x, signed or not.
std::optional<std::int64_t> parse_register_value(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  std::string_view digits = lower;
  const bool is_negative = digits.starts_with('-');
  digits.remove_prefix(is_negative ? 1 : 0);
  const int base = digits.starts_with("0x") ? 16 : 10;
  digits.remove_prefix(base == 16 ? 2 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end()) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? 0 - value : value);
}

std::pair<SymbolId, std::int64_t> parse_register_setting(std::string_view setting) {
  const std::vector<std::string_view> parts = split(setting, '=');
  std::string name = to_lower(trim(parts[0]));
  std::erase(name, '%');
  const auto value = parts.size() == 2 ? parse_register_value(parts[1]) : std::nullopt;
  for (std::uint8_t index = 0; value && index < gpr_count; ++index) {
    if (name == name_of(Register{RegisterClass::r64, index})) return {index, *value};
    if (name == name_of(Register{RegisterClass::r32, index})) return {index, *value & 0xffff'ffff};
  }
  throw Error(
      ExitStatus::bad_input,
      fmt::format("--set takes a 32- or 64-bit register and an integer, as in rsi=64, not {}. "
                  "Use --init for other registers.",
                  in_quotes(setting)));
}

Contents parse_fill(std::string_view fill) {
  using enum Contents::Kind;
  const std::map<std::string, Contents> names{{"zero", {number, 0}},     {"zeros", {number, 0}},
                                              {"one", {number, 1}},      {"ones", {number, 1}},
                                              {"random", {random}},      {"text", {text}},
                                              {"ascending", {ascending}}};
  if (const auto named = names.find(to_lower(trim(fill))); named != names.end())
    return named->second;
  std::optional<double> value = parse_number(fill);
  if (const auto integer = parse_register_value(fill); integer && !value)
    value = static_cast<double>(*integer);
  // Beyond this, a double no longer holds every integer.
  if (value && std::abs(*value) <= 0x1p53) return {number, *value};
  throw Error(ExitStatus::bad_input,
              "--fill takes zero, one, random, text, ascending or a number up to 2^53, not " +
                  in_quotes(fill));
}

SnippetOptions snippet_options_of(const Arguments& arguments) {
  SnippetOptions options{
      .init = arguments.text("--init").value_or(""),
      .loop = arguments.text("--loop").value_or(""),
      .trips = arguments.integer("--trips"),
      .misalign = static_cast<int>(arguments.integer("--misalign").value_or(0)),
      .code_offset = static_cast<int>(arguments.integer("--code-offset").value_or(0)),
      .finds_bottleneck = !arguments.has("--no-verdict")};
  for (const std::string& setting : arguments.all("--set")) {
    const auto [reg, value] = parse_register_setting(setting);
    options.registers[reg] = value;
  }
  if (const auto fill = arguments.text("--fill")) options.contents = parse_fill(*fill);
  if (const auto size = arguments.text("--working-set")) {
    const std::uint64_t bytes = parse_byte_size(*size, "--working-set");
    if (bytes < 1024 || bytes > largest_working_set) {
      throw Error(ExitStatus::bad_input, "--working-set must be from 1K to 4G");
    }
    if (options.trips) {
      throw Error(ExitStatus::bad_input,
                  "--working-set decides the number of trips, so it takes no --trips");
    }
    options.working_set = static_cast<std::int64_t>(bytes);
  }
  return options;
}

// One loop or snippet of the input, or why it may not run.
struct RunKernel {
  std::string name;
  std::optional<Subject> subject;
  SnippetResult refused;
};

class RunInput {
 public:
  RunInput(const Arguments& arguments, const SnippetOptions& options)
      : options_(&options), is_hex_(arguments.has("--hex")) {
    const std::vector<std::string>& words = arguments.all("ASM");
    std::vector<std::string> files = arguments.all("--file");
    // As in `-f *.s`. No instruction is named like a file that exists.
    const bool are_files = std::ranges::all_of(words, [&](const std::string& word) {
      std::error_code error;
      return !files.empty() || word == "-" ||
             (contains(word, ".") && std::filesystem::is_regular_file(word, error));
    });
    if (are_files) files.insert(files.end(), words.begin(), words.end());
    if (files.empty() && words.empty()) {
      throw Error(ExitStatus::bad_input,
                  "give some code, as in `uopscope run 'imul rax, rbx'`, or a file with -f");
    }
    if (!are_files) add("", join(words, " "));
    for (const std::string& file : files) {
      // Clang writes zero bytes in the comments of its debugging information.
      const std::string text = read_file(file, max_source_bytes, ZeroBytes::allowed);
      try {
        add(files.size() > 1 ? file : "", text);
      } catch (const Error& error) {
        throw Error(error.status(),
                    fmt::format("{}: {}", file == "-" ? "standard input" : file, error.what()));
      }
    }
  }

  [[nodiscard]] const std::deque<RunKernel>& kernels() const { return kernels_; }

 private:
  void add(const std::string& file, const std::string& text) {
    const Program& program =
        programs_.emplace_back(is_hex_ ? assemble_program(parse_hex_bytes(text), options_->init)
                                       : assemble_program(text, options_->init));
    const std::vector<Region> regions = find_regions(program, options_->loop);
    for (const Region& region : regions) {
      RunKernel& kernel = kernels_.emplace_back(file);
      if (file.empty() || regions.size() > 1)
        kernel.name += (file.empty() ? "" : " ") + region.name;
      try {
        kernel.subject.emplace(program, region);
      } catch (const Error& error) {
        kernel.refused = {.is_loop = region.is_loop, .refusal = error};
      }
    }
  }

  const SnippetOptions* options_;
  bool is_hex_;
  std::deque<Program> programs_;
  std::deque<RunKernel> kernels_;
};

// Counts misses and mispredictions too, where the CPU can.
std::unique_ptr<HostSession> open_session(const HostOptions& host) {
  if (host.method != Method::clock && check_counters().usable) {
    HostOptions with_events = host;
    with_events.events = {"L1-dcache-load-misses", "branch-misses"};
    try {
      return std::make_unique<HostSession>(with_events);
    } catch (const Error& error) {
      print_note(fmt::format("Misses and mispredictions are not counted: {}", error.what()));
    }
  }
  return std::make_unique<HostSession>(host);
}

std::vector<RunReport> measured_reports(const RunInput& input, const SnippetOptions& options,
                                        const HostOptions& host) {
  const std::unique_ptr<HostSession> opened = open_session(host);
  HostSession& session = *opened;
  HostCosts costs(session.sampler());
  const Microarchitecture& uarch = session.cpu().uarch;
  std::vector<RunReport> reports;
  for (const RunKernel& kernel : input.kernels()) {
    RunReport& report = reports.emplace_back(RunReport{.kernel = kernel.name,
                                                       .uarch = uarch.name,
                                                       .cpu = uarch.display_name,
                                                       .sources = {{uarch.name, session.source()}},
                                                       .result = kernel.refused});
    try {
      if (kernel.subject)
        report.result = measure_subject(session.sampler(), costs, *kernel.subject, options);
    } catch (const Error& error) {
      report.result = {.is_loop = kernel.subject->region.is_loop, .refusal = error};
    }
  }
  return reports;
}

std::vector<RunReport> predicted_reports(const RunInput& input, const std::string& argument) {
  std::set<std::string, std::less<>> wanted;
  for (const RunKernel& kernel : input.kernels()) {
    if (!kernel.subject) continue;
    for (const Form* form : forms_in(*kernel.subject)) wanted.insert(form->name);
  }
  const std::vector<Table> tables =
      TableStore(print_warning).load(argument, [&](std::string_view form) {
        return wanted.contains(form);
      });
  const Microarchitecture& uarch = microarchitecture_named(tables.front().uarch);
  const bool is_plain_name = find_microarchitecture(argument) != nullptr;
  std::vector<RunReport> reports;
  for (const RunKernel& kernel : input.kernels()) {
    RunReport& report = reports.emplace_back(
        RunReport{.kernel = kernel.name,
                  .uarch = uarch.name,
                  .cpu = is_plain_name ? uarch.display_name
                                       : fmt::format("{} ({})", uarch.display_name, argument),
                  .is_predicted = true,
                  .result = kernel.refused});
    if (!kernel.subject) continue;
    Prediction prediction = predict_snippet(*kernel.subject, uarch, tables);
    report.result = std::move(prediction.result);
    for (const Table* table : prediction.tables)
      report.sources.push_back({table->uarch, table->source});
  }
  return reports;
}

void refuse_unused_options(const Arguments& arguments) {
  for (const char* name :
       {"--set", "--trips", "--fill", "--working-set", "--misalign", "--code-offset"}) {
    if (!arguments.has(name)) continue;
    throw Error(
        ExitStatus::bad_input,
        fmt::format("{} changes a measurement, and a prediction cannot take it into account. "
                    "Add `host` to --uarch to measure as well.",
                    name));
  }
}

ExitStatus run_command_action(const Arguments& arguments) {
  refuse_to_overwrite(arguments, {"--file", "ASM"});
  const Output output(arguments);
  const SnippetOptions options = snippet_options_of(arguments);
  std::vector<std::string> cpus = arguments.all("--uarch");
  const auto is_host = [](const std::string& cpu) { return to_lower(cpu) == "host"; };
  if (cpus.empty()) cpus.emplace_back("host");
  if (std::ranges::none_of(cpus, is_host)) refuse_unused_options(arguments);
  const RunInput input(arguments, options);

  std::vector<std::vector<RunReport>> by_cpu;
  for (const std::string& cpu : cpus) {
    std::vector<RunReport> column =
        is_host(cpu) ? measured_reports(input, options, host_options_of(arguments))
                     : predicted_reports(input, cpu);
    const bool is_new = std::ranges::none_of(by_cpu, [&](const auto& other) {
      return other[0].cpu == column[0].cpu && other[0].is_predicted == column[0].is_predicted;
    });
    if (is_new) by_cpu.push_back(std::move(column));
  }
  std::vector<RunReport> reports;
  for (std::size_t kernel = 0; kernel < input.kernels().size(); ++kernel) {
    for (std::vector<RunReport>& column : by_cpu) reports.push_back(std::move(column[kernel]));
  }
  const std::optional<Error>& first_refusal = reports.front().result.refusal;
  if (reports.size() == 1 && first_refusal)
    throw Error(first_refusal->status(), first_refusal->what());
  output.write(run_view(reports, output.format()));
  const bool has_figure =
      std::ranges::any_of(reports, [](const RunReport& report) { return !report.result.refusal; });
  return has_figure ? ExitStatus::done : first_refusal->status();
}

Parameter bounded_integer(std::string_view name, std::string_view help, double minimum,
                          double maximum) {
  return {.name = name,
          .takes = Takes::integer,
          .help = help,
          .value_name = "N",
          .minimum = minimum,
          .maximum = maximum};
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Measure a snippet or a compiler's loops, and say what limits them",
      .description =
          "The code may be in Intel or AT&T syntax and may use any register. Pointers, strides, "
          "bounds and memory are set up for it, and the output says how. Given whole functions, it "
          "measures each inner loop.",
      .examples = {"uopscope run 'imul rax, rbx; add rax, rcx'",
                   "gcc -O2 -S -o - dot.c | uopscope run -f -",
                   "uopscope run 'mov rax, [rax]' --working-set 256M",
                   "uopscope run -f avx2.s -f avx512.s --uarch skx,zen4"},
      .parameters = with_host_parameters(
          {{"ASM", Takes::words, "Instructions, separated by ';' or new lines"},
           {.name = "--file",
            .takes = Takes::words,
            .help = "Read the code from a file; - is standard input",
            .value_name = "FILE",
            .short_name = 'f'},
           {"--hex", Takes::nothing, "The code is bytes in hexadecimal"},
           {"--init", Takes::text, "Instructions to run first, untimed", "ASM"},
           {"--loop", Takes::text, "Only the loop with this label, or this function's loops",
            "LABEL"},
           {"--set", Takes::list, "A register's starting value, as in rsi=64", "REG=N"},
           bounded_integer("--trips", "Take the slope between N and 2N trips", 2, 1e6),
           {"--fill", Takes::text,
            "What memory holds: zero, one, random, text, ascending or a number", "WHAT"},
           {"--working-set", Takes::text, "Move the pointers through this much memory, as in 256M",
            "SIZE"},
           bounded_integer("--misalign", "Start each buffer N bytes past a cache line", 0, 4095),
           bounded_integer("--code-offset", "Start the code N bytes past a cache line", 0, 63),
           {"--no-verdict", Takes::nothing, "Give only the time, which is faster"},
           {"--uarch", Takes::list, "Predict from these CPUs' stored tables; host measures",
            "TABLE"}}),
      .action = run_command_action};
}

}  // namespace uopscope

#include <fmt/format.h>

#include <algorithm>

#include "bench/host.h"
#include "bench/host_session.h"
#include "bench/memory/cache_sharing.h"
#include "bench/memory/measure_cores.h"
#include "cli/commands.h"
#include "cli/cores_view.h"
#include "cli/memory_json.h"
#include "cli/memory_options.h"
#include "cli/output.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Each item is a number, or a range such as "4-7".
std::vector<int> cpus_listed(const std::vector<std::string>& items) {
  std::vector<int> cpus;
  for (const std::string& item : items) {
    const std::vector<std::string_view> ends = split(item, '-');
    const auto first = parse_integer(ends.front());
    const auto last = parse_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *last < *first) {
      throw Error(ExitStatus::bad_input,
                  "--cpus takes numbers and ranges, such as 0,4-7, not " + in_quotes(item));
    }
    for (std::int64_t cpu = *first; cpu <= *last; ++cpu) {
      if (!std::ranges::binary_search(allowed_cpus(), cpu, std::less())) {
        throw Error(ExitStatus::bad_input, fmt::format("CPU {} is not among those allowed, {}", cpu,
                                                       cpu_list_text(allowed_cpus())));
      }
      if (std::ranges::count(cpus, cpu) != 0) {
        throw Error(ExitStatus::bad_input, fmt::format("--cpus names CPU {} twice", cpu));
      }
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

CoresOptions cores_options_of(const Arguments& arguments) {
  const std::string lines = arguments.text("--lines").value_or("both");
  CoresOptions options{.cpus = arguments.has("--cpus")
                                   ? cpus_listed(arguments.all("--cpus"))
                                   : distinct_cores_first(host_topology(), allowed_cpus()),
                       .all_pairs = arguments.has("--all-pairs"),
                       .shared_line = lines != "separate",
                       .separate_lines = lines != "shared"};
  if (const auto senders = arguments.integer("--senders")) {
    options.senders = static_cast<int>(*senders);
  }
  options.messages = static_cast<int>(arguments.integer("--messages").value_or(options.messages));
  options.repeats = static_cast<int>(arguments.integer("--repeats").value_or(options.repeats));
  require_enough_cpus(options);
  return options;
}

ExitStatus cores_command_action(const Arguments& arguments) {
  const Output output(arguments);
  if (const auto file = results_to_show(arguments, "cores")) {
    output.write(cores_view(cores_results_from_json(file->text, file->origin)));
    return ExitStatus::done;
  }
  const CoresOptions options = cores_options_of(arguments);
  HostSession session({.cpu = options.cpus.front()});
  const ResultSaver saver(arguments, session.cpu().uarch.name, "cores");
  HostTeam team(session.cpu().features, session.watch(std::chrono::milliseconds(10)).tsc_hertz);
  CoresResults results = measure_cores(team, host_topology(), options);
  results.uarch = session.cpu().uarch.name;
  results.source = session.source();
  results.source.method = "clock";
  const View view = cores_view(results);
  saver.save(view.json);
  output.write(view);
  return ExitStatus::done;
}

Parameter count_parameter(std::string_view name, std::string_view help, double least, double most) {
  return {.name = name,
          .takes = Takes::integer,
          .help = help,
          .value_name = "N",
          .minimum = least,
          .maximum = most};
}

}  // namespace

Command cores_command() {
  return {
      .name = "cores",
      .summary = "Measure latency and contention between cores",
      .description =
          "Passes a cache line between pairs of CPUs, and then has senders store messages towards "
          "one receiver, to see how much and how evenly they slow each other.",
      .examples = {"uopscope cores", "uopscope cores --cpus 0,4,8 --senders 2 --lines shared",
                   "uopscope cores --all-pairs -o cores.json"},
      .parameters = with_stored_result_parameters(
          {{"--cpus", Takes::list, "Only these CPUs, as in 0,4-7: the receiver, then the senders",
            "LIST"},
           {"--all-pairs", Takes::nothing, "Measure every pair, even of more than 16 CPUs"},
           count_parameter("--senders", "This many senders; by default 1, 2, 4 and 8", 1, 4096),
           {"--lines",
            Takes::text,
            "The senders' cache lines; by default both kinds",
            "KIND",
            {"shared", "separate", "both"}},
           count_parameter("--messages", "From each sender; by default 1000", 1, 1'000'000),
           count_parameter("--repeats", "Of each contention run; by default 101", 5, 10'000)}),
      .action = cores_command_action};
}

}  // namespace uopscope

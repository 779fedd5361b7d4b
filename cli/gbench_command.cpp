#include "cli/commands.h"
#include "cli/form_options.h"
#include "cli/gbench/form_benchmarks.h"
#include "cli/host_options.h"
#include "jit/quirks.h"

namespace uopscope {
namespace {

ExitStatus run_gbench(const Arguments& arguments) {
  const FormQuery query = form_query_of(arguments);
  std::vector<const Form*> forms = select_forms(query);
  HostSession session(host_options_of(arguments));
  forms = supported_forms(std::move(forms), query, session.cpu());
  // A form that is named and cannot run is reported as a failed benchmark, with the reason.
  if (query.names.empty()) {
    std::erase_if(forms, [](const Form* form) { return !reason_to_skip(*form).empty(); });
  }
  SingleFigures figures(session, !arguments.has("--no-ports"));
  return run_form_benchmarks(session, figures, forms, arguments.passthrough);
}

}  // namespace

Command gbench_command() {
  return {
      .name = "gbench",
      .summary = "Run forms' latency and throughput kernels as Google Benchmarks",
      .description =
          "Every --benchmark_NAME=VALUE flag goes to Google Benchmark. An iteration is one "
          "instruction; cycles and uops are counters, and the label has the ports and the "
          "bottleneck. Without a FORM, it registers every form that this CPU has.",
      .examples = {"uopscope gbench 'imul r64, r64'",
                   "uopscope gbench --isa bmi2 --benchmark_filter=throughput",
                   "uopscope gbench vpsadbw --benchmark_repetitions=9 --benchmark_out=before.json"},
      .parameters = with_host_parameters(with_form_parameters(
          {}, {{"--no-ports", Takes::nothing, "Leave out ports, uops and the bottleneck"}})),
      .has_formats = false,
      .passthrough_prefix = "--benchmark_",
      .action = run_gbench};
}

}  // namespace uopscope

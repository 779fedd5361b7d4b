#include "cli/gbench/worker_reporter.h"

namespace uopscope {
namespace {

// Version 1.8 renamed the field.
bool benchmark_run_failed(const auto& run) {
  if constexpr (requires { run.skipped; }) {
    return static_cast<bool>(run.skipped);
  } else {
    return run.error_occurred;
  }
}

}  // namespace

bool WorkerReporter::ReportContext(const Context& context) {
  inner_->SetOutputStream(&GetOutputStream());
  inner_->SetErrorStream(&GetErrorStream());
  return inner_->ReportContext(context);
}

void WorkerReporter::ReportRuns(const std::vector<Run>& runs) {
  std::vector<Run> corrected = runs;
  for (Run& run : corrected) {
    run.cpu_accumulated_time = run.real_accumulated_time;
    saw_failure_ = saw_failure_ || benchmark_run_failed(run);
  }
  inner_->ReportRuns(corrected);
}

std::unique_ptr<benchmark::BenchmarkReporter> file_reporter_for(std::string_view format) {
  using benchmark::ConsoleReporter;
  if (format == "console") return std::make_unique<ConsoleReporter>(ConsoleReporter::OO_None);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  if (format == "csv") return std::make_unique<benchmark::CSVReporter>();
#pragma GCC diagnostic pop
  return std::make_unique<benchmark::JSONReporter>();
}

}  // namespace uopscope

#include "cli/gbench/worker_reporter.h"

#include <cmath>

// Google Benchmark deprecates its CSV reporter, but still offers it to users.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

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
    // The variation of a counter that is always 0 is NaN, which JSON cannot hold.
    for (auto& [name, counter] : run.counters) {
      if (std::isnan(counter.value)) counter.value = 0;
    }
    // CSV takes its columns from the first run, and aborts if a later one has more.
    if (!first_counters_) first_counters_ = run.counters;
    if (dynamic_cast<benchmark::CSVReporter*>(inner_) != nullptr) {
      std::erase_if(run.counters,
                    [&](const auto& each) { return !first_counters_->contains(each.first); });
    }
    saw_failure_ = saw_failure_ || benchmark_run_failed(run);
  }
  inner_->ReportRuns(corrected);
}

std::unique_ptr<benchmark::BenchmarkReporter> file_reporter_for(std::string_view format) {
  using benchmark::ConsoleReporter;
  if (format == "console") return std::make_unique<ConsoleReporter>(ConsoleReporter::OO_None);
  if (format == "csv") return std::make_unique<benchmark::CSVReporter>();
  return std::make_unique<benchmark::JSONReporter>();
}

}  // namespace uopscope

#pragma GCC diagnostic pop

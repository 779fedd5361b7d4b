#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <optional>
#include <string_view>

namespace uopscope {

// Kernels run in a worker process, whose CPU time Google Benchmark cannot see. They never wait, so
// this gives their real time as their CPU time too, mends what would break a format, and leaves the
// rest to another reporter.
class WorkerReporter final : public benchmark::BenchmarkReporter {
 public:
  explicit WorkerReporter(BenchmarkReporter* inner) : inner_(inner) {}

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override { inner_->Finalize(); }

  [[nodiscard]] bool saw_failure() const { return saw_failure_; }

 private:
  BenchmarkReporter* inner_;
  std::optional<benchmark::UserCounters> first_counters_;
  bool saw_failure_ = false;
};

// For a value of --benchmark_out_format; JSON if it is empty.
[[nodiscard]] std::unique_ptr<benchmark::BenchmarkReporter> file_reporter_for(
    std::string_view format);

}  // namespace uopscope

#include "cli/gbench/form_benchmarks.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "cli/gbench/worker_reporter.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

using ReadFigure = std::function<FigureReading()>;

void label_benchmark(benchmark::State& state, const Figures& figures, bool is_throughput,
                     std::vector<std::string> remarks) {
  const auto& [kind, detail] = figures.bottleneck;
  if (is_throughput && !kind.empty()) {
    remarks.insert(remarks.begin(),
                   "bottleneck: " + kind + (detail.empty() ? "" : " (" + detail + ")"));
  }
  if (!figures.ports.empty()) remarks.insert(remarks.begin(), "ports: " + figures.ports);
  state.SetLabel(join(remarks, "; "));
}

// An iteration is one instruction, and its time is the figure. Manual time alone decides when a
// benchmark stops, so this measures for as long as the iterations asked for would take.
void run_figure(benchmark::State& state, const Figures& figures, bool is_throughput,
                const ReadFigure& read) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point start = Clock::now();
  const auto iterations = static_cast<double>(state.max_iterations);
  std::vector<FigureReading> readings{read()};
  const Seconds duration(iterations * readings.front().seconds);
  // A middle value needs three. Shorter runs are only Google Benchmark's search for a count.
  const std::size_t fewest_readings = duration < std::chrono::milliseconds(2) ? 1 : 3;
  while (readings.size() < fewest_readings || Clock::now() - start < duration) {
    readings.push_back(read());
  }
  std::ranges::sort(readings, {}, &FigureReading::cycles);
  const FigureReading& middle = readings[(readings.size() - 1) / 2];
  // Exactly that many: repetitions whose counts differ fail an assertion.
  while (state.KeepRunningBatch(state.max_iterations)) {
    state.SetIterationTime(iterations * middle.seconds);
  }
  state.counters["cycles"] = middle.cycles;
  if (figures.uops.slots) state.counters["uops"] = *figures.uops.slots;
  label_benchmark(state, figures, is_throughput, middle.remarks);
}

void register_figure(const std::string& name, SingleFigures& figures, const Form& form,
                     bool is_throughput, const ReadFigure& read) {
  const auto body = [&figures, &form, is_throughput, read](benchmark::State& state) {
    try {
      run_figure(state, figures.figures_of(form), is_throughput, read);
    } catch (const Error& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime();
}

void register_form(SingleFigures& figures, const Form& form) {
  register_figure(form.name + "/throughput", figures, form, true,
                  [&] { return figures.throughput(form); });
  for (const LatencyPair& pair : figures.pairs_of(form)) {
    register_figure(fmt::format("{}/latency/{}->{}", form.name, name_of(form, pair.from),
                                name_of(form, pair.to)),
                    figures, form, false,
                    [&figures, &form, pair] { return figures.latency(form, pair); });
  }
}

// The last one counts, as in Google Benchmark.
std::string benchmark_flag_value(std::span<const std::string> flags, std::string_view prefix) {
  std::string value;
  for (const std::string& flag : flags) {
    if (flag.starts_with(prefix)) value = flag.substr(prefix.size());
  }
  return value;
}

void initialise_google_benchmark(std::vector<std::string>& flags) {
  // The figures settle in milliseconds, so the usual half second each would be wasted.
  flags.insert(flags.begin(), {"uopscope gbench", "--benchmark_min_time=0.005"});
  std::vector<char*> words;
  words.reserve(flags.size());
  for (std::string& flag : flags) words.push_back(flag.data());
  int count = static_cast<int>(words.size());
  // It calls this for a value that it does not know, and would then exit with status 0.
  benchmark::Initialize(&count, words.data(), [] {
    throw Error(ExitStatus::bad_input,
                "a --benchmark_ flag has a value that Google Benchmark does not know. Formats are "
                "console, json and csv; time units are ns, us, ms and s");
  });
  // Version 1.7.1 takes quadratic time with no filter, so it gets one that matches everything.
  if (benchmark::GetBenchmarkFilter().empty()) benchmark::SetBenchmarkFilter("^");
  if (count > 1) {
    throw Error(ExitStatus::bad_input, "Google Benchmark does not take " + in_quotes(words[1]) +
                                           ". Its flags are written --benchmark_NAME=VALUE.");
  }
}

}  // namespace

ExitStatus run_form_benchmarks(HostSession& session, SingleFigures& figures,
                               std::span<const Form* const> forms, std::vector<std::string> flags) {
  initialise_google_benchmark(flags);
  std::unique_ptr<benchmark::BenchmarkReporter> file;
  if (const std::string path = benchmark_flag_value(flags, "--benchmark_out="); !path.empty()) {
    check_writable(path);
    file = file_reporter_for(benchmark_flag_value(flags, "--benchmark_out_format="));
  }
  const Source source = session.source();
  benchmark::AddCustomContext("uopscope_uarch", session.cpu().uarch.name);
  benchmark::AddCustomContext("uopscope_method", source.method);
  for (const Form* form : forms) register_form(figures, *form);

  WorkerReporter display(benchmark::CreateDefaultDisplayReporter());
  WorkerReporter to_file(file.get());
  if (benchmark::RunSpecifiedBenchmarks(&display, file ? &to_file : nullptr) == 0) {
    return ExitStatus::bad_input;  // It has said that the filter matches nothing.
  }
  return display.saw_failure() ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace uopscope

#include "cli/gbench/form_benchmarks.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "cli/gbench/worker_reporter.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

using ReadFigure = std::function<FigureReading()>;

// Version 1.7.1 writes a bare NaN, which is not JSON, for the variation of a counter that is 0.
void set_counter_unless_zero(benchmark::State& state, const char* name, double value) {
  if (value > 0) state.counters[name] = value;
}

void label_benchmark(benchmark::State& state, const Figures& figures, bool is_throughput,
                     std::vector<std::string> remarks) {
  const auto& [kind, detail] = figures.bottleneck;
  if (is_throughput && !kind.empty()) {
    remarks.insert(remarks.begin(), "bottleneck: " + kind + (detail.empty() ? "" : " " + detail));
  }
  if (!figures.ports.empty()) remarks.insert(remarks.begin(), figures.ports);
  state.SetLabel(join(remarks, "; "));
}

// An iteration is one instruction, and its time is the figure. Manual time alone decides when a
// benchmark stops, so each measurement counts for as many iterations as fit in the time it took.
void run_figure(benchmark::State& state, const Figures& figures, bool is_throughput,
                const ReadFigure& read) {
  using Clock = std::chrono::steady_clock;
  std::vector<FigureReading> readings;
  std::int64_t iterations = 0;
  Clock::duration elapsed{};
  // One measurement is too little for a middle value to ignore a disturbed one.
  constexpr std::size_t fewest_readings = 3;
  const FigureReading* middle = nullptr;
  while (readings.size() < fewest_readings || iterations < state.max_iterations) {
    const Clock::time_point start = Clock::now();
    FigureReading reading = read();
    elapsed += Clock::now() - start;
    readings.insert(std::ranges::upper_bound(readings, reading.cycles, {}, &FigureReading::cycles),
                    std::move(reading));
    middle = &readings[(readings.size() - 1) / 2];
    iterations = std::llround(std::chrono::duration<double>(elapsed).count() / middle->seconds);
  }
  while (state.KeepRunningBatch(iterations)) {
    state.SetIterationTime(static_cast<double>(iterations) * middle->seconds);
  }
  set_counter_unless_zero(state, "cycles", middle->cycles);
  set_counter_unless_zero(state, "uops", figures.uops.slots.value_or(0));
  label_benchmark(state, figures, is_throughput, middle->remarks);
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

// Throughput comes first: it always has every counter, and CSV takes its columns from the first.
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

// Times every command and the library. docs/speed.md has the figures and says how to read them.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>

#include "benchmarks/suite/summary.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace uopscope::suite {
namespace {

constexpr std::string_view help_text =
    "Usage: speed_suite [OPTIONS] [--benchmark_*]\n"
    "  --program=FILE  The uopscope to time; by default this build's\n"
    "  --seed=N        For the inputs; by default 1\n"
    "  --sweeps        Time `measure --all` too, with and without ports\n"
    "  --cult=FILE     Time those, and compare them with this binary of asmjit's cult\n";

struct Options {
  std::string program = UOPSCOPE_PROGRAM;
  Seed seed = 1;
  bool sweeps = false;
  std::optional<std::string> cult;
};

std::string existing_program(std::string_view name) {
  const auto path = find_program(name);
  if (!path) throw Error(ExitStatus::bad_input, in_quotes(name) + " is not an executable file");
  return *path;
}

// Google Benchmark takes its own flags first.
Options parse_options(std::vector<char*> words) {
  // Few runs of a whole program are enough.
  std::string least_time = "--benchmark_min_time=0.1";
  words.insert(words.begin() + 1, least_time.data());
  int count = static_cast<int>(words.size());
  benchmark::Initialize(&count, words.data(), [] {
    std::cout << help_text << std::flush;
    benchmark::PrintDefaultHelp();
  });
  Options options;
  for (const std::string_view word : std::span(words).subspan(1, count - 1)) {
    const std::string_view value = word.substr(word.find('=') + 1);
    if (word.starts_with("--program=")) {
      options.program = existing_program(value);
    } else if (word.starts_with("--cult=")) {
      options.cult = existing_program(value);
    } else if (word.starts_with("--seed=") && parse_integer(value)) {
      options.seed = static_cast<Seed>(*parse_integer(value));
    } else if (word == "--sweeps") {
      options.sweeps = true;
    } else {
      throw Error(ExitStatus::bad_input,
                  fmt::format("cannot use {}\n{}", in_quotes(word), help_text));
    }
  }
  return options;
}

void run_job(benchmark::State& state, const Work& work, Outcome& outcome) {
  using benchmark::Counter;
  double cpu_seconds = 0;
  std::int64_t peak_bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Cost& cost = outcome.runs.emplace_back(work());
    state.SetIterationTime(cost.seconds);
    cpu_seconds += cost.cpu_seconds;
    peak_bytes = std::max(peak_bytes, cost.peak_bytes);
  }
  // Google Benchmark's own CPU column leaves out children.
  state.counters["cpu_seconds"] = Counter(cpu_seconds, Counter::kAvgIterations);
  state.counters["peak_bytes"] = static_cast<double>(peak_bytes);
}

void register_job(const Job& job, const Workspace& workspace, Outcomes& outcomes) {
  constexpr std::array size_names{"/small", "/large", "/tenfold"};
  for (std::size_t size = 0; size < job.sizes.size(); ++size) {
    const auto body = [&, size](benchmark::State& state) {
      Outcome& outcome = outcomes[{job.name, size}];
      try {
        workspace.forget_stored_tables();
        run_job(state, job.prepare(job.sizes[size].amount), outcome);
      } catch (const std::exception& error) {
        const auto* ours = dynamic_cast<const Error*>(&error);
        outcome.failure = ours != nullptr ? ours->status() : ExitStatus::failed;
        state.SkipWithError(error.what());
      }
    };
    const std::string name = job.name + (job.sizes.size() == 1 ? "" : size_names.at(size));
    auto* registered = benchmark::RegisterBenchmark(name.c_str(), body);
    registered->UseManualTime()->Unit(benchmark::kMillisecond);
    if (job.runs) registered->Iterations(*job.runs);
  }
}

ExitStatus run_jobs(const Options& options, const Workspace& workspace) {
  std::vector<Job> jobs = command_jobs(workspace);
  if (options.sweeps || options.cult) {
    std::ranges::move(sweep_jobs(workspace, options.cult), std::back_inserter(jobs));
  }
  // Last, because the memory that they leave in this process would count in its children's peaks.
  std::ranges::move(library_jobs(workspace), std::back_inserter(jobs));
  Outcomes outcomes;
  for (const Job& job : jobs) register_job(job, workspace, outcomes);
  benchmark::BenchmarkReporter* progress = benchmark::CreateDefaultDisplayReporter();
  progress->SetOutputStream(&std::cerr);
  if (benchmark::RunSpecifiedBenchmarks(progress) == 0) return ExitStatus::bad_input;
  if (outcomes.empty()) return ExitStatus::done;  // It only listed them.
  const Summary summary = summarise(jobs, outcomes);
  replace_file("-", summary.markdown);
  return summary.status;
}

// The work is done in a child, so that this process outlives Ctrl-C and removes the inputs.
int run_suite(const Options& options) {
  const Workspace workspace(options.program, options.seed);
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);
  const auto work = [&] {
    std::ignore = std::signal(SIGINT, on_interrupt);
    return static_cast<int>(run_jobs(options, workspace));
  };
  return run_in_child(work).exit_status;
}

}  // namespace
}  // namespace uopscope::suite

int main(int argc, char** argv) try {
  return uopscope::suite::run_suite(uopscope::suite::parse_options({argv, argv + argc}));
} catch (const uopscope::Error& error) {
  std::cerr << error.what() << '\n';
  return static_cast<int>(error.status());
}

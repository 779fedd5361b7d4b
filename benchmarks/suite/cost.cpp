#include "benchmarks/suite/cost.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <iostream>
#include <tuple>

#include "support/error.h"

namespace uopscope::suite {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double cpu_seconds_in(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

rusage usage_of(decltype(RUSAGE_SELF) who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage;
}

double cpu_seconds_so_far() {
  return cpu_seconds_in(usage_of(RUSAGE_SELF)) + cpu_seconds_in(usage_of(RUSAGE_CHILDREN));
}

int status_of_work(const std::function<int()>& work) try {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return work();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

}  // namespace

ChildResult run_in_child(const std::function<int()>& work) {
  const Clock::time_point start = Clock::now();
  const pid_t child = fork();
  if (child == 0) _exit(status_of_work(work));
  int status = 0;
  rusage usage{};
  if (child < 0 || TEMP_FAILURE_RETRY(wait4(child, &status, 0, &usage)) < 0) {
    throw_system_error("cannot run a child process");
  }
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          {seconds_since(start), cpu_seconds_in(usage), 1024 * usage.ru_maxrss}};
}

ChildResult run_command(std::vector<std::string> command, const std::filesystem::path& log) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  return run_in_child([&]() -> int {
    if (dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666), STDERR_FILENO) >= 0 &&
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0) {
      execvp(words[0], words.data());
    }
    throw_system_error("cannot run " + command[0]);
  });
}

Cost cost_in_process(const std::function<void()>& work) {
  std::ignore = malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Forgets the peak so far; see proc(5).
  const double cpu_before = cpu_seconds_so_far();
  const Clock::time_point start = Clock::now();
  work();
  return {seconds_since(start), cpu_seconds_so_far() - cpu_before,
          1024 * usage_of(RUSAGE_SELF).ru_maxrss};
}

}  // namespace uopscope::suite

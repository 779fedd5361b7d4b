#include "bench/memory/team_processes.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "bench/host.h"
#include "support/error.h"

namespace uopscope {

TeamProcesses::TeamProcesses() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw_system_error("cannot make a pipe");
  }
  gate_ = FileDescriptor(ends[0]);
  gate_holder_ = FileDescriptor(ends[1]);
}

TeamProcesses::~TeamProcesses() {
  for (const pid_t child : children_) {
    kill(child, SIGKILL);
  }
  for (const pid_t child : children_) {
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  }
  unpin();
}

void TeamProcesses::add(int cpu, const std::function<void()>& work) {
  pin_to_cpu(cpu);
  const pid_t child = fork();
  if (child < 0) {
    throw_system_error(fmt::format("cannot start a process on CPU {}", cpu));
  }
  if (child != 0) {
    children_.push_back(child);
    return;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(gate_holder_.get());
  (void)std::signal(SIGALRM, SIG_DFL);
  char nothing = 0;
  TEMP_FAILURE_RETRY(read(gate_.get(), &nothing, 1));
  work();
  _exit(0);
}

void TeamProcesses::finish() {
  gate_holder_ = FileDescriptor();
  while (!children_.empty()) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(children_.back(), &status, 0));
    children_.pop_back();
    if (!WIFSIGNALED(status)) {
      continue;
    }
    if (WTERMSIG(status) == SIGALRM) {
      throw Error(
          ExitStatus::unsupported,
          "the CPUs are too busy to run all at the same moment; try again when they are idle");
    }
    throw Error(ExitStatus::failed,
                fmt::format("a measuring process was ended by signal {}", WTERMSIG(status)));
  }
}

}  // namespace uopscope

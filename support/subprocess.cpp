#include "support/subprocess.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

struct Pipe {
  FileDescriptor reader;
  FileDescriptor writer;
};

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw_system_error("cannot make a pipe");
  }
  return {.reader = FileDescriptor(ends[0]), .writer = FileDescriptor(ends[1])};
}

// Unlike a pipe, a file in memory cannot fill up or raise SIGPIPE when the program stops reading.
FileDescriptor file_holding(std::string_view input) {
  FileDescriptor file(memfd_create("input", MFD_CLOEXEC));
  if (!file) {
    throw_system_error("cannot make a file in memory");
  }
  write_all(file.get(), input, "a program's input");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

// Past the limit the process dies of SIGXFSZ, which is no reason for a core dump.
void limit_written_files(rlim_t bytes) {
  if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && bytes < size.rlim_cur) {
    size.rlim_cur = bytes;
    setrlimit(RLIMIT_FSIZE, &size);
  }
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
}

// A started program. It is killed and reaped when this goes out of scope.
class ChildProgram {
 public:
  ChildProgram(const ProgramRun& run, const std::array<int, 3>& streams)
      : own_group_(!run.interactive) {
    const std::string action = "cannot run " + in_quotes(run.command.at(0));
    const auto program = find_program(run.command.at(0));
    if (!program) {
      throw Error(ExitStatus::bad_input, action + ": there is no such executable file");
    }
    std::vector<std::string> words = run.command;
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    Pipe failure = open_pipe();
    const pid_t parent = getpid();
    id_ = fork();
    if (id_ < 0) {
      throw_system_error(action);
    }
    if (id_ == 0) {
      if (!run.interactive) {
        limit_written_files(run.output_limit);
      }
      become(program->c_str(), argv.data(), streams, parent);
      const int cause = errno;
      std::ignore = write(failure.writer.get(), &cause, sizeof cause);
      _exit(EXIT_FAILURE);
    }
    failure.writer.close();
    if (int cause = 0; TEMP_FAILURE_RETRY(read(failure.reader.get(), &cause, sizeof cause)) > 0) {
      finish();
      errno = cause;
      throw_system_error(action, ExitStatus::bad_input);
    }
  }
  ChildProgram(const ChildProgram&) = delete;
  ChildProgram& operator=(const ChildProgram&) = delete;
  ~ChildProgram() {
    if (id_ > 0) {
      finish();
    }
  }

  // Leaves the program unreaped, so that its number cannot pass to another process yet.
  [[nodiscard]] bool has_ended(bool wait) const {
    siginfo_t info{};
    const int options = WEXITED | WNOWAIT | (wait ? 0 : WNOHANG);
    return waitid(P_PID, id_, &info, options) == 0 ? info.si_pid != 0 : errno != EINTR;
  }

  int finish() {
    kill(own_group_ ? -id_ : id_, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
    id_ = 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  // Returns only on failure.
  void become(const char* program, char* const* argv, const std::array<int, 3>& streams,
              pid_t parent) const {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        (own_group_ && setpgid(0, 0) != 0)) {
      return;
    }
    for (int stream = 0; stream < 3; ++stream) {
      if (dup2(streams.at(stream), stream) < 0) {
        return;
      }
    }
    execv(program, argv);
  }

  bool own_group_;
  pid_t id_ = 0;
};

// Appends what arrives within `patience`, and says whether anything did. Drops closed pipes.
bool collect_output(std::array<pollfd, 2>& pipes, ProgramResult& result,
                    std::chrono::milliseconds patience) {
  if (poll(pipes.data(), pipes.size(), static_cast<int>(patience.count())) <= 0) {
    return false;
  }
  std::array<char, 65536> chunk{};
  for (pollfd& pipe : pipes) {
    if (pipe.revents == 0) {
      continue;
    }
    if (const ssize_t count = read(pipe.fd, chunk.data(), chunk.size()); count > 0) {
      (&pipe == pipes.data() ? result.out : result.err).append(chunk.data(), count);
    } else if (count == 0 || errno != EINTR) {
      pipe.fd = -1;
    }
  }
  return true;
}

void enforce_limits(const ProgramRun& run, const ProgramResult& result,
                    std::chrono::steady_clock::duration elapsed) {
  if (run.time_limit && elapsed > *run.time_limit) {
    throw Error(ExitStatus::failed,
                fmt::format("{} did not finish within {:g} s", in_quotes(run.command[0]),
                            std::chrono::duration<double>(*run.time_limit).count()));
  }
  if (result.out.size() + result.err.size() > run.output_limit) {
    throw Error(ExitStatus::failed, fmt::format("{} printed more than {} bytes",
                                                in_quotes(run.command[0]), run.output_limit));
  }
}

}  // namespace

ProgramResult run_program(const ProgramRun& run) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  const FileDescriptor input = file_holding(run.input);
  Pipe out = open_pipe();
  Pipe err = open_pipe();
  ChildProgram child(run, run.interactive
                              ? std::array{STDIN_FILENO, STDERR_FILENO, STDERR_FILENO}
                              : std::array{input.get(), out.writer.get(), err.writer.get()});
  out.writer.close();
  err.writer.close();
  std::array<pollfd, 2> pipes{
      {{.fd = out.reader.get(), .events = POLLIN}, {.fd = err.reader.get(), .events = POLLIN}}};
  ProgramResult result;
  // The program may end before its pipes close, if a child of its own holds them, or after.
  for (bool ended = false, arriving = true; !ended || arriving;) {
    enforce_limits(run, result, std::chrono::steady_clock::now() - start);
    const bool pipes_open = pipes[0].fd >= 0 || pipes[1].fd >= 0;
    ended = child.has_ended(!pipes_open && !run.time_limit);
    arriving = pipes_open && collect_output(pipes, result, ended ? 0ms : 20ms);
    if (!pipes_open && !ended) {
      std::this_thread::sleep_for(100us);
    }
  }
  result.exit_status = child.finish();
  return result;
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const bool is_path = contains(name, "/");
  for (const auto& folder : is_path ? std::vector<std::filesystem::path>(1) : program_folders()) {
    auto candidate = folder / name;
    std::error_code error;
    if (std::filesystem::is_regular_file(candidate, error) &&
        access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::vector<std::filesystem::path> program_folders() {
  const char* path = std::getenv("PATH");
  std::vector<std::filesystem::path> folders;
  for (const std::string_view folder : split(path != nullptr ? path : "/bin:/usr/bin", ':')) {
    folders.emplace_back(folder.empty() ? "." : folder);
  }
  return folders;
}

}  // namespace uopscope

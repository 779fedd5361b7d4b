#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <random>

#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/text.h"

namespace uopscope {
namespace {

namespace fs = std::filesystem;

std::string read_up_to(int descriptor, const std::string& name, std::size_t limit,
                       ZeroBytes zeros) {
  const auto refuse_beyond_limit = [&](std::size_t size) {
    if (size > limit) {
      throw Error(ExitStatus::bad_input, fmt::format("{} is larger than the limit of {:g} MiB",
                                                     name, static_cast<double>(limit) / mebibyte));
    }
  };
  std::string bytes;
  if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    refuse_beyond_limit(status.st_size);
    bytes.reserve(status.st_size);
  }
  std::array<char, 65536> chunk{};
  while (const ssize_t count = read(descriptor, chunk.data(), chunk.size())) {
    if (count > 0) {
      refuse_beyond_limit(bytes.size() + count);
      const std::string_view piece(chunk.data(), count);
      if (zeros == ZeroBytes::refused && piece.find('\0') != std::string_view::npos) {
        throw Error(
            ExitStatus::bad_input,
            name + " is not UTF-8 text: it holds zero bytes, as UTF-16 and binary files do");
      }
      bytes += piece;
    } else if (errno != EINTR) {
      throw_system_error("cannot read " + name, ExitStatus::bad_input);
    }
  }
  return bytes;
}

// Where a write to some path ends up.
struct Destination {
  fs::path path;
  // One of our own descriptors, as with /dev/stdout. Opening it anew would lose its position.
  std::optional<int> descriptor;
  bool is_stream = false;
};

Destination destination_of(fs::path path) {
  if (path == "-") {
    return {.descriptor = STDOUT_FILENO};
  }
  constexpr int most_links = 40;  // Linux's own limit.
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == most_links) {
      throw Error(ExitStatus::bad_input,
                  "cannot write " + in_quotes(path.native()) + ": its symbolic links form a loop");
    }
    const auto number = parse_integer(path.filename().native());
    if (number && fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
      return {.descriptor = static_cast<int>(*number)};
    }
    path = path.parent_path() / fs::read_symlink(path);
  }
  return {.path = path, .is_stream = fs::is_other(path, error)};
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// While it lives, signals that can wait do.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all{};
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// A new file beside `target`, removed again unless it takes the target's place. Where the file
// system allows, it has no name until it is whole, so that even SIGKILL leaves no part behind.
class Replacement {
 public:
  Replacement(fs::path target, std::string name)
      : target_(std::move(target)),
        name_(std::move(name)),
        path_(folder_of(target_) / fmt::format(".uopscope-{:08x}.tmp", std::random_device()())) {
    if (std::error_code error; fs::is_directory(target_, error) || !target_.has_filename()) {
      throw Error(ExitStatus::bad_input, "cannot write " + name_ + ": it is not a file's name");
    }
    if (access(target_.c_str(), W_OK) == 0 || errno == ENOENT) {
      create();
    }
    if (!file_) {
      throw_system_error("cannot write " + name_, ExitStatus::bad_input);
    }
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { unlink(path_.c_str()); }

  void commit(std::string_view contents) {
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
      // Only root may give a file away, and some file systems have no owners or permissions.
      std::ignore = fchown(file_.get(), old.st_uid, old.st_gid);
      std::ignore = fchmod(file_.get(), old.st_mode & ACCESSPERMS);
    }
    write_all(file_.get(), contents, name_);
    if (fsync(file_.get()) != 0 || !give_name() || rename(path_.c_str(), target_.c_str()) != 0) {
      throw_system_error("cannot write " + name_);
    }
    if (const FileDescriptor folder{open(folder_of(target_).c_str(), O_RDONLY | O_CLOEXEC)}) {
      fsync(folder.get());
    }
  }

 private:
  void create() {
    file_ =
        FileDescriptor(open(folder_of(target_).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
    has_name_ = !file_ || access(descriptor_path().c_str(), F_OK) != 0;
    if (has_name_) {
      file_.close();
      file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
  }

  [[nodiscard]] std::string descriptor_path() const {
    return fmt::format("/proc/self/fd/{}", file_.get());
  }

  [[nodiscard]] bool give_name() const {
    return has_name_ || linkat(AT_FDCWD, descriptor_path().c_str(), AT_FDCWD, path_.c_str(),
                               AT_SYMLINK_FOLLOW) == 0;
  }

  SignalsHeld signals_held_;
  fs::path target_;
  std::string name_;
  fs::path path_;
  FileDescriptor file_;
  bool has_name_ = false;
};

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit, ZeroBytes zeros) {
  const bool is_stdin = path == "-";
  const std::string name = is_stdin ? "standard input" : in_quotes(path.native());
  const FileDescriptor file(is_stdin ? dup(STDIN_FILENO)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    throw_system_error("cannot read " + name, ExitStatus::bad_input);
  }
  std::string text = read_up_to(file.get(), name, limit, zeros);
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) {
    text.erase(0, mark.size());
  }
  return text;
}

std::optional<std::string> read_first_line(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  return std::getline(file, line) ? std::optional<std::string>(trim(line)) : std::nullopt;
}

void replace_file(const fs::path& path, std::string_view contents) {
  const std::string name = path == "-" ? "standard output" : in_quotes(path.native());
  const Destination destination = destination_of(path);
  if (destination.descriptor) {
    write_all(*destination.descriptor, contents, name);
  } else if (destination.is_stream) {
    const FileDescriptor stream(open(destination.path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    if (!stream) {
      throw_system_error("cannot write " + name);
    }
    write_all(stream.get(), contents, name);
  } else {
    Replacement(destination.path, name).commit(contents);
  }
}

void check_writable(const fs::path& path) {
  const Destination destination = destination_of(path);
  if (destination.descriptor) {
    return;
  }
  if (!destination.is_stream) {
    const Replacement trial(destination.path, in_quotes(path.native()));
  } else if (access(destination.path.c_str(), W_OK) != 0) {
    throw_system_error("cannot write " + in_quotes(path.native()), ExitStatus::bad_input);
  }
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    if (const ssize_t count = write(descriptor, bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      throw_system_error("cannot write " + name);
    }
  }
}

}  // namespace uopscope

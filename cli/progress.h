#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>

namespace uopscope {

// A line on stderr with the work done and the time left, if stderr is a terminal and the work
// takes long enough to wonder about. It is erased at the end.
class ProgressLine {
 public:
  explicit ProgressLine(std::size_t total);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine(ProgressLine&&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ProgressLine& operator=(ProgressLine&&) = delete;
  ~ProgressLine();

  void show(std::size_t done);

 private:
  std::size_t total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_terminal_;
  bool shown_ = false;
};

// While it lives, Ctrl-C, SIGTERM and SIGHUP are only noted, so that work can be saved.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch(InterruptWatch&&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  InterruptWatch& operator=(InterruptWatch&&) = delete;
  ~InterruptWatch();

  [[nodiscard]] static bool interrupted();

 private:
  std::array<struct sigaction, 3> previous_{};
};

}  // namespace uopscope

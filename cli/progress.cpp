#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cmath>

#include "cli/output.h"

namespace uopscope {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";
constexpr std::array watched_signals{SIGINT, SIGTERM, SIGHUP};

std::atomic<bool> interrupt_seen;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void note_interrupt(int /*signal*/) {
  interrupt_seen = true;
}

}  // namespace

ProgressLine::ProgressLine(std::size_t total)
    : total_(total), is_terminal_(is_terminal(STDERR_FILENO)) {}

ProgressLine::~ProgressLine() {
  if (shown_) print_to_stderr(erase_line);
}

void ProgressLine::show(std::size_t done) {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  constexpr double seconds_before_showing = 0.3;
  if (!is_terminal_ || done == 0 || elapsed.count() < seconds_before_showing) return;
  const double left =
      elapsed.count() * static_cast<double>(total_ - done) / static_cast<double>(done);
  print_to_stderr(
      fmt::format("{}{} of {} forms, about {} s left", erase_line, done, total_, std::ceil(left)));
  shown_ = true;
}

InterruptWatch::InterruptWatch() {
  interrupt_seen = false;
  struct sigaction action{};
  action.sa_handler = note_interrupt;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < watched_signals.size(); ++i) {
    sigaction(watched_signals.at(i), nullptr, &previous_.at(i));
    // nohup asked for SIGHUP to be ignored.
    if (watched_signals.at(i) == SIGHUP && previous_.at(i).sa_handler == SIG_IGN) continue;
    sigaction(watched_signals.at(i), &action, nullptr);
  }
}

InterruptWatch::~InterruptWatch() {
  for (std::size_t i = 0; i < watched_signals.size(); ++i) {
    sigaction(watched_signals.at(i), &previous_.at(i), nullptr);
  }
}

bool InterruptWatch::interrupted() {
  return interrupt_seen;
}

}  // namespace uopscope

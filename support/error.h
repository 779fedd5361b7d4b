#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace uopscope {

enum class ExitStatus : std::uint8_t {
  done = 0,
  failed = 1,
  bad_input = 2,
  unsupported = 3,  // This machine cannot do it.
  disagreements = 4,
  interrupted = 130,
};

// A failure whose message is meant for the user: it names the cause and, if there is one, the cure.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// Throws `status` with "<action>: <the text of errno>".
[[noreturn]] void throw_system_error(const std::string& action,
                                     ExitStatus status = ExitStatus::failed);

}  // namespace uopscope

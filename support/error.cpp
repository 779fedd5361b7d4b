#include "support/error.h"

#include <cerrno>
#include <system_error>

namespace uopscope {

void throw_system_error(const std::string& action, ExitStatus status) {
  const int cause = errno;
  throw Error(status, action + ": " + std::generic_category().message(cause));
}

}  // namespace uopscope

#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace uopscope {

// Runs the command that `words` name. Any failure becomes a message on stderr and a status.
[[nodiscard]] ExitStatus run_command_line(std::span<const Command> commands,
                                          std::span<const std::string> words);

}  // namespace uopscope

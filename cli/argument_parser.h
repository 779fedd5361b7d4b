#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace uopscope {

// Reads the words that follow the command's name. Bad usage throws Error.
[[nodiscard]] Arguments parse_arguments(const Command& command, std::span<const std::string> words);

}  // namespace uopscope

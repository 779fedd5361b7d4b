#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace uopscope {

// "uopscope compare [OPTIONS] A B [FORM...]"
[[nodiscard]] std::string usage_of(const Command& command);
// "-o, --output FILE"
[[nodiscard]] std::string synopsis_of(const Parameter& parameter);
// With its choices, unless the synopsis has them.
[[nodiscard]] std::string help_of(const Parameter& parameter);

[[nodiscard]] std::string program_help(std::span<const Command> commands);
[[nodiscard]] std::string command_help(const Command& command);

}  // namespace uopscope

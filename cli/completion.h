#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.h"

namespace uopscope {

// What the last of `words` could become. They follow the program's name and are as typed, with
// their quotes. No answer leaves the shell to offer files.
[[nodiscard]] std::vector<std::string> completions(std::span<const Command> commands,
                                                   std::span<const std::string> words);

}  // namespace uopscope

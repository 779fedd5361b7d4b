#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace uopscope {

// uopscope(1), in roff.
[[nodiscard]] std::string man_page(std::span<const Command> commands);

}  // namespace uopscope

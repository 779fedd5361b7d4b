#pragma once

#include <initializer_list>
#include <string_view>

#include "cli/command.h"

namespace uopscope {

// Throws if --output is a file that one of these parameters names as an input.
void refuse_to_overwrite(const Arguments& arguments,
                         std::initializer_list<std::string_view> inputs);

}  // namespace uopscope

#pragma once

#include <vector>

#include "cli/command.h"

namespace uopscope {

// In the order that help shows them.
[[nodiscard]] std::vector<Command> all_commands();

// Each of these is defined in cli/<name>_command.cpp.
[[nodiscard]] Command measure_command();
[[nodiscard]] Command run_command();
[[nodiscard]] Command classify_command();
[[nodiscard]] Command report_command();
[[nodiscard]] Command memory_command();
[[nodiscard]] Command cores_command();
[[nodiscard]] Command gbench_command();
[[nodiscard]] Command list_command();
[[nodiscard]] Command doctor_command();
[[nodiscard]] Command merge_command();
[[nodiscard]] Command import_command();
[[nodiscard]] Command show_command();
[[nodiscard]] Command compare_command();
[[nodiscard]] Command validate_command();

}  // namespace uopscope

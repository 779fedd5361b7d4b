#include "cli/commands.h"

namespace uopscope {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(measure_command());
  commands.push_back(run_command());
  commands.push_back(classify_command());
  commands.push_back(memory_command());
  commands.push_back(cores_command());
  commands.push_back(list_command());
  commands.push_back(doctor_command());
  commands.push_back(show_command());
  commands.push_back(compare_command());
  commands.push_back(validate_command());
  commands.push_back(report_command());
  commands.push_back(gbench_command());
  commands.push_back(import_command());
  commands.push_back(merge_command());
  return commands;
}

}  // namespace uopscope

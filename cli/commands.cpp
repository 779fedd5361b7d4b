#include "cli/commands.h"

namespace uopscope {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace uopscope

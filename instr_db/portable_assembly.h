#pragma once

#include <string>

#include "instr_db/instruction.h"

namespace uopscope {

// The instruction in the Intel syntax that both GNU as and LLVM read, and encode as this very
// form. A jump goes to the next instruction. Where they have no spelling in common, as for sysret,
// it is that of GNU as.
[[nodiscard]] std::string portable_assembly(const Instruction& instruction);

}  // namespace uopscope

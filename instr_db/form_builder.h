#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "instr_db/form.h"

namespace uopscope {

// Every form of one mnemonic. Each candidate operand list is tried in every encoding, with every
// mask, broadcast and prefix; Zydis says which exist and what they read and write.
[[nodiscard]] std::vector<Form> build_forms(std::string_view mnemonic,
                                            std::uint16_t zydis_mnemonic);

}  // namespace uopscope

#pragma once

#include <vector>

#include "instr_db/zydis_bridge.h"

namespace uopscope {

// Fills in what a decoded instance shows: access, implicit operands, flags and ISA facts.
void describe_form(Form& form, const ZydisDecoding& decoding, const OperandMatch& match);

// Names the forms of one mnemonic; whether one needs `{evex}` depends on the others.
void name_forms(std::vector<Form>& forms);

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/instruction.h"

namespace uopscope {

struct LinkedSection {
  std::string name;
  std::uint32_t address = 0;
  Bytes bytes;
  bool is_code = false;
};

struct LinkedSymbol {
  std::string name;
  std::uint32_t address = 0;
  bool is_defined = true;
};

// An object file placed at layout::image, with its relocations applied.
struct LinkedObject {
  std::vector<LinkedSection> sections;  // Those with contents, by address.
  std::vector<LinkedSymbol> symbols;
};

// Links one x86-64 ELF object by itself. Each undefined symbol gets storage of its own.
[[nodiscard]] LinkedObject link_object(std::string_view elf);

}  // namespace uopscope

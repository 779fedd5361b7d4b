#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "jit/snippet/scenario.h"

namespace uopscope {

// What a user may choose instead of leaving it to be inferred.
struct SnippetOptions {
  std::string init;  // Assembly that runs first, untimed.
  std::string loop;  // The label of the one loop to measure.
  // Starting values of general-purpose registers, by number.
  std::map<SymbolId, std::int64_t> registers;
  std::optional<std::int64_t> trips;  // Of the short pass.
  std::optional<Contents> contents;
  std::int64_t working_set = 0;
  int misalign = 0;
  int code_offset = 0;
  // Without this there is only the time, which takes a tenth as long to find.
  bool finds_bottleneck = true;
};

}  // namespace uopscope

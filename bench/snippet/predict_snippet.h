#pragma once

#include <span>

#include "bench/snippet/snippet_result.h"
#include "instr_db/microarchitecture.h"

namespace uopscope {

struct Prediction {
  SnippetResult result;
  // Those that its figures came from.
  std::vector<const Table*> tables;
};

// The least time that the tables, best first, allow the code on `uarch`. Nothing runs.
[[nodiscard]] Prediction predict_snippet(const Subject& subject, const Microarchitecture& uarch,
                                         std::span<const Table> tables);

}  // namespace uopscope

#pragma once

#include "instr_db/table.h"
#include "support/input_limit.h"

// The limits that several readers of names and tables share.
namespace uopscope {

inline constexpr InputLimit name_length_limit{200, "bytes in a name"};

// Variants and latencies are looked up by going through them all.
inline void enforce_entry_limits(const Entry& entry) {
  constexpr InputLimit variants{1000, "variants of one form"};
  constexpr InputLimit latencies{1000, "latencies of one form"};
  variants.enforce(entry.variants.size());
  latencies.enforce(entry.figures.latency.size());
  for (const Variant& variant : entry.variants) {
    latencies.enforce(variant.figures.latency.size());
  }
}

}  // namespace uopscope

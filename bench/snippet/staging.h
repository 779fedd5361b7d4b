#pragma once

#include "bench/snippet/snippet_options.h"
#include "bench/snippet/trace.h"

// Finding values with which a region really runs as planned. Inference proposes, and an untimed
// pass that counts every instruction decides.
namespace uopscope {

struct Staging {
  enum class Method : std::uint8_t {
    slope,  // Passes of two lengths.
    // Passes of one length, back to back, because the data does not fit in the L1 cache.
    stream,
    // One whole pass against none, because the user has fixed the number of trips.
    whole_pass,
  };

  Method method = Method::slope;
  Roles roles;
  Choices choices;  // Of the long pass.
  Scenario long_scenario;
  Scenario short_scenario;
  // As counted.
  std::int64_t long_iterations = 0;
  std::int64_t short_iterations = 0;
  Trace trace;  // Of the long pass.
  // Its instructions take so long that kernels must be short.
  bool is_slow = false;
};

// Throws Error with the reason if no values were found.
[[nodiscard]] Staging stage(Machine& machine, const Subject& subject,
                            const SnippetOptions& options);

}  // namespace uopscope

#pragma once

#include <string>
#include <vector>

#include "bench/snippet/staging.h"

namespace uopscope {

// In sentences: the values that the region ran with, and how its time was taken.
[[nodiscard]] std::vector<std::string> assumptions_of(const Subject& subject,
                                                      const Staging& staging,
                                                      const SnippetOptions& options);

}  // namespace uopscope

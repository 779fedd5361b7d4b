#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bench/snippet/core_verdict.h"
#include "bench/snippet/snippet_options.h"
#include "bench/snippet/snippet_result.h"

namespace uopscope {

// One result for each inner loop of the assembly text, or one for the whole if it has no loop.
// Text that does not assemble throws Error; code that cannot be measured has a refusal.
[[nodiscard]] std::vector<SnippetResult> measure_snippet(Sampler& sampler, std::string_view text,
                                                         const SnippetOptions& options = {});

// The same for machine code.
[[nodiscard]] std::vector<SnippetResult> measure_snippet(Sampler& sampler,
                                                         std::span<const std::uint8_t> code,
                                                         const SnippetOptions& options = {});

// Throws Error if there is no figure. Many calls can share `costs`, and so measure each form once.
[[nodiscard]] SnippetResult measure_subject(Sampler& sampler, HostCosts& costs,
                                            const Subject& subject, const SnippetOptions& options);

}  // namespace uopscope

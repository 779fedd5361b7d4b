#pragma once

#include <optional>

#include "jit/kernel.h"
#include "jit/snippet/body_code.h"
#include "jit/snippet/scenario.h"
#include "jit/snippet/subject.h"

// A user's region inside the timing frame. One trip of the frame is one pass:
//
//     set-up, untimed:  fill memory, load the registers, run --init, save the registers
//     each pass:        load the saved registers, run the region to its end, lfence
//
// The short and the long run differ only in how many iterations a pass has, so the cost of
// entering and leaving the region cancels.
namespace uopscope {

struct PassShape {
  Scenario scenario;
  // For straight-line code: copies of it, and trips of a loop around those. 0 copies run nothing.
  int copies = 1;
  std::int64_t trips = 1;
};

struct SnippetKernelSpec {
  PassShape long_pass;
  // Without one, the long run has twice the passes, and no fence keeps them apart.
  std::optional<PassShape> short_pass;
  // How many iterations the long run has more, for each trip of the frame.
  std::int64_t iterations = 1;
  BodyLayout layout;
  // The next two keep the branch predictor from learning one pass by heart.
  // Data registers go on from where the last pass left them.
  bool keeps_data = false;
  // Each pass starts by making new random contents.
  bool renews_memory = false;
  // A power of two. Each pass has a random number of trips less, below this, and the long run draws
  // the same numbers as the short run before it.
  int jitter = 1;
};

struct SnippetKernel {
  Kernel kernel;
  std::vector<CodeMark> marks;

  [[nodiscard]] CodeMark mark_at(std::optional<std::size_t> offset) const;
};

[[nodiscard]] SnippetKernel emit_snippet(const Subject& subject, const SnippetKernelSpec& spec,
                                         const FeatureSet& target);

// A kernel to be traced. Its log has the general-purpose registers as set-up left them, then a
// word for each instruction, with its row in the top 16 bits and any address below, and after each
// pass a word with `end_of_pass` for a row and the x87 status. It stops at `most_words`.
[[nodiscard]] SnippetKernel emit_traced_snippet(const Subject& subject, const PassShape& pass,
                                                std::size_t most_words, const FeatureSet& target);
inline constexpr std::uint16_t end_of_pass = 0xffff;

}  // namespace uopscope

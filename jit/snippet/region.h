#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jit/snippet/program.h"

namespace uopscope {

// What is measured as one: an inner loop, or straight-line code, which may branch forwards.
struct Region {
  std::string name;
  bool is_loop = false;
  // Where each iteration starts.
  std::size_t header = 0;
  // Indexes of statements, in order.
  std::vector<std::size_t> body;
  std::vector<std::size_t> callees;
  // Straight-line code's iteration ends here, or at a return.
  std::size_t end = 0;

  [[nodiscard]] bool holds(std::optional<std::size_t> index) const;
  // Whether going to `index` finishes an iteration and starts the next.
  [[nodiscard]] bool repeats_at(std::optional<std::size_t> index) const {
    return index == (is_loop ? header : end);
  }
};

// Each inner loop, or the whole code if it has none; with llvm-mca's markers, within each pair.
// `label` keeps only the loop or marked region of that name, and throws if there is none.
[[nodiscard]] std::vector<Region> find_regions(const Program& program, std::string_view label = {});

// The code of --init, loops and all, which runs once from top to bottom.
[[nodiscard]] Region init_region(const Program& program);

// Throws Error if the region holds or calls anything that may not run.
void check_runnable(const Program& program, const Region& region);

// The statements that can be reached from `start`, each after all that lead to it apart from jumps
// backwards. With a region, only those of one iteration.
[[nodiscard]] std::vector<std::size_t> flow_order(const Program& program, std::size_t start,
                                                  const Region* within = nullptr);

// Where control can go next within a function. Nothing stands for an undefined target.
[[nodiscard]] std::vector<std::optional<std::size_t>> successors_of(const Program& program,
                                                                    std::size_t index);

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <span>

#include "jit/plan.h"

namespace uopscope {

// The worker process's memory at layout::working_set. It only grows, and ends with the process.
class WorkingSetBuffer {
 public:
  // Gives it the contents and `cursors` the values that `wanted` describes, doing only what the
  // previous call left to do. Returns false, with errno set, if the memory cannot be mapped.
  [[nodiscard]] bool prepare(const WorkingSet& wanted, std::span<std::uint8_t> cursors);

  [[nodiscard]] std::uint64_t mapped_bytes() const { return mapped_bytes_; }
  [[nodiscard]] double huge_page_share() const;

 private:
  [[nodiscard]] bool grow_to(std::uint64_t bytes);

  WorkingSet held_;
  std::uint64_t mapped_bytes_ = 0;
  std::uint64_t huge_bytes_ = 0;
};

}  // namespace uopscope

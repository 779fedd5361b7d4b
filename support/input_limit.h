#pragma once

#include <cstddef>
#include <string_view>

namespace uopscope {

// The most of something that a reader takes. docs/limits.md lists them all.
struct InputLimit {
  std::size_t most = 0;
  std::string_view what;  // "bytes in a row"

  // Throws Error(bad_input) if `count` is more, naming the limit, and `line` unless that is 0.
  void enforce(std::size_t count, std::size_t line = 0) const {
    if (count > most) {
      refuse(line);
    }
  }

  [[noreturn]] void refuse(std::size_t line = 0) const;
};

}  // namespace uopscope

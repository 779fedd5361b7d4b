#pragma once

#include <cstddef>
#include <string>

#include "cli/view.h"

namespace uopscope {

struct TextStyle {
  std::size_t width = 100;
  std::size_t indent = 0;
  bool bold_headings = false;
};

[[nodiscard]] std::string render_text(const View& view, const TextStyle& style = {});
[[nodiscard]] std::string render_markdown(const View& view);
[[nodiscard]] std::string render_csv(const View& view);

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/view.h"

namespace uopscope {

enum class Format : std::uint8_t { text, json, csv, markdown };

// Where a command's result goes, and in which format. Make it before the work starts: it throws
// if the file cannot be written.
class Output {
 public:
  // --format decides, then the file's extension, then `fallback`.
  explicit Output(const Arguments& arguments, Format fallback = Format::text);
  // The declarations of --format and --output.
  [[nodiscard]] static std::vector<Parameter> parameters();

  [[nodiscard]] Format format() const { return format_; }
  // Empty for standard output.
  [[nodiscard]] const std::optional<std::filesystem::path>& file() const { return file_; }

  void write(const View& view) const;

 private:
  Format format_;
  std::optional<std::filesystem::path> file_;
};

// Messages on stderr, wrapped and free of control characters.
void print_note(std::string_view message);
void print_warning(std::string_view message);
void print_error(std::string_view message);
// Exactly these bytes, as for a progress line.
void print_to_stderr(std::string_view text);

// Whether the descriptor is a terminal that understands escape codes.
[[nodiscard]] bool is_terminal(int descriptor);

}  // namespace uopscope

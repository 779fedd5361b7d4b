#pragma once

#include <string>
#include <string_view>
#include <vector>

// Assembly as people paste it, turned into what GNU as reads.
namespace uopscope {

struct SourceStatement {
  int line = 0;
  std::string labels;  // With their colons.
  std::string text;    // Without labels and comments, and with single spaces; may be empty.
  bool follows_semicolon = false;

  [[nodiscard]] bool is_directive() const { return text.starts_with('.'); }
};

// Between LLVM-MCA-BEGIN and LLVM-MCA-END, as indexes of statements.
struct SourceRegion {
  std::string name;
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct SourceText {
  std::vector<SourceStatement> statements;
  std::vector<SourceRegion> regions;
  // Until a directive says otherwise.
  bool is_att = false;
};

// Leaves out comments, debugging information and the directives that only a linker needs.
[[nodiscard]] SourceText read_source(std::string_view text);

// "48 01 d8", "4801d8", "0x48, 0x01, 0xd8" or "\x48\x01\xd8". Throws Error on anything else.
[[nodiscard]] std::vector<std::uint8_t> parse_hex_bytes(std::string_view text);

}  // namespace uopscope

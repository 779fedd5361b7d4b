#include "jit/snippet/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "support/error.h"
#include "support/input_limit.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

// They make no code or data, and several are LLVM's or another object format's alone.
constexpr auto ignored_directives = std::to_array<std::string_view>({".file",
                                                                     ".loc",
                                                                     ".size",
                                                                     ".type",
                                                                     ".ident",
                                                                     ".globl",
                                                                     ".global",
                                                                     ".weak",
                                                                     ".hidden",
                                                                     ".protected",
                                                                     ".extern",
                                                                     ".def",
                                                                     ".scl",
                                                                     ".endef",
                                                                     ".build_version",
                                                                     ".private_extern",
                                                                     ".subsections_via_symbols",
                                                                     ".symver",
                                                                     ".end",
                                                                     ".addrsig",
                                                                     ".addrsig_sym"});
constexpr auto ignored_directive_families =
    std::to_array<std::string_view>({".cfi_", ".seh_", ".cv_"});
constexpr auto section_directives =
    std::to_array<std::string_view>({".section", ".text", ".data", ".bss"});
constexpr auto ignored_sections =
    std::to_array<std::string_view>({"debug", ".note", ".eh_frame", ".gcc_except_table"});

constexpr InputLimit statements_limit{1'000'000, "statements"};
constexpr InputLimit regions_limit{10'000, "LLVM-MCA regions"};

constexpr std::string_view comment_marks = "#/;";

bool is_symbol_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '$';
}

// Just past the string that opens at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return std::min(at + 1, text.size());
}

// The length of the label that starts `text`, with its colon, or 0.
std::size_t label_length(std::string_view text) {
  const auto name_end =
      text.starts_with('"')
          ? end_of_string(text, 0)
          : static_cast<std::size_t>(std::ranges::find_if_not(text, is_symbol_character) -
                                     text.begin());
  return name_end > 0 && text.substr(name_end).starts_with(':') ? name_end + 1 : 0;
}

bool has_att_marks(const SourceStatement& statement) {
  if (statement.is_directive()) return false;
  const std::string& text = statement.text;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '%' && is_letter(text[i + 1])) return true;
    if (text[i] == '$' && text[i - 1] == ' ' && is_digit(text[i + 1])) return true;
  }
  return false;
}

// NASM's spellings, which GNU as would misread in silence: `qword [rax]` as `[rax + 8]`, and `st1`
// as a variable.
std::string in_gnu_spelling(std::string_view text) {
  static const std::map<std::string, std::string_view, std::less<>> sizes{
      {"byte", "byte"},       {"word", "word"},       {"dword", "dword"},    {"qword", "qword"},
      {"tword", "tbyte"},     {"oword", "xmmword"},   {"yword", "ymmword"},  {"zword", "zmmword"},
      {"xmmword", "xmmword"}, {"ymmword", "ymmword"}, {"zmmword", "zmmword"}};
  std::string spelt;
  while (!text.empty()) {
    const auto length = static_cast<std::size_t>(
        std::ranges::find_if_not(text, is_symbol_character) - text.begin());
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    const std::string lower = to_lower(word);
    text.remove_prefix(word.size());
    if (sizes.contains(lower) && trim(text).starts_with('[')) {
      spelt.append(sizes.at(lower)).append(" ptr");
    } else if (lower.size() == 3 && lower.starts_with("st") && is_digit(lower[2]) &&
               (spelt.starts_with('f') || spelt.starts_with('F'))) {
      spelt += fmt::format("st({})", lower[2]);
    } else {
      spelt += word;
    }
  }
  return spelt;
}

class SourceReader {
 public:
  void read_line(std::string_view line) {
    ++line_;
    line = trim(line);
    if (line.starts_with("```")) return;  // A Markdown fence.
    std::string statement;
    bool follows_semicolon = false;
    std::size_t past_marks = 0;  // Each run of comment marks is searched for a marker once.
    for (std::size_t at = 0; at < line.size();) {
      const std::string_view rest = line.substr(at);
      if (in_block_comment_ || rest.starts_with("/*")) {
        const std::size_t end = line.find("*/", in_block_comment_ ? at : at + 2);
        in_block_comment_ = end == std::string_view::npos;
        at = in_block_comment_ ? line.size() : end + 2;
      } else if (rest.starts_with('#') || rest.starts_with("//")) {
        add(statement, follows_semicolon);
        read_marker(rest);
        return;
      } else if (rest.starts_with(no_break_space)) {
        statement += ' ';
        at += no_break_space.size();
      } else if (rest.starts_with(';')) {
        add(std::exchange(statement, {}), std::exchange(follows_semicolon, true));
        if (at >= past_marks && read_marker(rest)) return;
        past_marks = line.find_first_not_of(comment_marks, std::max(at, past_marks));
        ++at;
      } else {
        const std::size_t end = rest.starts_with('"') ? end_of_string(line, at) : at + 1;
        statement += line.substr(at, end - at);
        at = end;
      }
    }
    add(statement, follows_semicolon);
  }

  SourceText finish() && {
    for (const std::size_t open : open_regions_) {
      source_.regions[open].end = source_.statements.size();
    }
    source_.is_att = std::ranges::any_of(source_.statements, has_att_marks);
    return std::move(source_);
  }

 private:
  bool read_marker(std::string_view comment) {
    const std::string_view text =
        trim(comment.substr(std::min(comment.find_first_not_of(comment_marks), comment.size())));
    constexpr std::string_view begin = "LLVM-MCA-BEGIN";
    constexpr std::string_view end = "LLVM-MCA-END";
    if (text.starts_with(begin)) {
      regions_limit.enforce(source_.regions.size() + 1, line_);
      open_regions_.push_back(source_.regions.size());
      source_.regions.push_back(
          {std::string(trim(text.substr(begin.size()))), source_.statements.size()});
      return true;
    }
    if (!text.starts_with(end)) return false;
    const std::string_view name = trim(text.substr(end.size()));
    const auto open = std::ranges::find_if(open_regions_, [&](std::size_t region) {
      return name.empty() || source_.regions[region].name == name;
    });
    if (open == open_regions_.end()) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("line {}: LLVM-MCA-END has no LLVM-MCA-BEGIN before it", line_));
    }
    source_.regions[*open].end = source_.statements.size();
    open_regions_.erase(open);
    return true;
  }

  // Returns whether the directive is to be kept.
  bool read_directive(std::string_view text) {
    const std::string name = to_lower(split_words(text).front());
    if (std::ranges::count(section_directives, name) > 0) {
      in_ignored_section_ = std::ranges::any_of(
          ignored_sections, [&](std::string_view part) { return contains(text, part); });
    }
    return std::ranges::count(ignored_directives, name) == 0 &&
           std::ranges::none_of(ignored_directive_families,
                                [&](std::string_view family) { return name.starts_with(family); });
  }

  void add(std::string_view text, bool follows_semicolon) {
    if (text.find('\0') != std::string_view::npos) {
      throw Error(ExitStatus::bad_input,
                  "that is not UTF-8 assembly text: it holds zero bytes, as UTF-16 and binary "
                  "files do. Compile with -S, or give bytes with --hex.");
    }
    text = trim(text);
    SourceStatement statement{.line = line_, .follows_semicolon = follows_semicolon};
    // Compiler Explorer demangles labels: `sum(int const*, int):`.
    if (text.ends_with(':') && contains(text, "(") && !contains(text, "\"")) {
      statement.labels = fmt::format("\"{}\":", text.substr(0, text.size() - 1));
      text = {};
    }
    while (const std::size_t length = label_length(text)) {
      statement.labels += text.substr(0, length);
      text = trim(text.substr(length));
    }
    if (text.starts_with('.') && !read_directive(text)) text = {};
    statement.text =
        contains(text, "\"") ? std::string(text) : in_gnu_spelling(join(split_words(text), " "));
    if (!in_ignored_section_ && !(statement.labels.empty() && text.empty())) {
      source_.statements.push_back(std::move(statement));
      statements_limit.enforce(source_.statements.size(), line_);
    }
  }

  SourceText source_;
  std::vector<std::size_t> open_regions_;
  int line_ = 0;
  bool in_block_comment_ = false;
  bool in_ignored_section_ = false;
};

}  // namespace

SourceText read_source(std::string_view text) {
  SourceReader reader;
  while (!text.empty()) reader.read_line(take_line(text));
  return std::move(reader).finish();
}

std::vector<std::uint8_t> parse_hex_bytes(std::string_view text) {
  std::string spaced = to_lower(text);
  std::ranges::replace_if(
      spaced, [](char c) { return std::string_view(",\\\"'{}[];:").find(c) != std::string::npos; },
      ' ');
  std::vector<std::uint8_t> bytes;
  for (const std::string_view word : split_words(spaced)) {
    const bool has_prefix = word.starts_with("0x") || word.starts_with('x');
    const std::string_view digits = has_prefix ? word.substr(word.find('x') + 1) : word;
    const bool is_whole = digits.size() % 2 == 0 || (has_prefix && digits.size() == 1);
    if (digits.empty() || !is_whole ||
        digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
      throw Error(ExitStatus::bad_input,
                  in_quotes(word) + " is not a whole number of bytes in hexadecimal");
    }
    for (std::size_t at = 0; at < digits.size(); at += 2) {
      bytes.push_back(static_cast<std::uint8_t>(*parse_integer(digits.substr(at, 2), 16)));
    }
  }
  return bytes;
}

}  // namespace uopscope

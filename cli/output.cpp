#include "cli/output.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "cli/render.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

struct FormatSpelling {
  Format format;
  std::string_view name;
  std::string_view extension;
};

constexpr std::array<FormatSpelling, 4> format_spellings{{
    {Format::text, "text", "txt"},
    {Format::json, "json", "json"},
    {Format::csv, "csv", "csv"},
    {Format::markdown, "markdown", "md"},
}};

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void print_message(std::string_view prefix, std::string_view message) {
  View view;
  view.paragraph(std::string(prefix).append(message));
  print_to_stderr(render_text(view));
}

}  // namespace

Output::Output(const Arguments& arguments, Format fallback) : format_(fallback) {
  std::string wanted;
  if (const auto path = arguments.text("--output"); path && *path != "-") {
    check_writable(*path);
    file_ = *path;
    wanted = to_lower(file_->extension().native()).erase(0, 1);
  }
  wanted = arguments.text("--format").value_or(wanted);
  for (const FormatSpelling& spelling : format_spellings) {
    if (wanted == spelling.name || wanted == spelling.extension) {
      format_ = spelling.format;
    }
  }
}

std::vector<Parameter> Output::parameters() {
  Parameter format{"--format", Takes::text, "The output's format", "FORMAT"};
  for (const FormatSpelling& spelling : format_spellings) {
    format.choices.push_back(spelling.name);
  }
  return {format,
          {.name = "--output",
           .takes = Takes::text,
           .help = "Write to this file; .txt, .json, .csv or .md picks the format",
           .value_name = "FILE",
           .short_name = 'o'}};
}

void Output::write(const View& view) const {
  const std::filesystem::path path = file_.value_or("-");
  switch (format_) {
    case Format::text: {
      const bool bold =
          !file_ && is_terminal(STDOUT_FILENO) && environment_value("NO_COLOR").empty();
      replace_file(path, render_text(view, {.bold_headings = bold}));
      break;
    }
    case Format::json:
      replace_file(path, view.json.ends_with('\n') ? view.json : view.json + '\n');
      break;
    case Format::csv:
      replace_file(path, render_csv(view));
      break;
    case Format::markdown:
      replace_file(path, render_markdown(view));
      break;
  }
}

void print_note(std::string_view message) {
  print_message("", message);
}

void print_warning(std::string_view message) {
  print_message("warning: ", message);
}

void print_error(std::string_view message) {
  print_message("uopscope: ", message);
}

void print_to_stderr(std::string_view text) {
  // There is nowhere left to report a failure.
  std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1 && environment_value("TERM") != "dumb";
}

}  // namespace uopscope

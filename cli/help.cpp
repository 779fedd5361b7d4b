#include "cli/help.h"

#include <fmt/format.h>

#include "cli/render.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string help_section(std::string_view title, Facts entries) {
  if (entries.items.empty()) {
    return "";
  }
  return fmt::format("\n{}:\n{}", title,
                     render_text({.blocks = {std::move(entries)}}, {.indent = 2}));
}

}  // namespace

std::string synopsis_of(const Parameter& parameter) {
  if (!parameter.is_option()) {
    return fmt::format("{}{}", parameter.name, parameter.repeats() ? "..." : "");
  }
  std::string synopsis = parameter.short_name != 0
                             ? fmt::format("-{}, {}", parameter.short_name, parameter.name)
                             : std::string(parameter.name);
  if (parameter.takes == Takes::nothing) {
    return synopsis;
  }
  std::string value(parameter.value_name);
  if (value.empty()) {
    value = parameter.choices.empty() ? "VALUE" : join(parameter.choices, "|");
  }
  return fmt::format("{} {}{}", synopsis, value, parameter.takes == Takes::list ? ",..." : "");
}

std::string help_of(const Parameter& parameter) {
  std::string help(parameter.help);
  if (!parameter.choices.empty() && !parameter.value_name.empty()) {
    help += ": " + join(parameter.choices, ", ");
  }
  return help;
}

std::string usage_of(const Command& command) {
  std::string usage = fmt::format("uopscope {} [OPTIONS]", command.name);
  for (const Parameter& parameter : command.parameters) {
    if (parameter.required) {
      usage += fmt::format(" {}", synopsis_of(parameter));
    } else if (!parameter.is_option()) {
      usage += fmt::format(" [{}]", synopsis_of(parameter));
    }
  }
  if (!command.passthrough_prefix.empty()) {
    usage += fmt::format(" [{}*]", command.passthrough_prefix);
  }
  if (!command.after_dashes.empty()) {
    usage += fmt::format(" [-- {}...]", command.after_dashes);
  }
  return usage;
}

std::string program_help(std::span<const Command> commands) {
  Facts summaries;
  for (const Command& command : commands) {
    summaries.add(std::string(command.name), std::string(command.summary));
  }
  return UOPSCOPE_DESCRIPTION "\n\nUsage: uopscope COMMAND [OPTIONS]\n" +
         help_section("Commands", summaries) +
         "\nExample:\n  uopscope measure 'vpsadbw ymm, ymm, ymm'\n\n"
         "'uopscope COMMAND --help' describes a command; 'uopscope --version' prints the "
         "version.\n";
}

std::string command_help(const Command& command) {
  View introduction;
  introduction.paragraph(std::string(command.summary));
  introduction.paragraph(std::string(command.description));
  introduction.paragraph("Usage: " + usage_of(command));
  Facts positionals;
  Facts options;
  for (const Parameter& parameter : command.all_parameters()) {
    (parameter.is_option() ? options : positionals).add(synopsis_of(parameter), help_of(parameter));
  }
  options.add("-h, --help", "Print this help");
  return fmt::format("{}{}{}\nExample{}:\n  {}\n", render_text(introduction),
                     help_section("Arguments", positionals), help_section("Options", options),
                     command.examples.size() > 1 ? "s" : "", join(command.examples, "\n  "));
}

}  // namespace uopscope

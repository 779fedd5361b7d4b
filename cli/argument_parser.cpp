// The only file that includes CLI11, which is slow to compile.
#include "cli/argument_parser.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/help.h"
#include "support/text.h"

namespace uopscope {
namespace {

[[noreturn]] void refuse_usage(const Command& command, const std::string& problem) {
  throw Error(ExitStatus::bad_input,
              fmt::format("{}\nSee 'uopscope {} --help'.", problem, command.name));
}

CLI::Option* declare_to_parser(CLI::App& parser, const Parameter& parameter) {
  std::string names(parameter.name);
  if (parameter.short_name != 0) {
    names += fmt::format(",-{}", parameter.short_name);
  }
  if (parameter.takes == Takes::nothing) {
    return parser.add_flag(names)->disable_flag_override();
  }
  CLI::Option* option = parser.add_option(names)->type_name("value")->take_all();
  return parameter.takes == Takes::list ? option->delimiter(',') : option;
}

// What a value must be, if it is not that already.
std::optional<std::string> unmet_demand(const Parameter& parameter, const std::string& value) {
  if (!parameter.choices.empty() && std::ranges::count(parameter.choices, value) == 0) {
    return "one of " + join(parameter.choices, ", ");
  }
  if (parameter.takes == Takes::integer && !parse_integer(value)) {
    return "a whole number";
  }
  if (parameter.takes != Takes::integer && parameter.takes != Takes::number) {
    return std::nullopt;
  }
  const auto number = parse_number(value);
  if (!number) {
    return "a number";
  }
  if (parameter.minimum && *number < *parameter.minimum) {
    return fmt::format("at least {}", *parameter.minimum);
  }
  if (parameter.maximum && *number > *parameter.maximum) {
    return fmt::format("at most {}", *parameter.maximum);
  }
  return std::nullopt;
}

std::vector<std::string> checked_values(const Command& command, const Parameter& parameter,
                                        std::vector<std::string> values) {
  if (values.empty() && parameter.required) {
    refuse_usage(command,
                 fmt::format("{} is required.\nUsage: {}", parameter.name, usage_of(command)));
  }
  if (values.size() > 1 && parameter.takes != Takes::nothing && !parameter.repeats()) {
    refuse_usage(command, fmt::format("{} is given more than once.", parameter.name));
  }
  for (std::string& value : values) {
    if (parameter.takes == Takes::list) {
      value = std::string(trim(value));
    }
    if (!parameter.choices.empty()) {
      value = to_lower(value);
    }
    if (const auto demand = unmet_demand(parameter, value)) {
      refuse_usage(command, fmt::format("{} must be {}, not {}.", parameter.name, *demand,
                                        in_quotes(value)));
    }
  }
  return values;
}

[[noreturn]] void refuse_unknown_option(const Command& command, std::string_view word) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : command.all_parameters()) {
    names.push_back(parameter.name);
  }
  const std::string_view name = split(word, '=').front();
  refuse_usage(command, "unknown option " + in_quotes(name) + "." + did_you_mean(name, names));
}

// Fills in the options' values and returns the other words. CLI11 is not told of positionals: it
// would take the brackets off a glob such as "[v]addp[sd]".
std::vector<std::string> take_options(const Command& command, std::vector<std::string> words,
                                      Arguments& arguments) {
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  std::map<std::string_view, const CLI::Option*> options;
  for (const Parameter& parameter : command.all_parameters()) {
    if (parameter.is_option()) {
      options[parameter.name] = declare_to_parser(parser, parameter);
    }
  }
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  try {
    parser.parse(words);
  } catch (const CLI::ParseError& error) {
    refuse_usage(command, std::string(error.what()) + ".");
  }
  for (const auto& [name, option] : options) {
    arguments.values[name] = option->results();
  }
  std::vector<std::string> others = parser.remaining();
  for (const std::string& word : others) {
    if (word.size() > 1 && word.starts_with('-')) {
      refuse_unknown_option(command, word);
    }
  }
  return others;
}

void take_positionals(const Command& command, std::span<const std::string> words,
                      Arguments& arguments) {
  for (const Parameter& parameter : command.parameters) {
    if (!parameter.is_option()) {
      const auto taken = parameter.repeats() || words.empty() ? words : words.first(1);
      arguments.values[parameter.name].assign(taken.begin(), taken.end());
      words = words.subspan(taken.size());
    }
  }
  if (!words.empty()) {
    refuse_usage(command, "unexpected argument " + in_quotes(words.front()) +
                              ". Put quotes around an argument that holds spaces.");
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, std::span<const std::string> words) {
  Arguments arguments;
  const auto dashes = std::ranges::find(words, "--");
  std::vector<std::string> own;
  for (const std::string& word : std::span(words.begin(), dashes)) {
    const std::string_view prefix = command.passthrough_prefix;
    (!prefix.empty() && word.starts_with(prefix) ? arguments.passthrough : own).push_back(word);
  }
  std::vector<std::string> positionals = take_options(command, std::move(own), arguments);
  if (dashes != words.end()) {
    auto& receiver = command.after_dashes.empty() ? positionals : arguments.passthrough;
    receiver.insert(receiver.end(), dashes + 1, words.end());
  }
  take_positionals(command, positionals, arguments);
  for (const Parameter& parameter : command.all_parameters()) {
    auto& values = arguments.values.at(parameter.name);
    values = checked_values(command, parameter, std::move(values));
  }
  return arguments;
}

}  // namespace uopscope

// The only file that includes CLI11, which is slow to compile.
#include "cli/argument_parser.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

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
  CLI::Option* option = parser.add_option(names)->required(parameter.required);
  if (parameter.takes != Takes::words && parameter.takes != Takes::list) {
    return option;
  }
  if (parameter.takes == Takes::list) {
    option->delimiter(',');
  }
  // An option takes one word each time, so that it cannot swallow the positionals after it.
  return parameter.is_option() ? option->take_all() : option->expected(1, -1)->allow_extra_args();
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
  const bool repeats = parameter.takes == Takes::nothing || parameter.takes == Takes::words ||
                       parameter.takes == Takes::list;
  if (values.size() > 1 && !repeats) {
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

void refuse_leftovers(const Command& command, const std::vector<std::string>& leftovers) {
  for (const std::string& word : leftovers) {
    if (word == "--") {
      continue;
    }
    if (!word.starts_with('-')) {
      refuse_usage(command, "unexpected argument " + in_quotes(word) +
                                ". Put quotes around an argument that holds spaces.");
    }
    std::vector<std::string_view> names;
    for (const Parameter& parameter : command.all_parameters()) {
      names.push_back(parameter.name);
    }
    const std::string_view name = split(word, '=').front();
    refuse_usage(command, "unknown option " + in_quotes(name) + "." + did_you_mean(name, names));
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, std::span<const std::string> words) {
  Arguments arguments;
  std::vector<std::string> own;
  bool after_dashes = false;
  for (const std::string& word : words) {
    if (!after_dashes && word == "--" && !command.after_dashes.empty()) {
      after_dashes = true;
    } else if (after_dashes || (!command.passthrough_prefix.empty() &&
                                word.starts_with(command.passthrough_prefix))) {
      arguments.passthrough.push_back(word);
    } else {
      own.push_back(word);
    }
  }

  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  const std::vector<Parameter> parameters = command.all_parameters();
  std::vector<const CLI::Option*> options(parameters.size());
  std::ranges::transform(parameters, options.begin(), [&](const Parameter& parameter) {
    return declare_to_parser(parser, parameter);
  });
  std::ranges::reverse(own);  // CLI11 takes words from the back.
  try {
    parser.parse(own);
  } catch (const CLI::ParseError& error) {
    refuse_usage(command, std::string(error.what()) + ".");
  }
  refuse_leftovers(command, parser.remaining());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    arguments.values[parameters[i].name] =
        checked_values(command, parameters[i], options[i]->results());
  }
  return arguments;
}

}  // namespace uopscope

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

// A subcommand declares itself as plain data, from which parsing and help are made:
//
//   Command list_command() {
//     return {.name = "list",
//             .summary = "List the instruction forms",
//             .examples = {"uopscope list 'vpsad*'"},
//             .parameters = {{"FORM", Takes::words, "A form, a mnemonic or a glob"},
//                            {"--isa", Takes::list, "Only these ISA sets", "SET"}},
//             .action = list_forms};
//   }
//
// and is named in cli/commands.h and cli/commands.cpp.
namespace uopscope {

enum class Takes : std::uint8_t {
  nothing,  // A flag.
  text,     // One value.
  number,
  integer,
  words,  // Any number of values: the remaining positionals, or an option given several times.
  list,   // An option like `words`, whose values commas separate too.
};

// An option if its name starts with "--", or else a positional argument such as "FORM".
struct Parameter {
  std::string_view name;
  Takes takes = Takes::nothing;
  std::string_view help;
  // What help calls an option's value. Shell completion knows "FILE", "FORM" and "TABLE".
  std::string_view value_name;
  // The only values allowed, if there are any. Users may type them in either case.
  std::vector<std::string_view> choices;
  char short_name = 0;
  bool required = false;
  // Bounds of a number or an integer.
  std::optional<double> minimum;
  std::optional<double> maximum;

  [[nodiscard]] bool is_option() const { return name.starts_with("--"); }
  [[nodiscard]] bool repeats() const { return takes == Takes::words || takes == Takes::list; }
};

// The values that the user gave, already checked against their declarations. Asking for a name
// that the command did not declare throws std::out_of_range.
struct Arguments {
  std::map<std::string_view, std::vector<std::string>> values;
  // The words after "--", or the options that start with Command::passthrough_prefix.
  std::vector<std::string> passthrough;

  [[nodiscard]] bool has(std::string_view name) const { return !all(name).empty(); }
  [[nodiscard]] const std::vector<std::string>& all(std::string_view name) const {
    return values.at(name);
  }
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const;
};

struct Command {
  std::string_view name;
  std::string_view summary;      // One line, for the list of commands.
  std::string_view description;  // More for the command's own help; may be empty.
  std::vector<std::string_view> examples;
  std::vector<Parameter> parameters;
  // Adds --format and -o, which the action reads through Output (cli/output.h).
  bool has_formats = true;
  // What help calls the words after "--", such as "PROGRAM"; empty if they are plain positionals.
  std::string_view after_dashes;
  // Undeclared options that start with this, such as "--benchmark_", are passed through.
  std::string_view passthrough_prefix;
  ExitStatus (*action)(const Arguments&) = nullptr;

  // `parameters`, then those that has_formats adds.
  [[nodiscard]] std::vector<Parameter> all_parameters() const;
};

}  // namespace uopscope

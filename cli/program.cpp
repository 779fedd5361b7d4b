#include "cli/program.h"

#include <algorithm>
#include <new>

#include "cli/argument_parser.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/man_page.h"
#include "cli/output.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

const Command& command_named(std::span<const Command> commands, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == name) {
      return command;
    }
    names.push_back(command.name);
  }
  throw Error(ExitStatus::bad_input, "unknown command " + in_quotes(name) + "." +
                                         did_you_mean(name, names) + "\nSee 'uopscope --help'.");
}

bool is_help_option(std::string_view word) {
  return word == "--help" || word == "-h";
}

ExitStatus print_answer(std::string_view text) {
  replace_file("-", text);
  return ExitStatus::done;
}

ExitStatus dispatch_words(std::span<const Command> commands, std::span<const std::string> words) {
  if (words.empty()) {
    print_to_stderr(program_help(commands));
    return ExitStatus::bad_input;
  }
  const auto rest = words.subspan(1);
  if (words[0] == "--version") {
    return print_answer("uopscope " UOPSCOPE_VERSION "\n");
  }
  // For the install and the shell rather than for people.
  if (words[0] == "--man-page") {
    return print_answer(man_page(commands));
  }
  if (words[0] == "--complete") {
    return print_answer(join(completions(commands, rest), "\n"));
  }
  if (words[0] == "help" || is_help_option(words[0])) {
    return print_answer(rest.empty() ? program_help(commands)
                                     : command_help(command_named(commands, rest[0])));
  }
  const Command& command = command_named(commands, words[0]);
  if (std::any_of(rest.begin(), std::ranges::find(rest, "--"), is_help_option)) {
    return print_answer(command_help(command));
  }
  return command.action(parse_arguments(command, rest));
}

}  // namespace

ExitStatus run_command_line(std::span<const Command> commands, std::span<const std::string> words) {
  try {
    return dispatch_words(commands, words);
  } catch (const Error& error) {
    print_error(error.what());
    return error.status();
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitStatus::failed;
}

}  // namespace uopscope

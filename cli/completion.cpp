#include "cli/completion.h"

#include <algorithm>
#include <set>
#include <utility>

#include "instr_db/catalogue.h"
#include "instr_db/form_names.h"
#include "instr_db/microarchitecture.h"
#include "instr_db/table_entries.h"
#include "instr_db/table_store.h"
#include "support/text.h"

namespace uopscope {
namespace {

using Candidates = std::set<std::string>;

bool is_quoted_word(std::string_view word) {
  return word.starts_with('\'') || word.starts_with('"');
}

// A whole name holds spaces, so it is offered only inside quotes.
Candidates form_candidates(bool is_quoted) {
  if (!is_quoted) return {all_mnemonics().begin(), all_mnemonics().end()};
  Candidates names;
  for (const Form* form : all_forms()) names.insert(form->name);
  return names;
}

Candidates table_candidates(std::string_view typed) {
  const TableStore store([](std::string_view /*warning*/) {});
  const std::string_view uarch_typed = split(typed, ':').front();
  const Microarchitecture* uarch = find_microarchitecture(uarch_typed);
  Candidates names;
  for (const Table& table : store.load_all([](std::string_view) { return false; })) {
    names.insert(table.uarch);
    if (const Microarchitecture* known = find_microarchitecture(table.uarch)) {
      for (const std::string_view alias : split_words(known->aliases)) names.emplace(alias);
    }
    if (contains(typed, ":") && table.uarch == (uarch != nullptr ? uarch->name : uarch_typed)) {
      names.insert(std::string(uarch_typed) + ":" + table.source.name);
    }
  }
  return names;
}

Candidates value_candidates(const Parameter& parameter, std::string_view typed, bool is_quoted) {
  if (parameter.value_name == "FORM") return form_candidates(is_quoted);
  if (parameter.value_name == "TABLE") return table_candidates(typed);
  Candidates values(parameter.choices.begin(), parameter.choices.end());
  if (parameter.name == "--isa" || parameter.name == "--category") {
    for (const Form* form : all_forms()) {
      values.insert(
          to_lower(parameter.name == "--isa" ? isa_family(form->isa_set) : form->category));
    }
  }
  return values;
}

bool is_spelling_of(const Parameter& option, std::string_view word) {
  return option.is_option() &&
         (word == option.name ||
          (option.short_name != 0 && word == std::string{'-', option.short_name}));
}

// The parameter that the word after `earlier` is a value of, if any.
const Parameter* parameter_after(std::span<const Parameter> parameters,
                                 std::span<const std::string> earlier) {
  const Parameter* waiting = nullptr;
  auto positional = std::ranges::find_if_not(parameters, &Parameter::is_option);
  for (const std::string& word : earlier) {
    // The shell makes three words of --name=value.
    if (word == "=" || std::exchange(waiting, nullptr) != nullptr) continue;
    const auto option = std::ranges::find_if(
        parameters, [&](const Parameter& each) { return is_spelling_of(each, word); });
    if (option != parameters.end()) {
      waiting = option->takes == Takes::nothing ? nullptr : &*option;
    } else if (positional != parameters.end() && !positional->repeats()) {
      positional =
          std::ranges::find_if_not(positional + 1, parameters.end(), &Parameter::is_option);
    }
  }
  if (waiting != nullptr) return waiting;
  return positional != parameters.end() ? &*positional : nullptr;
}

Candidates candidates_after(std::span<const Command> commands, std::span<const std::string> earlier,
                            std::string_view typed, bool is_quoted) {
  Candidates names;
  if (earlier.empty() || earlier[0] == "help") {
    for (const Command& command : commands) names.emplace(command.name);
    return names;
  }
  const auto command = std::ranges::find(commands, earlier[0], &Command::name);
  if (command == commands.end() || std::ranges::count(earlier, "--") != 0) return {};
  const std::vector<Parameter> parameters = command->all_parameters();
  if (typed.starts_with('-')) {
    for (const Parameter& parameter : parameters) names.emplace(parameter.name);
    names.emplace("--help");
    return names;
  }
  const Parameter* parameter = parameter_after(parameters, earlier.subspan(1));
  return parameter != nullptr ? value_candidates(*parameter, typed, is_quoted) : names;
}

}  // namespace

std::vector<std::string> completions(std::span<const Command> commands,
                                     std::span<const std::string> words) {
  if (words.empty()) return {};
  const bool is_quoted = is_quoted_word(words.back());
  const std::string typed =
      words.back() == "=" ? "" : to_lower(words.back().substr(is_quoted ? 1 : 0));
  std::vector<std::string> matches;
  for (const std::string& name :
       candidates_after(commands, words.first(words.size() - 1), typed, is_quoted)) {
    if (name.starts_with(typed)) matches.push_back(name);
  }
  return matches;
}

}  // namespace uopscope

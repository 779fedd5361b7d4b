#include "cli/form_options.h"

#include <fmt/format.h>

#include <limits>
#include <unordered_set>

#include "instr_db/catalogue.h"
#include "instr_db/microarchitecture.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Otherwise `show zen4` would ask whether `xend` was meant.
void refuse_cpu_as_form(const std::string& word, const Arguments& arguments) {
  const bool is_one_name = word.find_first_of("*?[ ") == std::string::npos;
  if (!is_one_name || !forms_of(to_lower(word)).empty() ||
      find_microarchitecture(split(word, ':').front()) == nullptr) {
    return;
  }
  std::string message = in_quotes(word) + " names a CPU, where a form was expected";
  for (const char* option : {"--table", "--against", "--uarch"}) {
    if (arguments.values.contains(option)) message += fmt::format("; write {} {}", option, word);
  }
  throw Error(ExitStatus::bad_input, message);
}

}  // namespace

std::vector<Parameter> with_form_parameters(std::vector<Parameter> before,
                                            const std::vector<Parameter>& after) {
  before.push_back({"FORM", Takes::words, "A form, an instruction, a mnemonic or a glob", "FORM"});
  before.push_back({"--isa", Takes::list, "Only these ISA sets, such as avx2 or avx512", "SET"});
  before.push_back({"--category", Takes::list, "Only these categories, such as convert", "NAME"});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

FormQuery form_query_of(const Arguments& arguments) {
  for (const std::string& word : arguments.all("FORM")) refuse_cpu_as_form(word, arguments);
  return {arguments.all("FORM"), arguments.all("--isa"), arguments.all("--category")};
}

FormFilter filter_for(const std::vector<const Form*>& forms) {
  std::unordered_set<std::string_view> names;
  for (const Form* form : forms) {
    names.insert(form->name);
  }
  return [names = std::move(names)](std::string_view name) { return names.contains(name); };
}

FormFilter form_filter_of(const FormQuery& query) {
  return query.empty() ? FormFilter() : filter_for(select_forms(query));
}

FormFilter form_filter_of(const Arguments& arguments) {
  return form_filter_of(form_query_of(arguments));
}

Parameter table_parameter(std::string_view name, std::string_view help) {
  return {
      .name = name, .takes = Takes::text, .help = help, .value_name = "TABLE", .required = true};
}

std::vector<Parameter> row_count_parameters() {
  return {{.name = "--top",
           .takes = Takes::integer,
           .help = "Show this many in text and Markdown",
           .value_name = "N",
           .minimum = 1},
          {"--all", Takes::nothing, "Show them all, as JSON and CSV always do"}};
}

std::size_t rows_wanted(const Arguments& arguments, std::int64_t usual) {
  return arguments.has("--all")
             ? std::numeric_limits<std::size_t>::max()
             : static_cast<std::size_t>(arguments.integer("--top").value_or(usual));
}

}  // namespace uopscope

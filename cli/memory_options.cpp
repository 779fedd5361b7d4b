#include "cli/memory_options.h"

#include <fmt/format.h>

#include "cli/output.h"
#include "instr_db/microarchitecture.h"
#include "instr_db/table_store.h"
#include "support/files.h"

namespace uopscope {

std::vector<Parameter> with_stored_result_parameters(std::vector<Parameter> before) {
  before.push_back({"--save", Takes::nothing, "Store the results beside your table of this CPU"});
  before.push_back({"--show", Takes::text,
                    "Measure nothing; show a microarchitecture's stored results, or a JSON file",
                    "TABLE"});
  return before;
}

std::optional<ResultFile> results_to_show(const Arguments& arguments, std::string_view command) {
  const std::optional<std::string> argument = arguments.text("--show");
  if (!argument) {
    return std::nullopt;
  }
  for (const auto& [name, values] : arguments.values) {
    if (values.empty() || name == "--show" || name == "--format" || name == "--output") {
      continue;
    }
    throw Error(ExitStatus::bad_input,
                fmt::format("--show measures nothing, so it takes no {}", name));
  }
  std::optional<std::filesystem::path> path = *argument;
  if (!names_a_file(*argument)) {
    const TableStore store(print_warning);
    // A CPU that uopscope does not know is stored under a name made from its CPUID.
    path = store.find_system_file(*argument, command);
    if (!path) {
      path = store.find_system_file(microarchitecture_named(*argument).name, command);
    }
  }
  if (!path) {
    throw Error(
        ExitStatus::bad_input,
        fmt::format(
            "no results of `{0}` are stored for {1}. Run `uopscope {0} --save` on that CPU.",
            command, microarchitecture_named(*argument).name));
  }
  return ResultFile{read_file(*path), "'" + path->native() + "'"};
}

ResultSaver::ResultSaver(const Arguments& arguments, std::string_view uarch,
                         std::string_view command) {
  if (arguments.has("--save")) {
    path_ = TableStore(print_warning).system_file_to_write(uarch, command);
  }
}

void ResultSaver::save(std::string_view json) const {
  if (!path_) {
    return;
  }
  replace_file(*path_, json);
  print_note("Saved to " + path_->string());
}

}  // namespace uopscope

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/figure_view.h"
#include "cli/output.h"
#include "instr_db/table_store.h"

namespace uopscope {
namespace {

ExitStatus merge_tables(const Arguments& arguments) {
  const Output output(arguments, Format::json);
  const TableStore store(print_warning);
  std::optional<Table> merged;
  for (const std::string& argument : arguments.all("TABLE")) {
    Table table = std::move(store.load(argument).front());
    if (!merged) {
      merged = std::move(table);
    } else if (const auto obstacle = merge_obstacle(*merged, table)) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("cannot merge '{}' with '{}': {}", arguments.all("TABLE")[0],
                              argument, *obstacle));
    } else {
      merge_into(*merged, std::move(table));
    }
  }
  if (!merged) {
    throw Error(ExitStatus::bad_input, "name the tables to merge");
  }
  if (arguments.has("--save")) {
    print_note(fmt::format("Saved {} in {}.", counted(merged->forms.size(), "form"),
                           store.save(*merged).native()));
  }
  if (!arguments.has("--save") || arguments.has("--output")) {
    output.write(table_view(*merged, output.format()));
  }
  return ExitStatus::done;
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .summary = "Join partial tables of one CPU",
          .description =
              "Where two tables have a form, the later one wins. Tables of different CPUs or "
              "sources are refused. The result is JSON unless you ask for another format.",
          .examples = {"uopscope merge avx2.json base.json -o all.json",
                       "uopscope merge from-the-server.json --save"},
          .parameters = {{.name = "TABLE",
                          .takes = Takes::words,
                          .help = "A file, or a stored table such as zen3:measured",
                          .value_name = "TABLE",
                          .required = true},
                         {"--save", Takes::nothing, "Merge the result into your stored tables"}},
          .action = merge_tables};
}

}  // namespace uopscope

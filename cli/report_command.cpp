#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/form_options.h"
#include "cli/output.h"
#include "cli/overwrite_guard.h"
#include "cli/report/report_data.h"
#include "cli/report/report_page.h"
#include "instr_db/catalogue.h"
#include "support/byte_size.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

ExitStatus write_report(const Arguments& arguments) {
  const std::string path = arguments.text("--output").value_or("-");
  if (!arguments.has("--output") && isatty(STDOUT_FILENO) == 1) {
    throw Error(ExitStatus::bad_input,
                "name a file for the page, as in `uopscope report -o report.html`");
  }
  check_writable(path);
  refuse_to_overwrite(arguments, {"TABLE"});
  for (const std::string& table : arguments.all("TABLE")) {
    if (!names_a_file(table) && !forms_of(to_lower(split(table, ' ').front())).empty()) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("{} is an instruction, not a table; write --form {}",
                              in_quotes(table), shell_word(table)));
    }
  }
  const FormQuery query{arguments.all("--form"), arguments.all("--isa"),
                        arguments.all("--category")};
  const ReportContents contents =
      gather_report(TableStore(print_warning), arguments.all("TABLE"), form_filter_of(query));
  const std::string page = report_page(report_data(contents));
  replace_file(path, page);
  if (path != "-") {
    print_note(
        fmt::format("Wrote {} ({}). Open it in a browser.", path, byte_size_text(page.size())));
  }
  return ExitStatus::done;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Write tables as one HTML page that works offline",
          .description =
              "The page has a searchable table with the CPUs side by side, comparisons, validation "
              "findings, and the stored results of memory and cores.",
          .examples = {"uopscope report -o report.html",
                       "uopscope report skx zen4 mine.json --isa avx2 -o avx2.html"},
          .parameters = {{"TABLE", Takes::words,
                          "A file, or a name such as zen4:llvm; by default all that is stored",
                          "TABLE"},
                         {"--form", Takes::words, "Only this form, mnemonic or glob", "FORM"},
                         {"--isa", Takes::list, "Only these ISA sets", "SET"},
                         {"--category", Takes::list, "Only these categories", "NAME"},
                         {.name = "--output",
                          .takes = Takes::text,
                          .help = "Write to this file",
                          .value_name = "FILE",
                          .short_name = 'o'}},
          .has_formats = false,
          .action = write_report};
}

}  // namespace uopscope

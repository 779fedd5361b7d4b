#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/commands.h"
#include "cli/comparison_view.h"
#include "cli/form_options.h"
#include "cli/memory_summary.h"
#include "cli/overwrite_guard.h"
#include "instr_db/table_store.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::int64_t usual_rows_compared = 30;

// As the user typed them if that is short.
void name_compared_sides(ComparedSide& a, ComparedSide& b) {
  constexpr std::size_t longest_title = 12;
  if (a.name != b.name && std::max(a.name.size(), b.name.size()) <= longest_title) {
    return;
  }
  const Table& first = a.tables.front();
  const Table& second = b.tables.front();
  std::tie(a.name, b.name) = std::pair(first.uarch, second.uarch);
  if (a.name == b.name) {
    std::tie(a.name, b.name) = std::pair(first.source.name, second.source.name);
  }
  if (a.name == b.name || a.name.empty() || b.name.empty()) {
    std::tie(a.name, b.name) = std::pair("A", "B");
  }
}

ExitStatus compare_tables(const Arguments& arguments) {
  const Output output(arguments);
  refuse_to_overwrite(arguments, {"A", "B"});
  const TableStore store(print_warning);
  const FormFilter wanted = form_filter_of(arguments);
  const std::vector<Table> stored_a = store.load(*arguments.text("A"), wanted);
  const std::vector<Table> stored_b = store.load(*arguments.text("B"), wanted);
  const auto [tables_a, tables_b] = comparable_tables(stored_a, stored_b);
  ComparedSide a{*arguments.text("A"), tables_a, best_entries(tables_a)};
  ComparedSide b{*arguments.text("B"), tables_b, best_entries(tables_b)};
  name_compared_sides(a, b);
  if (a.entries.empty() && b.entries.empty()) {
    throw Error(ExitStatus::bad_input, "neither table has figures for those forms");
  }
  const Comparison comparison = compare_entries(a.entries, b.entries);
  if (!comparison.forms.empty() && a.kinds() != b.kinds()) {
    print_warning(
        fmt::format("the sources differ in kind ({}: {}; {}: {}), so a difference may lie "
                    "in the sources rather than the CPUs",
                    a.name, join(a.kinds(), ", "), b.name, join(b.kinds(), ", ")));
  }
  View view = comparison_view(comparison, a, b, output.format(),
                              rows_wanted(arguments, usual_rows_compared));
  if (!wanted) add_memory_summary(view, store, std::array{tables_a.data(), tables_b.data()});
  output.write(view);
  return ExitStatus::done;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Compare two tables side by side",
      .description =
          "A table is a file, or a microarchitecture with an optional source, such as zen4:llvm. "
          "Without a source, both sides use the best kind that they share for most of the "
          "forms: measured, then published, then model.",
      .examples = {"uopscope compare skx zen4 'vpsadbw zmm, zmm, zmm'",
                   "uopscope compare skx zen4 --isa avx512bw",
                   "uopscope compare zen3:llvm mine.json -o differences.csv"},
      .parameters = with_form_parameters(
          {table_parameter("A", "The first table"), table_parameter("B", "The second table")},
          row_count_parameters()),
      .action = compare_tables};
}

}  // namespace uopscope

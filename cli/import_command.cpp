#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "cli/commands.h"
#include "cli/figure_view.h"
#include "cli/json_text.h"
#include "cli/output.h"
#include "cli/overwrite_guard.h"
#include "cli/render.h"
#include "instr_db/import/llvm_mca.h"
#include "instr_db/table_store.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::string_view llvm_source_prefix = "llvm:";

Imported import_from_llvm(const Arguments& arguments, const std::string& typed,
                          const Microarchitecture* chosen) {
  const bool is_host = typed == "host" || typed == "native";
  const Microarchitecture& uarch =
      chosen != nullptr ? *chosen
                        : microarchitecture_named(is_host ? host_cpu().uarch.name : typed);
  // With --uarch, the name may be one that only a local build of LLVM knows.
  const Microarchitecture* named = is_host ? &uarch : find_microarchitecture(typed);
  const std::string cpu(named != nullptr ? named->llvm_cpu : typed);
  Imported imported = import_llvm_model(LlvmMca(arguments.text("--llvm-mca")), cpu, uarch);
  imported.tables[0].source.details["command"] =
      "uopscope import llvm:" + shell_word(cpu) +
      (find_microarchitecture(cpu) == &uarch ? "" : " --uarch " + uarch.name);
  return imported;
}

Imported import_named_source(const Arguments& arguments) {
  const std::string& source = arguments.all("SOURCE").at(0);
  const auto uarch_name = arguments.text("--uarch");
  const Microarchitecture* uarch = uarch_name ? &microarchitecture_named(*uarch_name) : nullptr;
  Imported imported =
      to_lower(source).starts_with(llvm_source_prefix)
          ? import_from_llvm(arguments, to_lower(source.substr(llvm_source_prefix.size())), uarch)
          : import_file(source, uarch);
  if (const auto wanted = arguments.text("--source")) {
    std::erase_if(imported.tables,
                  [&](const Table& table) { return table.source.name != to_lower(*wanted); });
    if (imported.tables.empty()) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("'{}' has no source {}", source, in_quotes(*wanted)));
    }
  }
  if (const auto name = arguments.text("--name")) {
    if (imported.tables.size() > 1) {
      throw Error(
          ExitStatus::bad_input,
          fmt::format("--name names one table, and this source has {}", imported.tables.size()));
    }
    imported.tables[0].source.name = to_lower(*name);
  }
  return imported;
}

std::string import_summary(const Imported& imported) {
  const std::size_t rows = imported.matched + imported.unmatched.size();
  std::string text =
      fmt::format("Matched {} of {} ({:.1f}%).", imported.matched, counted(rows, "row"),
                  100.0 * static_cast<double>(imported.matched) /
                      static_cast<double>(std::max<std::size_t>(rows, 1)));
  if (imported.sequences > 0) {
    text += fmt::format(" Passed over {} more that time several instructions.", imported.sequences);
  }
  if (!imported.junk.empty()) {
    text += " Left out " + counted(imported.junk.size(), "junk value") + ".";
  }
  return text;
}

void add_import_problems(View& view, const std::string& title,
                         const std::vector<ImportProblem>& problems, bool all) {
  constexpr std::size_t usually_shown = 10;
  if (problems.empty()) {
    return;
  }
  Grid grid{{{title}, {"why"}}};
  for (const auto& [row, reason] : problems) {
    if (all || grid.rows.size() < usually_shown) {
      grid.rows.push_back({row, reason});
    }
  }
  const std::size_t hidden = problems.size() - grid.rows.size();
  view.add(std::move(grid));
  if (hidden > 0) {
    view.paragraph(fmt::format("And {} more, which --all lists.", hidden));
  }
}

void add_all_problems(View& view, const Imported& imported, bool all) {
  add_import_problems(view, "not matched", imported.unmatched, all);
  add_import_problems(view, "junk in", imported.junk, all);
}

nlohmann::ordered_json import_problems_as_json(const std::vector<ImportProblem>& problems) {
  auto json = nlohmann::ordered_json::array();
  for (const auto& [row, reason] : problems) {
    json.push_back({{"row", row}, {"reason", reason}});
  }
  return json;
}

View import_report(const Imported& imported, const TableStore& store, bool all) {
  View view;
  view.paragraph(import_summary(imported));
  Grid grid{{{"table"}, {"forms", Align::right}, {"stored as"}}};
  nlohmann::ordered_json json{{"matched", imported.matched}, {"sequences", imported.sequences}};
  for (const Table& table : imported.tables) {
    const std::string path = store.path_for(table);
    grid.rows.push_back({label_of(table), std::to_string(table.forms.size()), path});
    auto& item = json["tables"].emplace_back(table_as_reference(table));
    item["forms"] = table.forms.size();
    item["path"] = path;
  }
  view.add(std::move(grid));
  add_all_problems(view, imported, all);
  json["unmatched"] = import_problems_as_json(imported.unmatched);
  json["junk"] = import_problems_as_json(imported.junk);
  view.json = json_by_lines(json);
  return view;
}

// With -o, the output is the table, and the report goes to stderr.
void write_imported_table(const Imported& imported, const Output& output, bool all) {
  if (imported.tables.size() > 1) {
    std::vector<std::string> labels;
    labels.reserve(imported.tables.size());
    for (const Table& table : imported.tables) {
      labels.push_back(label_of(table));
    }
    throw Error(ExitStatus::bad_input,
                "a file holds one table, and this source has " + join(labels, ", ") +
                    ". Choose with --uarch and --source, or leave out -o to store them all.");
  }
  output.write(table_view(imported.tables[0], output.format()));
  View report;
  report.paragraph(import_summary(imported));
  add_all_problems(report, imported, all);
  print_to_stderr(render_text(report));
}

ExitStatus import_tables(const Arguments& arguments) {
  refuse_to_overwrite(arguments, {"SOURCE"});
  const Output output(arguments, arguments.has("--output") ? Format::json : Format::text);
  const Imported imported = import_named_source(arguments);
  for (const std::string& warning : imported.warnings) {
    print_warning(warning);
  }
  if (arguments.has("--output")) {
    write_imported_table(imported, output, arguments.has("--all"));
    return ExitStatus::done;
  }
  const TableStore store(print_warning);
  store.replace(imported.tables);
  output.write(import_report(imported, store, arguments.has("--all")));
  return ExitStatus::done;
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Import a published table or one of LLVM's scheduling models",
      .description =
          "The tables go to your data folder, where every command finds them, and replace earlier "
          "imports of the same source. With -o, the table goes to that file instead.",
      .examples = {"uopscope import instructions.xml", "uopscope import zen4.tsv",
                   "uopscope import llvm:znver4 --llvm-mca build/bin/llvm-mca -o patched.json"},
      .parameters =
          {{.name = "SOURCE",
            .takes = Takes::text,
            .help = "uops.info's XML or TSV, an InstLatx64 dump, a uopscope table, or llvm:CPU",
            .value_name = "FILE",
            .required = true},
           {"--uarch", Takes::text, "The microarchitecture that it is for, or the one to take",
            "NAME"},
           {"--source", Takes::text, "The source to take: uops.info, vendor or iaca-3.0", "NAME"},
           {"--name", Takes::text, "Store it under this source name instead", "NAME"},
           {"--llvm-mca", Takes::text, "The llvm-mca to ask; by default the newest on PATH",
            "FILE"},
           {"--all", Takes::nothing, "List every row that was not matched"}},
      .action = import_tables};
}

}  // namespace uopscope

#include "instr_db/import/import.h"

#include <fmt/format.h>

#include "instr_db/table_store.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t largest_import = 512 * mebibyte;

Imported import_our_table(std::string_view text, const std::string& origin,
                          const Microarchitecture* uarch) {
  Table table = table_from_users_json(text, origin);
  // Only a measurement can be of a CPU that uopscope does not know.
  if (table.source.kind != SourceKind::measured) {
    table.uarch = microarchitecture_named(table.uarch).name;
  }
  if (uarch != nullptr && uarch->name != table.uarch) {
    throw Error(ExitStatus::bad_input,
                fmt::format("{} is a table for {}, not {}", origin, table.uarch, uarch->name));
  }
  Imported imported{.matched = table.forms.size()};
  imported.tables.push_back(std::move(table));
  return imported;
}

Imported import_foreign_text(std::string& text, const std::filesystem::path& path,
                             const Microarchitecture* uarch) {
  if (trim(text).empty()) {
    throw Error(ExitStatus::bad_input, "it is empty");
  }
  std::optional<Imported> imported = import_uops_info_xml(text, uarch);
  if (!imported) {
    imported = import_uops_info_tsv(text, path.stem().native(), uarch);
  }
  if (!imported) {
    imported = import_instlatx64(text, uarch);
  }
  if (!imported) {
    throw Error(ExitStatus::bad_input,
                "it is not uops.info's instructions.xml, a TSV file with a published_name or form "
                "column, an InstLatx64 dump or a uopscope table");
  }
  std::erase_if(imported->tables, [](const Table& table) { return table.forms.empty(); });
  if (imported->tables.empty()) {
    throw Error(ExitStatus::bad_input,
                "it has no figures for any known form" +
                    (uarch == nullptr ? "" : " on " + uarch->name) +
                    (imported->warnings.empty() ? "" : ": " + imported->warnings.front()));
  }
  return *std::move(imported);
}

}  // namespace

Imported import_file(const std::filesystem::path& path, const Microarchitecture* uarch) {
  std::string text = read_file(path, largest_import);
  const std::string origin = "'" + path.native() + "'";
  if (trim(text).starts_with('{')) {
    return import_our_table(text, origin, uarch);
  }
  try {
    return import_foreign_text(text, path, uarch);
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("cannot import {}: {}", origin, error.what()));
  }
}

}  // namespace uopscope

#include "cli/report/report_contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "bench/host.h"
#include "cli/memory_store.h"
#include "instr_db/table_entries.h"

namespace uopscope {
namespace {

// As many as fit a laptop's screen.
constexpr std::size_t most_columns_shown = 3;

std::size_t entries_in_column(const ReportColumn& column) {
  std::size_t count = 0;
  for (const Table& table : column.tables) count += table.forms.size();
  return count;
}

// This machine's first, then the pair that is compared most, then the fullest.
std::vector<ReportColumn> stored_columns(const TableStore& store, const FormFilter& wanted,
                                         std::string_view host_uarch) {
  std::vector<ReportColumn> columns;
  for (Table& table : store.load_all(wanted)) {
    if (table.forms.empty() && table.port_map.empty()) continue;
    if (columns.empty() || columns.back().name != table.uarch) columns.push_back({table.uarch});
    columns.back().tables.push_back(std::move(table));
  }
  const auto leading = std::to_array<std::string_view>({host_uarch, "skylake-x", "zen4"});
  std::ranges::stable_sort(columns, {}, [&](const ReportColumn& column) {
    return std::pair(std::ranges::find(leading, column.name),
                     -static_cast<std::ptrdiff_t>(entries_in_column(column)));
  });
  return columns;
}

std::vector<ReportColumn> named_columns(const TableStore& store, const FormFilter& wanted,
                                        const std::vector<std::string>& arguments) {
  std::vector<ReportColumn> columns;
  std::set<std::string> names;
  for (const std::string& argument : arguments) {
    ReportColumn column{.tables = store.load(argument, wanted)};
    const Table& best = column.tables.front();
    std::string name = column.tables.size() == 1 ? label_of(best) : best.uarch;
    if (names_a_file(argument))
      name = column.file_name = std::filesystem::path(argument).filename();
    column.name = name;
    for (int copy = 2; !names.insert(column.name).second; ++copy) {
      column.name = fmt::format("{} ({})", name, copy);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

void add_column_titles(std::vector<ReportColumn>& columns) {
  const auto uarch_of = [](const ReportColumn& column) { return column.tables.front().uarch; };
  for (ReportColumn& column : columns) {
    const bool is_alone = std::ranges::count(columns, uarch_of(column), uarch_of) == 1;
    column.title = is_alone ? uarch_title(uarch_of(column)) : column.name;
  }
}

void add_system_results(ReportContents& contents, const TableStore& store,
                        std::vector<std::string> uarchs) {
  for (const ReportColumn& column : contents.columns) uarchs.push_back(column.tables.front().uarch);
  std::set<std::string_view> seen{""};
  for (const std::string& uarch : uarchs) {
    if (!seen.insert(uarch).second) continue;
    if (auto memory = stored_memory_results(store, uarch)) contents.memory.push_back(*memory);
    if (auto cores = stored_cores_results(store, uarch)) contents.cores.push_back(*cores);
  }
}

}  // namespace

std::string uarch_title(const std::string& uarch) {
  const Microarchitecture* known = find_microarchitecture(uarch);
  return known != nullptr ? known->display_name : uarch;
}

ReportContents gather_report(const TableStore& store, const std::vector<std::string>& arguments,
                             const FormFilter& wanted) {
  ReportContents contents;
  std::string host_uarch;
  if constexpr (host_is_x86_64) {
    const CpuIdentity& cpu = host_cpu();
    contents.host = fmt::format("{} ({})", cpu.brand, cpu.uarch.display_name);
    if (arguments.empty()) host_uarch = cpu.uarch.name;
  }
  contents.columns = arguments.empty() ? stored_columns(store, wanted, host_uarch)
                                       : named_columns(store, wanted, arguments);
  contents.columns_shown = std::min(contents.columns.size(), most_columns_shown);
  add_column_titles(contents.columns);
  add_system_results(contents, store, {host_uarch});
  return contents;
}

}  // namespace uopscope

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/memory/cores_results.h"
#include "analysis/memory/memory_results.h"
#include "instr_db/table_store.h"

namespace uopscope {

// One table argument, or one microarchitecture: what stands side by side with the others.
struct ReportColumn {
  std::string name;  // Unique, for links.
  std::string title;
  std::vector<Table> tables;  // Best source first.
  // Without its folder, which is nobody else's business. Empty for stored tables.
  std::string file_name;
};

struct ReportContents {
  std::string host;  // The machine that writes the report.
  std::vector<ReportColumn> columns;
  // How many of the first columns the page opens with.
  std::size_t columns_shown = 0;
  std::vector<MemoryResults> memory;
  std::vector<CoresResults> cores;
};

// A column for each argument or, if there are none, for each stored microarchitecture.
[[nodiscard]] ReportContents gather_report(const TableStore& store,
                                           const std::vector<std::string>& arguments,
                                           const FormFilter& wanted);

// "Zen 4", or `uarch` itself if it is unknown.
[[nodiscard]] std::string uarch_title(const std::string& uarch);

}  // namespace uopscope

#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/host_session.h"
#include "cli/validation_view.h"
#include "instr_db/table_entries.h"

// Assembly files that show findings, for bug reports.
namespace uopscope {

struct ReproducerSetting {
  std::span<const SourcedEntry> table;
  std::span<const SourcedEntry> reference;  // May be empty.
  // The same without the user's choice of forms, since companions for mixes come from them.
  std::span<const SourcedEntry> whole_table;
  std::span<const SourcedEntry> whole_reference;
  // Null if the table is not for this machine.
  HostSession* host = nullptr;
  std::optional<std::filesystem::path> llvm_mca;
};

// Makes the folder, and throws now if files cannot be written to it.
void prepare_reproducer_folder(const std::filesystem::path& folder);

// Each finding's file, or an empty path if no code can show it.
[[nodiscard]] std::vector<std::string> write_reproducers(const std::filesystem::path& folder,
                                                         const ValidationReport& report,
                                                         const ReproducerSetting& setting);

}  // namespace uopscope

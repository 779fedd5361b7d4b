#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/microarchitecture.h"
#include "instr_db/table.h"

// Other people's tables as ours. docs/importing.md says how each format's figures are read.
namespace uopscope {

struct ImportProblem {
  std::string row;
  std::string reason;

  friend bool operator==(const ImportProblem&, const ImportProblem&) = default;
};

struct Imported {
  std::vector<Table> tables;
  // Rows that describe one instruction and were matched to a form, and those that were not.
  std::size_t matched = 0;
  std::vector<ImportProblem> unmatched;
  // Rows that time several instructions together, which no table holds.
  std::size_t sequences = 0;
  // Values that were left out.
  std::vector<ImportProblem> junk;
  std::vector<std::string> warnings;
};

// Tells the format by the contents. `uarch`, if set, says which CPU a file is for, or which one to
// take from a file that has several. Throws, naming the cause, if nothing can be imported.
[[nodiscard]] Imported import_file(const std::filesystem::path& path,
                                   const Microarchitecture* uarch);

// These return nothing for text in another format.
[[nodiscard]] std::optional<Imported> import_uops_info_xml(std::string& text,
                                                           const Microarchitecture* uarch);
// `name` is the file's, which may name the microarchitecture.
[[nodiscard]] std::optional<Imported> import_uops_info_tsv(std::string_view text,
                                                           std::string_view name,
                                                           const Microarchitecture* uarch);
[[nodiscard]] std::optional<Imported> import_instlatx64(std::string_view text,
                                                        const Microarchitecture* uarch);

}  // namespace uopscope

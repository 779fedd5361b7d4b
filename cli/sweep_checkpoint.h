#pragma once

#include <filesystem>
#include <optional>

#include "cli/output.h"
#include "instr_db/table_store.h"

namespace uopscope {

// Where an interrupted sweep is kept until --resume finishes it. That is the output file itself
// if it is JSON and held nothing before, and otherwise a file of its own, so that part of a table
// never replaces a whole one.
class SweepCheckpoint {
 public:
  // `blank` names the CPU that is being measured.
  SweepCheckpoint(const Output& output, const TableStore& store, const Table& blank);

  // What an earlier run left, if anything. Throws if it is of another CPU.
  [[nodiscard]] std::optional<Table> load();
  // Returns where it went.
  [[nodiscard]] std::filesystem::path save(const Table& partial) const;
  // Once the finished table is safely written.
  void discard() const;

 private:
  const TableStore* store_;
  Table blank_;
  std::optional<std::filesystem::path> json_output_;
  std::filesystem::path own_file_;
  bool resumed_output_ = false;
  bool resumed_own_file_ = false;
};

}  // namespace uopscope

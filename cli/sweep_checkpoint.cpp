#include "cli/sweep_checkpoint.h"

#include <fmt/format.h>

#include "instr_db/table_entries.h"
#include "support/error.h"
#include "support/files.h"

namespace uopscope {

namespace fs = std::filesystem;

SweepCheckpoint::SweepCheckpoint(const Output& output, const TableStore& store, const Table& blank)
    : store_(&store), blank_(blank) {
  // Not a device or a pipe, beside which nothing can be kept.
  const auto& file = output.file();
  const bool is_ordinary = file && (!fs::exists(*file) || fs::is_regular_file(*file));
  if (is_ordinary && output.format() == Format::json) json_output_ = file;
  own_file_ = is_ordinary ? *file : store.path_for(blank);
  own_file_ += ".partial";
}

std::optional<Table> SweepCheckpoint::load() {
  std::error_code out_of_reach;
  resumed_own_file_ = fs::exists(own_file_, out_of_reach);
  resumed_output_ = !resumed_own_file_ && json_output_ && fs::exists(*json_output_);
  if (!resumed_own_file_ && !resumed_output_) return std::nullopt;
  const fs::path path = resumed_own_file_ ? own_file_ : *json_output_;
  Table earlier = read_table(path);
  if (const auto obstacle = merge_obstacle(earlier, blank_)) {
    throw Error(ExitStatus::bad_input,
                fmt::format("cannot resume {} here: {}", path.string(), *obstacle));
  }
  return earlier;
}

fs::path SweepCheckpoint::save(const Table& partial) const {
  const bool output_is_free =
      json_output_ && !fs::exists(own_file_) && (resumed_output_ || !fs::exists(*json_output_));
  fs::path path = output_is_free ? *json_output_ : own_file_;
  if (path.parent_path() == store_->path_for(blank_).parent_path())
    store_->check_can_save(blank_.uarch);
  replace_file(path, to_json(partial));
  return path;
}

void SweepCheckpoint::discard() const {
  if (resumed_own_file_) fs::remove(own_file_);
}

}  // namespace uopscope

#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/table.h"
#include "instr_db/table_json.h"

namespace uopscope {

// Like table_from_json, but forms' names and the microarchitecture get their usual spelling.
[[nodiscard]] Table table_from_users_json(std::string_view json, std::string_view origin,
                                          const FormFilter& wanted = {});
[[nodiscard]] Table read_table(const std::filesystem::path& path, const FormFilter& wanted = {});

// Whether a table argument is a file's path rather than a stored table's name.
[[nodiscard]] bool names_a_file(std::string_view argument);

// The user's tables and the shipped ones, each at <folder>/<uarch>/<source>.json.
class TableStore {
 public:
  // Told of each stored file that cannot be read and is passed over.
  using Warn = std::function<void(std::string_view)>;

  TableStore(std::filesystem::path user_folder, std::filesystem::path shipped_folder, Warn warn);
  // The user's data folder under XDG, and the tables beside this program or in its install.
  explicit TableStore(Warn warn);

  // What a table argument names (a file, "zen4" or "zen4:llvm"), best source first. Never empty.
  [[nodiscard]] std::vector<Table> load(std::string_view argument,
                                        const FormFilter& wanted = {}) const;

  // Every stored table, by microarchitecture and then best source first.
  [[nodiscard]] std::vector<Table> load_all(const FormFilter& wanted = {}) const;

  // Where the user's table of this microarchitecture and source goes.
  [[nodiscard]] std::filesystem::path path_for(const Table& table) const;

  // Throws now what saving a table of `uarch` would throw after the work.
  void check_can_save(std::string_view uarch) const;

  // For `measure --save`: merges by form into the user's table, and returns its path. Programs
  // that save at the same time lose nothing.
  std::filesystem::path save(Table table) const;  // NOLINT(modernize-use-nodiscard)

  // For `import`: replaces the user's tables of the same sources.
  void replace(const std::vector<Table>& tables) const;

  // Results that are not tables, such as those of `memory`, are at <uarch>/system/<name>.json.
  // Finds the user's, or else the shipped one.
  [[nodiscard]] std::optional<std::filesystem::path> find_system_file(std::string_view uarch,
                                                                      std::string_view name) const;
  // Where the user's goes. Throws now if it cannot be written.
  [[nodiscard]] std::filesystem::path system_file_to_write(std::string_view uarch,
                                                           std::string_view name) const;

 private:
  [[nodiscard]] std::vector<std::string> stored_uarchs() const;
  [[nodiscard]] std::vector<Table> load_stored(const std::string& uarch, std::string_view source,
                                               const FormFilter& wanted) const;
  [[nodiscard]] std::filesystem::path made_folder(std::string_view uarch) const;

  std::filesystem::path user_folder_;
  std::filesystem::path shipped_folder_;
  Warn warn_;
};

}  // namespace uopscope

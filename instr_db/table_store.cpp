#include "instr_db/table_store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "instr_db/form_names.h"
#include "instr_db/microarchitecture.h"
#include "instr_db/table_entries.h"
#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/files.h"
#include "support/input_limit.h"
#include "support/text.h"

namespace uopscope {
namespace {

namespace fs = std::filesystem;

// Within a kind, the sources with the most detail come first. Any other name follows them.
constexpr auto preferred_sources = std::to_array<std::string_view>(
    {"measured", "uops.info", "uops.info-tsv", "instlatx64", "llvm", "iaca-3.0"});

auto rank_of_source(const Table& table) {
  return std::pair(table.source.kind, std::ranges::find(preferred_sources, table.source.name));
}

// "iaca" selects iaca-2.3 and iaca-3.0, and "model" every model.
bool source_is_selected(std::string_view selector, const Source& source) {
  return selector.empty() || source.name == selector || name_of(source.kind) == selector ||
         source.name.starts_with(std::string(selector) + "-");
}

// Names from users' files become names of files, so they keep to a safe alphabet.
std::string as_file_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  std::string safe;
  for (const char c : to_lower(name.substr(0, longest))) {
    const bool is_inner_dot = c == '.' && !trim(safe).empty();
    safe += is_letter(c) || is_digit(c) || is_inner_dot ? c : ' ';
  }
  safe = join(split_words(safe), "-");
  return safe.empty() ? "unnamed" : safe;
}

// Sorted; empty if there is no such folder.
std::set<fs::path> folder_contents(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

fs::path users_results_folder() {
  // The XDG specification says to ignore a relative path.
  const char* data_home = std::getenv("XDG_DATA_HOME");
  if (data_home != nullptr && fs::path(data_home).is_absolute()) {
    return fs::path(data_home) / "uopscope/results";
  }
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') {
    return {};
  }
  return fs::path(home) / ".local/share/uopscope/results";
}

fs::path shipped_results_folder() {
  std::error_code ignored;
  const fs::path folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const fs::path in_build_tree = folder / "results";
  return fs::is_directory(in_build_tree, ignored) ? in_build_tree
                                                  : folder / UOPSCOPE_INSTALLED_RESULTS;
}

// Held until the descriptor closes. Files are replaced by renaming, so their folder is locked.
FileDescriptor lock_table_folder(const fs::path& folder) {
  FileDescriptor lock(open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  while (!lock || flock(lock.get(), LOCK_EX) != 0) {
    if (!lock || errno != EINTR) {
      throw_system_error("cannot lock " + in_quotes(folder.native()));
    }
  }
  return lock;
}

void make_store_folder(const fs::path& folder) {
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw Error(ExitStatus::failed,
                fmt::format("cannot make the folder '{}': {}", folder.native(), error.message()));
  }
}

fs::path system_file_in(const fs::path& uarch_folder, std::string_view name) {
  return uarch_folder / "system" / (std::string(name) + ".json");
}

constexpr std::size_t largest_table_file = 256 * mebibyte;

// A file that could not be read back would take all of a stored table with it.
void write_stored_table(const fs::path& path, const Table& table) {
  const std::string json = to_json(table);
  InputLimit{largest_table_file, "bytes in a stored table"}.enforce(json.size());
  replace_file(path, json);
}

Table read_stored_table(const fs::path& path, const FormFilter& wanted) {
  Table table =
      table_from_json(read_file(path, largest_table_file), "'" + path.native() + "'", wanted);
  table.source.name = path.stem();
  return table;
}

std::string usual_form_name(std::string_view name) {
  const NameMatch match = match_form_name(name);
  return match.forms.size() == 1 && match.variant.empty() ? match.forms[0]->name
                                                          : std::string(name);
}

std::string how_to_get_a_table(const std::string& uarch) {
  const Microarchitecture* known = find_microarchitecture(uarch);
  return fmt::format(
      "Run `uopscope measure --all --save` on that CPU, or `uopscope import instructions.xml` for "
      "uops.info's figures{}.",
      known == nullptr ? ""
                       : fmt::format(", or `uopscope import llvm:{}` for LLVM's model", uarch));
}

}  // namespace

Table table_from_users_json(std::string_view json, std::string_view origin,
                            const FormFilter& wanted) {
  Table table = table_from_json(json, origin, [&](std::string_view form) {
    return !wanted || wanted(usual_form_name(form));
  });
  for (Entry& entry : table.forms) {
    entry.form = usual_form_name(entry.form);
  }
  if (const Microarchitecture* uarch = find_microarchitecture(table.uarch)) {
    table.uarch = uarch->name;
  }
  return table;
}

Table read_table(const fs::path& path, const FormFilter& wanted) {
  return table_from_users_json(read_file(path, largest_table_file), "'" + path.native() + "'",
                               wanted);
}

bool names_a_file(std::string_view argument) {
  std::error_code ignored;
  return argument == "-" || contains(argument, "/") || to_lower(argument).ends_with(".json") ||
         fs::is_regular_file(argument, ignored);
}

TableStore::TableStore(fs::path user_folder, fs::path shipped_folder, Warn warn)
    : user_folder_(std::move(user_folder)),
      shipped_folder_(std::move(shipped_folder)),
      warn_(std::move(warn)) {}

TableStore::TableStore(Warn warn)
    : TableStore(users_results_folder(), shipped_results_folder(), std::move(warn)) {}

std::vector<std::string> TableStore::stored_uarchs() const {
  std::set<std::string> names;
  for (const fs::path& root : {user_folder_, shipped_folder_}) {
    for (const fs::path& folder : folder_contents(root)) {
      names.insert(folder.filename());
    }
  }
  return {names.begin(), names.end()};
}

std::vector<Table> TableStore::load_stored(const std::string& uarch, std::string_view source,
                                           const FormFilter& wanted) const {
  std::vector<Table> tables;
  // Two versions of a model must not fill each other's gaps, so the user's hides the shipped one.
  std::set<fs::path> hidden;
  for (const fs::path& root : {user_folder_, shipped_folder_}) {
    if (root.empty()) {
      continue;
    }
    for (const fs::path& path : folder_contents(root / uarch)) {
      // Its name may rule it out, whatever kind it turns out to be.
      const bool may_be_selected = std::ranges::any_of(
          std::array{SourceKind::measured, SourceKind::published, SourceKind::model},
          [&](SourceKind kind) {
            return source_is_selected(source, {.kind = kind, .name = path.stem()});
          });
      if (path.extension() != ".json" || hidden.contains(path.filename()) || !may_be_selected) {
        continue;
      }
      try {
        Table table = read_stored_table(path, wanted);
        if (table.source.kind == SourceKind::model) {
          hidden.insert(path.filename());
        }
        if (source_is_selected(source, table.source)) {
          tables.push_back(std::move(table));
        }
      } catch (const Error& error) {
        if (path.stem() == source) {
          throw;
        }
        warn_(error.what());
      }
    }
  }
  std::ranges::stable_sort(tables, {}, rank_of_source);
  return tables;
}

std::vector<Table> TableStore::load(std::string_view argument, const FormFilter& wanted) const {
  std::vector<Table> tables;
  if (names_a_file(argument)) {
    tables.push_back(read_table(argument, wanted));
    return tables;
  }
  const std::size_t colon = std::min(argument.find(':'), argument.size());
  const std::string source = to_lower(argument.substr(std::min(colon + 1, argument.size())));
  std::string uarch = to_lower(argument.substr(0, colon));
  // A CPU that uopscope does not know is stored under a name made from its CPUID.
  if (std::ranges::count(stored_uarchs(), uarch) == 0) {
    uarch = microarchitecture_named(argument.substr(0, colon)).name;
  }
  tables = load_stored(uarch, source, wanted);
  if (!tables.empty()) {
    return tables;
  }
  std::set<std::string> labels;
  for (const Table& table : load_stored(uarch, "", [](std::string_view) { return false; })) {
    labels.insert(label_of(table));
  }
  throw Error(
      ExitStatus::bad_input,
      fmt::format("no table is stored for {}{}{}. {}", uarch, argument.substr(colon),
                  labels.empty() ? "" : ", only " + join(labels, ", "), how_to_get_a_table(uarch)));
}

std::vector<Table> TableStore::load_all(const FormFilter& wanted) const {
  std::vector<Table> tables;
  for (const std::string& uarch : stored_uarchs()) {
    std::ranges::move(load_stored(uarch, "", wanted), std::back_inserter(tables));
  }
  return tables;
}

fs::path TableStore::path_for(const Table& table) const {
  const std::string_view name =
      table.source.name.empty() ? name_of(table.source.kind) : table.source.name;
  return user_folder_ / as_file_name(table.uarch) / (as_file_name(name) + ".json");
}

fs::path TableStore::made_folder(std::string_view uarch) const {
  if (user_folder_.empty()) {
    throw Error(ExitStatus::failed, "there is nowhere to store tables: set HOME or XDG_DATA_HOME");
  }
  fs::path folder = user_folder_ / as_file_name(uarch);
  make_store_folder(folder);
  return folder;
}

std::optional<fs::path> TableStore::find_system_file(std::string_view uarch,
                                                     std::string_view name) const {
  for (const fs::path& root : {user_folder_, shipped_folder_}) {
    fs::path path = system_file_in(root / as_file_name(uarch), name);
    if (std::error_code ignored; !root.empty() && fs::exists(path, ignored)) {
      return path;
    }
  }
  return std::nullopt;
}

fs::path TableStore::system_file_to_write(std::string_view uarch, std::string_view name) const {
  fs::path path = system_file_in(made_folder(uarch), name);
  make_store_folder(path.parent_path());
  check_writable(path);
  return path;
}

void TableStore::check_can_save(std::string_view uarch) const {
  const fs::path path = made_folder(uarch) / "measured.json";
  check_writable(path);
  if (fs::exists(path)) {
    read_stored_table(path, [](std::string_view) { return false; });
  }
}

fs::path TableStore::save(Table table) const {
  const FileDescriptor lock = lock_table_folder(made_folder(table.uarch));
  table.pending.clear();
  fs::path path = path_for(table);
  const auto stored_at_path = [&] {
    return fs::exists(path) ? std::optional(read_stored_table(path, {})) : std::nullopt;
  };
  std::optional<Table> stored = stored_at_path();
  // Machines that share a home folder may share a microarchitecture but not a CPU.
  if (stored && merge_obstacle(*stored, table) && table.source.details.contains("cpu")) {
    table.source.name = as_file_name(path.stem().native() + "-" + table.source.details.at("cpu"));
    path = path_for(table);
    stored = stored_at_path();
  }
  if (stored) {
    merge_into(*stored, table);
  }
  write_stored_table(path, stored ? *stored : table);
  return path;
}

void TableStore::replace(const std::vector<Table>& tables) const {
  for (const Table& table : tables) {
    static_cast<void>(made_folder(table.uarch));
    check_writable(path_for(table));
  }
  for (const Table& table : tables) {
    const FileDescriptor lock = lock_table_folder(made_folder(table.uarch));
    write_stored_table(path_for(table), table);
  }
}

}  // namespace uopscope

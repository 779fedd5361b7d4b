#include "cli/memory_store.h"

#include "cli/memory_json.h"
#include "support/files.h"

namespace uopscope {
namespace {

template <typename Results>
std::optional<Results> stored_results(const std::optional<std::filesystem::path>& path,
                                      Results (*from_json)(std::string_view, std::string_view)) {
  if (!path) {
    return std::nullopt;
  }
  return from_json(read_file(*path), "'" + path->native() + "'");
}

}  // namespace

std::optional<MemoryResults> stored_memory_results(const TableStore& store,
                                                   std::string_view uarch) {
  return stored_results(store.find_system_file(uarch, "memory"), memory_results_from_json);
}

std::optional<CoresResults> stored_cores_results(const TableStore& store, std::string_view uarch) {
  return stored_results(store.find_system_file(uarch, "cores"), cores_results_from_json);
}

}  // namespace uopscope

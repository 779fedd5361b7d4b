#include "cli/memory_store.h"

#include "cli/memory_json.h"
#include "support/files.h"

namespace uopscope {

std::optional<MemoryResults> stored_memory_results(const TableStore& store,
                                                   std::string_view uarch) {
  const auto path = store.find_system_file(uarch, "memory");
  if (!path) {
    return std::nullopt;
  }
  return memory_results_from_json(read_file(*path), "'" + path->native() + "'");
}

std::optional<CoresResults> stored_cores_results(const TableStore& store, std::string_view uarch) {
  const auto path = store.find_system_file(uarch, "cores");
  if (!path) {
    return std::nullopt;
  }
  return cores_results_from_json(read_file(*path), "'" + path->native() + "'");
}

}  // namespace uopscope

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "jit/snippet/data_flow.h"

// What each value is for. Every access should land in a buffer and every exit should come after
// a chosen number of trips, so each of those is a linear equation, and each gets one unknown that
// is solved to meet it. All other values are plain data, or small if an address depends on them.
namespace uopscope {

enum class Role : std::uint8_t {
  data,
  pointer,
  offset,  // From one buffer to another.
  stride,
  index,
  bound,
  counter,
  limit,  // A mask, a divisor or a length.
  key,    // Data that an exit depends on.
  given,  // By --set or --init.
};

[[nodiscard]] std::string_view name_of(Role role);

// The accesses whose addresses differ only by constants.
struct Stream {
  Linear base;
  std::vector<std::size_t> accesses;
  std::int64_t low = 0;  // The constants' range, and the last access's width.
  std::int64_t high = 0;
  std::optional<SymbolId> unknown;
};

struct CountedExit {
  std::size_t exit = 0;  // In DataFlow::exits.
  SymbolId unknown = 0;
};

struct Roles {
  std::map<SymbolId, Role> roles;
  // Variables that start each trip with a value that the trip before made without them.
  std::set<SymbolId> followers;
  // Values that a `cmov` or two paths choose between as a pointer, and that choice.
  std::map<SymbolId, SymbolId> aliases;
  std::map<SymbolId, std::int64_t> strides;
  std::vector<Stream> streams;
  // The first ends a loop. The others are kept out of the way.
  std::vector<CountedExit> counted_exits;
  // No counted exit depends on a step that the data decides.
  bool has_exact_count = true;
  std::vector<SymbolId> loads_at_exits;
  bool branches_on_memory = false;
  // All that addresses and exits depend on.
  std::set<SymbolId> control;

  [[nodiscard]] Role of(SymbolId symbol) const {
    const auto role = roles.find(symbol);
    return role == roles.end() ? Role::data : role->second;
  }
  // With each follower replaced by what it follows.
  [[nodiscard]] Linear flattened(const DataFlow& flow, Linear value) const;
};

[[nodiscard]] Roles assign_roles(const DataFlow& flow, const std::set<SymbolId>& given);

}  // namespace uopscope

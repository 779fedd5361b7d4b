#pragma once

#include "jit/snippet/data_flow.h"

namespace uopscope {

// The variables that have changed since the iteration began, and their values.
using SymbolicState = std::map<SymbolId, Linear>;

// Executes single statements on unknown values, and notes in a DataFlow what they do.
class SymbolicStepper {
 public:
  SymbolicStepper(const Program& program, DataFlow& flow);

  // An address is fixed if it is made of variables that are not in `varying`.
  void start_pass(std::set<SymbolId> varying);
  // For a conditional branch, returns what it tests.
  Linear execute(std::size_t statement, SymbolicState& state);
  // Where two paths meet.
  [[nodiscard]] SymbolicState joined(const SymbolicState& a, const SymbolicState& b);
  // Types the accesses that only move data as the arithmetic around them takes it.
  void finish_pass();

 private:
  class Step;

  Linear opaque(const std::vector<Linear>& inputs, std::optional<std::int64_t> bound = {});
  // The value of an integer in the program's own data.
  [[nodiscard]] std::optional<std::int64_t> defined_value(const Linear& address, int bytes) const;
  [[nodiscard]] bool is_fixed(const Linear& address) const;

  const Program* program_;
  DataFlow* flow_;
  std::set<SymbolId> varying_;
  std::map<Linear, SymbolId> cells_;
  std::map<Element, int> arithmetic_;
  std::vector<std::size_t> moves_;
};

}  // namespace uopscope

#pragma once

#include <map>
#include <string>
#include <vector>

#include "instr_db/features.h"
#include "jit/snippet/data_flow.h"

namespace uopscope {

// A region that may run, with what can be known about it without running it.
struct Subject {
  // Throws Error if the region or the program's initialisation may not run.
  Subject(const Program& whole, Region part);

  const Program* program;
  Region region;
  Region init;
  DataFlow flow;
  DataFlow init_flow;
  // The body's statements and then the callees', which is how results number them.
  std::vector<std::size_t> rows;
  std::map<std::size_t, std::size_t> row_of;
  // By row. The form is null if the catalogue lacks it.
  std::vector<Instruction> instructions;

  [[nodiscard]] const Statement& statement(std::size_t row) const {
    return program->statements[rows[row]];
  }
  // Those of a class that the region does not touch.
  [[nodiscard]] std::vector<Register> free_registers(RegisterClass kind) const;
  // "`vpsadbw zmm0, zmm1, zmm2` (line 3) needs avx512bw"; empty if the CPU has all it needs.
  [[nodiscard]] std::string lacking_in(const FeatureSet& features) const;
};

}  // namespace uopscope

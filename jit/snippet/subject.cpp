#include "jit/snippet/subject.h"

#include "instr_db/zydis_bridge.h"

namespace uopscope {

Subject::Subject(const Program& whole, Region part)
    : program(&whole), region(std::move(part)), init(init_region(whole)), rows(region.body) {
  check_runnable(whole, region);
  check_runnable(whole, init);
  flow = data_flow_of(whole, region);
  init_flow = data_flow_of(whole, init);
  rows.insert(rows.end(), region.callees.begin(), region.callees.end());
  for (const std::size_t index : rows) {
    row_of.emplace(index, instructions.size());
    instructions.push_back(decode(whole.statements[index].bytes)->instruction);
  }
}

std::vector<Register> Subject::free_registers(RegisterClass kind) const {
  constexpr std::uint8_t registers_without_evex = 16;
  const SymbolId first = file_of(kind) == RegisterFile::gpr ? 0 : first_vector_symbol;
  std::vector<Register> free;
  for (std::uint8_t index = 0; index < registers_without_evex; ++index) {
    const SymbolId symbol = first + index;
    if (symbol != rsp.index && !flow.used_registers.contains(symbol)) free.push_back({kind, index});
  }
  return free;
}

std::string Subject::lacking_in(const FeatureSet& features) const {
  for (const auto* indexes : {&rows, &init.body}) {
    for (const std::size_t index : *indexes) {
      const Statement& each = program->statements[index];
      ZydisDecoding decoding;
      // Hints such as endbr64 are NOPs to a CPU that does not know them.
      if (!zydis_decode(each.bytes, decoding) ||
          decoding.instruction.meta.category == ZYDIS_CATEGORY_CET) {
        continue;
      }
      const auto missing =
          features.missing_for(ZydisISASetGetString(decoding.instruction.meta.isa_set));
      if (missing) return each.cited() + " needs " + *missing;
    }
  }
  return {};
}

}  // namespace uopscope

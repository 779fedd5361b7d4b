// AVX-512 kernels cannot run on most test machines, but llvm-mca can simulate them. A sound kernel
// gets the model's own figure for the instruction back.

#include <gmock/gmock.h>

#include "instr_db/catalogue.h"
#include "instr_db/import/llvm_mca.h"
#include "instr_db/portable_assembly.h"
#include "jit/chain_plan.h"
#include "jit/stream_plan.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string as_mca_input(std::span<const Instruction> instructions) {
  std::string text = ".intel_syntax noprefix\n";
  for (const Instruction& instruction : instructions) text += portable_assembly(instruction) + "\n";
  return text;
}

struct ModelFigures {
  double latency = 0;
  double throughput = 0;
};

// From the last line of the instruction table: uops, latency, reciprocal throughput.
ModelFigures figures_in_model(const LlvmMca& mca, std::string_view cpu, const Form& form) {
  const std::string report = mca.run(cpu, {"-all-views=false", "-instruction-info"},
                                     as_mca_input(std::array{example_of(form)}));
  const std::vector<std::string_view> columns = split_words(split_lines(trim(report)).back());
  return {parse_number(columns.at(1)).value_or(0), parse_number(columns.at(2)).value_or(0)};
}

class KernelsInModel : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Avx512, KernelsInModel, testing::Values("skylake-avx512", "znver4"));

TEST_P(KernelsInModel, GiveTheModelsOwnFiguresBack) {
  if (!find_program("llvm-mca-22")) GTEST_SKIP() << "llvm-mca-22 is not installed";
  const LlvmMca mca("llvm-mca-22");
  const FeatureSet target = microarchitecture_named(GetParam()).features();
  const auto cycles_of = [&](const Plan& plan) {
    return mca.cycles_per_iteration(GetParam(), as_mca_input(plan.body)) / plan.instances;
  };
  for (const char* name :
       {"vpsadbw zmm, zmm, zmm", "vfmadd231ps zmm, zmm, zmm", "vaddps zmm{k}{z}, zmm, zmm",
        "vpmulld zmm{k}, zmm, zmm", "vpermi2ps zmm, zmm, zmm", "{evex} vmulpd ymm, ymm, ymm",
        "vpshufb zmm, zmm, zmm", "kshiftlw k, k, i8"}) {
    const Form& form = form_named(name);
    const ModelFigures model = figures_in_model(mca, GetParam(), form);
    const std::size_t source = form.masking == Masking::none ? 1 : 2;
    const LatencyPair pair{{End::Part::value, source}, {End::Part::value, 0}};
    EXPECT_NEAR(cycles_of(plan_chain(form, pair, target).plan), model.latency, 0.05) << name;
    EXPECT_NEAR(cycles_of(plan_stream(form, target)), model.throughput, 0.05) << name;
  }
}

}  // namespace
}  // namespace uopscope

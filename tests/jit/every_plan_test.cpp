// Checks the kernels of every form in the catalogue, whatever this machine can run.

#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "instr_db/catalogue.h"
#include "instr_db/microarchitecture.h"
#include "jit/branch_plan.h"
#include "jit/chain_plan.h"
#include "jit/operand_values.h"
#include "jit/plan_builder.h"
#include "jit/quirks.h"
#include "jit/stream_plan.h"
#include "tests/jit/dataflow.h"

namespace uopscope {
namespace {

#ifdef __SANITIZE_ADDRESS__
// The unoptimised sanitizer build looks for memory errors, for which a sample is enough.
constexpr std::size_t one_form_in = 97;
#else
constexpr std::size_t one_form_in = 1;
#endif

struct PlannedForm {
  const Form* form;
  const FeatureSet* target;
};

// Each form with the oldest CPU that has it, which leaves its helpers the least to use.
std::vector<PlannedForm> forms_to_plan() {
  static const std::vector<FeatureSet> targets = [] {
    std::vector<FeatureSet> sets;
    for (const char* name :
         {"nehalem", "sandy-bridge", "haswell", "zen3", "skylake-x", "zen4", "sapphire-rapids"}) {
      sets.push_back(microarchitecture_named(name).features());
    }
    sets.push_back(FeatureSet::everything());
    return sets;
  }();
  std::vector<PlannedForm> planned;
  std::size_t seen = 0;
  for (const Form* form : all_forms()) {
    const auto target = std::ranges::find_if(
        targets, [&](const FeatureSet& set) { return set.supports(form->isa_set); });
    if (target != targets.end() && reason_to_skip(*form).empty() && seen++ % one_form_in == 0)
      planned.push_back({form, &*target});
  }
  return planned;
}

std::string unsupported_lines_in(const Kernel& kernel, const FeatureSet& target) {
  std::string names;
  ZydisISASet checked = ZYDIS_ISA_SET_I86;
  for (const DecodedLine& line : decode_lines(kernel.code)) {
    const ZydisISASet set = std::exchange(checked, line.instruction.meta.isa_set);
    if (set != checked && !target.supports(ZydisISASetGetString(checked)))
      names += ZydisMnemonicGetString(line.instruction.mnemonic);
  }
  return names;
}

// Where the form could be in each instance's stretch; a helper may be of the same form.
std::vector<Dataflow::Subject> possible_subjects(const Kernel& kernel, const Form& form) {
  const std::size_t period = kernel.plan.body.size() / kernel.plan.instances;
  std::vector<Dataflow::Subject> subjects;
  std::span<const std::uint8_t> code = std::span(kernel.code).subspan(kernel.body_begin);
  for (std::size_t position = 0; position < period; ++position) {
    const DecodedInstruction decoded = decode(code).value_or(DecodedInstruction{});
    if (decoded.instruction.form == &form) subjects.push_back({position, period});
    code = code.subspan(decoded.length);
  }
  return subjects;
}

// Empty if the kernel is right.
std::string fault_in_chain(const Form& form, const LatencyPair& pair, const FeatureSet& target,
                           const ChainOptions& options) {
  const Kernel kernel = emit_loop(plan_chain(form, pair, target, options).plan, 1);
  if (const std::string names = unsupported_lines_in(kernel, target); !names.empty())
    return "uses " + names;
  const Dataflow flow(kernel);
  const Dataflow::Pair ends{name_of(form, pair.from), name_of(form, pair.to)};
  // One register for all is every pair at once, and a load must use a store's address to wait for
  // it.
  const bool shares_its_chain = options.same_register || (is_data_in_memory(form, pair.to) &&
                                                          pair.from.part != End::Part::value &&
                                                          pair.from.part != End::Part::flags);
  // A read-modify-write comes back to each of its 16 addresses once a trip, which makes a chain
  // of at most two instances.
  const double allowed =
      kernel.plan.instances < 16
          ? 0
          : 2.0 * static_cast<double>(kernel.plan.body.size()) / kernel.plan.instances;
  std::string fault = "the form is not in its kernel";
  for (const Dataflow::Subject& subject : possible_subjects(kernel, form)) {
    if (flow.passes_through(subject, ends) != (options.cut ? 0 : kernel.plan.instances)) {
      fault = "the chain does not run through every instance";
    } else if (!shares_its_chain && flow.longest_other_chain(subject, ends) > allowed) {
      fault = "there is a second chain";
    } else {
      return {};
    }
  }
  return fault + "\n" + listing_of(kernel);
}

TEST(EveryPlan, ALatencyKernelHasOneChainAndItRunsThroughThePair) {
  std::size_t checked = 0;
  for (const auto& [form, target] : forms_to_plan()) {
    std::vector<std::pair<LatencyPair, ChainOptions>> chains;
    for (const LatencyPair& pair : latency_pairs(*form)) {
      chains.push_back({pair, {}});
      // The other options change only the helpers, which most forms share.
      if (++checked % 5 == 0) chains.push_back({pair, {.padding = 2, .domain = Domain::floating}});
      if (checked % 17 == 0) chains.push_back({pair, {.padding = 2, .cut = true}});
      if (has_slow_values(*form)) chains.push_back({pair, {.values = Values::slow}});
    }
    // The checker knows `xor r, r` for an idiom, and so sees no chain through it.
    const auto shared = form->mnemonic == "xor" ? std::nullopt : same_register_pair(*form);
    if (shared) chains.push_back({*shared, {.same_register = true}});
    for (const auto& [pair, options] : chains) {
      std::string fault;
      try {
        fault = fault_in_chain(*form, pair, *target, options);
      } catch (const std::exception& error) {
        fault = error.what();
      }
      EXPECT_EQ(fault, "") << form->name << ": " << name_of(*form, pair.from) << " to "
                           << name_of(*form, pair.to);
    }
  }
  EXPECT_GT(checked, 60'000 / one_form_in);
}

// Of the stream's instances, the share that lie on its longest chain.
double share_on_one_chain(const Form& form, const FeatureSet& target,
                          const StreamOptions& options) {
  const Kernel kernel = emit_loop(plan_stream(form, target, options), 1);
  EXPECT_EQ(unsupported_lines_in(kernel, target), "") << form.name;
  return Dataflow(kernel).longest_chain_of(static_cast<ZydisMnemonic>(form.recipe.mnemonic)) /
         kernel.plan.instances;
}

TEST(EveryPlan, AThroughputKernelHasNoChainThatCouldBind) {
  for (const auto& [form, target] : forms_to_plan()) {
    // A state image is too large to have one for each instance, and its chain is far too short.
    const bool rewrites_one_image = form->mnemonic.starts_with("xsave");
    if (is_branch(*form) || rewrites_one_image) continue;
    const StreamOptions options{.reset_period = reset_periods_for(*form).front()};
    const double share = share_on_one_chain(*form, *target, options);
    // The experiment falls back on the second kernel if the latency calls for it.
    const bool has_few_registers = has_high_byte_operand(*form);
    EXPECT_LE(share, has_few_registers ? 1.0 : 1 / 3.0) << form->name;
    if (share <= 1 / 32.0) continue;
    EXPECT_LE(
        share_on_one_chain(*form, *target,
                           {.reset_period = options.reset_period, .reset_destinations = true}),
        1 / 32.0)
        << form->name;
  }
}

TEST(EveryPlan, EveryBranchLandsOnAnInstruction) {
  for (const auto& [form, target] : forms_to_plan()) {
    if (!is_branch(*form)) continue;
    for (const bool taken : {false, true}) {
      const Kernel kernel = emit_loop(plan_stream(*form, *target, {.taken = taken}), 1);
      std::vector<std::int64_t> starts{0};
      std::vector<std::int64_t> targets;
      for (const DecodedLine& line : decode_lines(kernel.code)) {
        starts.push_back(starts.back() + line.instruction.length);
        if (line.instruction.raw.imm[0].is_relative != 0)
          targets.push_back(starts.back() + line.instruction.raw.imm[0].value.s);
        if (line.instruction.mnemonic == ZYDIS_MNEMONIC_LEA)
          targets.push_back(starts.back() + line.operands[1].mem.disp.value);
      }
      for (const std::int64_t landing : targets)
        EXPECT_TRUE(std::ranges::binary_search(starts, landing)) << form->name;
    }
  }
}

TEST(EveryPlan, EveryQuirkNamesSomeForm) {
  const std::vector<const Form*> forms = all_forms();
  for (const Quirk& quirk : all_quirks()) {
    EXPECT_TRUE(std::ranges::any_of(forms, [&](const Form* form) {
      return is_listed(*form, quirk.forms);
    })) << quirk.forms;
  }
}

}  // namespace
}  // namespace uopscope

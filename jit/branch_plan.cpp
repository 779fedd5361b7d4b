#include "jit/branch_plan.h"

#include <algorithm>

#include "jit/memory_layout.h"
#include "jit/plan_builder.h"

namespace uopscope {
namespace {

constexpr int branches_in_body = 32;
// Predictors track only a few branches in a cache line, so taken ones jump over some filler.
constexpr int filler_bytes = 30;

struct Comparison {
  std::string_view condition;
  std::uint32_t left;
  std::int64_t right;
};

// `cmp left, right` makes each condition true; `cmp 2, 1` makes them all false.
constexpr auto true_comparisons = std::to_array<Comparison>({{"z", 1, 1},
                                                             {"p", 1, 1},
                                                             {"b", 1, 2},
                                                             {"be", 1, 2},
                                                             {"l", 1, 2},
                                                             {"le", 1, 2},
                                                             {"s", 1, 2},
                                                             {"o", 0x8000'0000, 1}});
constexpr Comparison false_comparison{"", 2, 1};

std::int64_t length_of(std::span<const Instruction> instructions) {
  Bytes code;
  for (const Instruction& instruction : instructions) encode(instruction, code);
  return std::ssize(code);
}

void add_filler(PlanBuilder& builder) {
  // Ten bytes each, and never run.
  const Instruction filler = builder.make("mov r64, i64", {{rdx}, {.value = 0x1'0000'0000}});
  for (int bytes = 0; bytes < filler_bytes; bytes += 10) builder.add(filler);
}

void set_condition(PlanBuilder& builder, const Form& form, bool taken) {
  if (form.mnemonic == "jrcxz") {
    builder.initialise(rcx, {taken ? 0U : 1U});
    return;
  }
  std::string_view condition = std::string_view(form.mnemonic).substr(1);
  if (form.mnemonic.starts_with("loop")) {
    builder.reset(rcx, {branches_in_body + 1});
    condition = form.mnemonic == "loope" ? "z" : "nz";
  }
  if (form.flags_read == 0) return;
  const bool negated = condition.starts_with('n');
  if (negated) condition.remove_prefix(1);
  const Comparison& comparison =
      taken == negated ? false_comparison
                       : *std::ranges::find(true_comparisons, condition, &Comparison::condition);
  builder.add(builder.make(
      "cmp r32, i8",
      {{builder.constant(RegisterClass::r32, {comparison.left})}, {.value = comparison.right}}));
  // Keeps the comparison from fusing with the first branch.
  builder.add(builder.make("nop"));
}

// Gives an indirect branch the address `distance` bytes past its own end, or before it.
void aim(PlanBuilder& builder, Instruction& branch, Register pointer, int slot,
         std::int64_t distance) {
  std::vector<Instruction> after_lea;
  if (branch.form->operands[0].is_memory()) {
    branch.arguments[0] = {.value = layout::spare + slot * std::int64_t{sizeof(std::uint64_t)}};
    after_lea.push_back(builder.make("mov m64, r64", {branch.arguments[0], {pointer}}));
  } else {
    branch.arguments[0] = {pointer};
  }
  const std::int64_t from_lea = length_of(after_lea) + length_of({&branch, 1}) + distance;
  builder.add(builder.make("lea r64, [rip+d32]", {{pointer}, {.value = from_lea}}));
  for (const Instruction& store : after_lea) builder.add(store);
  builder.plan().includes_helpers = true;
}

void add_jumps(PlanBuilder& builder, const Form& form, bool taken) {
  set_condition(builder, form, taken);
  const Register pointer = builder.take(RegisterClass::r64);
  for (int i = 0; i < branches_in_body; ++i) {
    Instruction jump = example_of(form);
    if (form.operands[0].kind == OperandKind::relative) {
      jump.arguments[0].value = taken ? filler_bytes : 0;
    } else {
      aim(builder, jump, pointer, i, filler_bytes);
    }
    builder.add(jump);
    if (taken) add_filler(builder);
  }
}

//      jmp 2f
//   1: ret
//   2: call 1b
//      call 1b
//      ...
void add_calls(PlanBuilder& builder, const Form& form) {
  const bool measures_call = form.category == "CALL";
  Instruction call = measures_call ? example_of(form) : builder.make("call rel32", {{}});
  Instruction back = measures_call ? builder.make("ret") : example_of(form);
  back.arguments[0].value = 0;
  builder.add(builder.make("jmp rel8", {{.value = length_of({&back, 1})}}));
  const std::size_t callee = builder.plan().body.size();
  builder.add(back);
  const auto back_to_callee = [&] {
    return -length_of(std::span(builder.plan().body).subspan(callee));
  };
  const bool is_direct = call.form->operands[0].kind == OperandKind::relative;
  if (!is_direct) {
    const Register pointer = builder.take(RegisterClass::r64);
    aim(builder, call, pointer, 0, 0);
    // Now that the LEA is in place, it can point at the callee.
    builder.plan().body[callee + 1].arguments[1].value =
        -length_of(std::span(builder.plan().body).subspan(callee, 2));
  }
  // Long NOPs spread the calls over cache lines.
  const Instruction spacer = builder.make("nop m32", {{rax, rax, 0x1000}});
  for (int i = 0; i < branches_in_body; ++i) {
    builder.add(call);
    if (is_direct) builder.plan().body.back().arguments[0].value = back_to_callee();
    for (int copy = 0; copy < 3; ++copy) builder.add(spacer);
  }
  builder.plan().includes_helpers = true;
}

}  // namespace

bool is_branch(const Form& form) {
  return form.category.ends_with("COND_BR") || form.category == "CALL" || form.category == "RET";
}

bool has_taken_variant(const Form& form) {
  return form.category == "COND_BR" && form.mnemonic.starts_with('j');
}

Plan plan_branches(const Form& form, const FeatureSet& target, bool taken) {
  PlanBuilder builder(target, std::array{&form});
  if (form.category.ends_with("COND_BR")) {
    add_jumps(builder, form, taken || !has_taken_variant(form));
  } else {
    add_calls(builder, form);
  }
  builder.plan().instances = branches_in_body;
  return std::move(builder.plan());
}

}  // namespace uopscope

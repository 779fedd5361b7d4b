#include "jit/chain_plan.h"

#include <algorithm>

#include "instr_db/catalogue.h"
#include "jit/bound_form.h"
#include "jit/memory_layout.h"
#include "jit/x87_stack.h"

namespace uopscope {
namespace {

constexpr Register x87_top{RegisterClass::st, 0};
// A read-modify-write that is not the chain spreads over this many addresses.
constexpr int spread_addresses = 16;

Element float_element_of(const Form& form) {
  const bool is_double = form.mnemonic.ends_with("pd") || form.mnemonic.ends_with("sd");
  return is_double ? Element::f64 : Element::f32;
}

std::optional<UnboundRegister> register_entered_at(const End& from) {
  if (from.part == End::Part::flags) return std::nullopt;
  return UnboundRegister{from.operand, from.part == End::Part::index};
}

class ChainPlanner {
 public:
  ChainPlanner(const Form& form, const LatencyPair& pair, const FeatureSet& target,
               const ChainOptions& options)
      : form_(&form),
        from_(pair.from),
        to_(pair.to),
        options_(options),
        high_byte_(has_high_byte_operand(form)),
        builder_(target, std::array{&form}),
        bound_(bind_inputs(builder_, form, options.values,
                           is_data_in_memory(from_) ? std::nullopt : register_entered_at(from_))),
        links_(builder_, options.domain, float_element_of(form)) {
    if (uses_x87_stack(form)) x87_.emplace(builder_, form, options.values);
    choose_registers();
  }

  ChainPlan build() && {
    const int turn = static_cast<int>(entries_.size());
    const int wanted = spreads_addresses() ? std::min(spread_addresses, options_.max_instances) : 1;
    const int instances = (wanted + turn - 1) / turn * turn;
    ChainCost cost;
    for (int i = 0; i < instances; ++i) {
      add_instance(i);
      for (int nop = 0; nop < options_.spacing; ++nop)
        builder_.add(builder_.make("nop m32", {{.reg = rax, .value = 1}}));
      cost = links_.take_cost();
    }
    cost.is_bound = cost.is_bound || (x87_ && x87_->exchanged());
    const bool has_vector_helpers = std::ranges::any_of(cost.helpers, [](const auto& helper) {
      return !helper.first->operands.empty() &&
             helper.first->operands[0].file() == RegisterFile::vector;
    });
    builder_.plan().instances = instances;
    return {std::move(builder_.plan()), std::move(cost), has_vector_helpers};
  }

 private:
  [[nodiscard]] const Operand& operand_at(const End& end) const {
    return form_->operands[end.operand];
  }

  [[nodiscard]] bool is_data_in_memory(const End& end) const {
    return uopscope::is_data_in_memory(*form_, end);
  }

  [[nodiscard]] bool is_in_register(const End& end) const {
    return end.part == End::Part::value && operand_at(end).is_register();
  }

  [[nodiscard]] static bool is_address(const End& end) {
    return end.part == End::Part::base || end.part == End::Part::index;
  }

  [[nodiscard]] bool spreads_addresses() const {
    return !is_data_in_memory(from_) &&
           std::ranges::any_of(form_->operands, [&](const Operand& operand) {
             return stride_of(*form_, operand) != 0;
           });
  }

  // The value that the chain must deliver to the input.
  [[nodiscard]] OperandValue entry_value() const {
    if (from_.part == End::Part::flags) return {{1}};
    if (from_.part == End::Part::value) return bound_.values[from_.operand];
    const Operand& operand = operand_at(from_);
    if (!operand.is_memory()) return {{1}};
    if (from_.part == End::Part::base) return {{bound_.addresses[from_.operand]}, true};
    const bool is_vector = operand.address.index != RegisterClass::none;
    return {is_vector ? vector_index_value(operand) : Pattern{}, true};
  }

  // The class of register that moves a memory operand's data, given the chain's other end.
  [[nodiscard]] RegisterClass class_for_data(const Operand& memory, const End& other) const {
    if (x87_ && (memory.element != Element::integer ||
                 (is_in_register(other) && operand_at(other).file() == RegisterFile::x87))) {
      return RegisterClass::st;
    }
    const bool other_is_vector =
        is_in_register(other) && operand_at(other).file() == RegisterFile::vector;
    if (memory.bits > 64 || (other_is_vector && memory.bits >= 32)) return builder_.vector_class();
    return RegisterClass::r64;
  }

  // The class of the register that holds the chain just before the input.
  [[nodiscard]] RegisterClass entry_class() const {
    if (is_in_register(from_)) return operand_at(from_).register_class;
    if (is_data_in_memory(from_)) return class_for_data(operand_at(from_), to_);
    const bool is_vector_index =
        from_.part == End::Part::index && operand_at(from_).address.index != RegisterClass::none;
    return is_vector_index ? operand_at(from_).address.index : RegisterClass::r64;
  }

  Register fresh(RegisterClass kind, const Pattern& value) {
    if (kind == RegisterClass::st) return x87_top;
    const Register reg = builder_.take(kind, high_byte_);
    builder_.initialise(reg, value);
    return reg;
  }

  // Whether the output's register can serve as the next instance's input.
  [[nodiscard]] bool can_swap_roles() const {
    if (!is_in_register(to_) || !is_chosen_register(operand_at(to_)) || from_ == to_) return false;
    if (is_in_register(from_) ? !is_chosen_register(operand_at(from_)) : !is_address(from_))
      return false;
    const RegisterClass in = entry_class();
    const RegisterClass out = operand_at(to_).register_class;
    if (file_of(in) != file_of(out)) return false;
    // Reading more of a register than was written would time the merge as well.
    return file_of(in) != RegisterFile::gpr || in == out ||
           (out >= RegisterClass::r32 && !high_byte_);
  }

  [[nodiscard]] bool takes_turns(std::size_t operand) const {
    return swaps_roles_ && to_.operand == operand;
  }

  void choose_registers() {
    const Pattern entry = entry_value().pattern;
    swaps_roles_ = !options_.same_register && can_swap_roles();
    if (swaps_roles_) {
      // Four registers weaken a false dependency on a destination that is not reset.
      const int count = is_true_input(*form_, to_) || high_byte_ ? 2 : 4;
      for (int i = 0; i < count; ++i) entries_.push_back(fresh(entry_class(), entry));
    } else if (from_.part == End::Part::flags && is_in_register(to_) &&
               operand_at(to_).file() == RegisterFile::gpr) {
      // The output itself sets the flags; it gets its register below.
      entries_.emplace_back();
    } else if (is_in_register(from_) && operand_at(from_).fixed.exists() &&
               entry_class() != RegisterClass::st) {
      entries_.push_back(operand_at(from_).fixed);
    } else {
      entries_.push_back(fresh(entry_class(), entry));
    }
    for (std::size_t i = 0; i < form_->operands.size(); ++i) choose_destination(i);
    if (!entries_[0].exists()) entries_[0] = bound_.instruction.arguments.at(to_.operand).reg;
    if (entries_[0].kind == RegisterClass::st && !is_data_in_memory(from_)) {
      builder_.plan().setup.push_back(x87_->load(operand_at(from_)));
    }
  }

  void choose_destination(std::size_t i) {
    const Operand& operand = form_->operands[i];
    Register& reg = bound_.instruction.arguments.at(i).reg;
    if (!is_chosen_register(operand)) return;
    if (options_.same_register && operand.file() == file_of(entries_[0].kind) &&
        !operand.is_write_mask()) {
      reg = entries_[0].as(operand.register_class);
    } else if (operand.written && from_ != End{End::Part::value, i} && !takes_turns(i)) {
      reg = fresh(operand.register_class, bound_.values[i].pattern);
    }
  }

  // A register of this class for the chain to pass through.
  Register scratch(RegisterClass kind) {
    const auto known = std::ranges::find(scratch_, kind, &Register::kind);
    return known != scratch_.end() ? *known : scratch_.emplace_back(fresh(kind, {}));
  }

  // Where helpers find the operand's data. It has its own base and displacement, because some cores
  // rename memory that is always addressed alike, and would hide the trip through it.
  Argument helper_address(const Instruction& instance, const End& end) {
    const Operand& operand = operand_at(end);
    const Argument& own = instance.arguments.at(end.operand);
    // Unless the address is the chain: a load from elsewhere need not wait for it.
    if (is_address(from_) && from_.operand == end.operand) return own;
    const std::int64_t pushed = operand.fixed == rsp && operand.written ? operand.bits / 8 : 0;
    constexpr std::uint32_t offset = 0x48;
    return {builder_.constant(RegisterClass::r64, {bound_.addresses[end.operand] - offset}),
            {},
            own.value - pushed + offset};
  }

  void reset_other_inputs(const Instruction& instance, Register entry) {
    const bool entry_is_operand = is_in_register(from_) || is_address(from_);
    for (std::size_t i = 0; i < form_->operands.size(); ++i) {
      const Operand& operand = form_->operands[i];
      const Register reg = instance.arguments.at(i).reg;
      if (!operand.is_register() || !operand.written || operand.file() == RegisterFile::x87)
        continue;
      if (entry_is_operand && overlap(reg, entry)) continue;
      if (options_.keeps_destination && takes_turns(i)) continue;
      const bool feeds_back = depends_on_old_value(*form_, operand) ||
                              std::ranges::any_of(form_->operands, [&](const Operand& other) {
                                return other.read && overlap(other.fixed, reg);
                              });
      // A destination that stays put could carry a false dependency.
      const bool stays_put = is_chosen_register(operand) && !takes_turns(i);
      if (feeds_back || stays_put)
        builder_.reset(reg, reg == rsp ? Pattern{layout::stack} : bound_.values[i].pattern);
    }
    if (from_.part != End::Part::flags && may_depend_on_flags(*form_)) builder_.reset_flags();
  }

  // Brings the chain from the output into a register, preferably `wanted`.
  Register leave(const Instruction& instance, Register wanted) {
    const bool wanted_is_gpr = file_of(wanted.kind) == RegisterFile::gpr;
    if (to_.part == End::Part::flags) {
      const Register reg = wanted_is_gpr ? wanted : scratch(RegisterClass::r64);
      links_.from_flags(form_->flags_computed, reg,
                        wanted_is_gpr ? entry_value().pattern : Pattern{1});
      return reg;
    }
    const Operand& operand = operand_at(to_);
    if (operand.is_register()) {
      return operand.file() == RegisterFile::x87 ? x87_top : instance.arguments.at(to_.operand).reg;
    }
    const RegisterClass kind = class_for_data(operand, from_);
    const Register reg = file_of(kind) == file_of(wanted.kind) ? wanted : scratch(kind);
    links_.load(operand, helper_address(instance, to_), reg);
    return reg;
  }

  void carry(const Instruction& instance, Register next_entry) {
    const Register output = leave(instance, next_entry);
    // An even count, so that the padding leaves the value as it was.
    const int padding = options_.padding + options_.padding % 2;
    const bool other_byte = output.kind != next_entry.kind && output.kind <= RegisterClass::r8h &&
                            next_entry.kind <= RegisterClass::r8h;
    const bool in_place = overlap(output, next_entry) && !other_byte;
    if (!in_place) links_.move(output, next_entry);
    const bool is_gpr = file_of(next_entry.kind) == RegisterFile::gpr;
    const Register whole = is_gpr ? next_entry.as(RegisterClass::r64) : next_entry;
    links_.pad(in_place && is_in_register(to_) ? output : whole, padding);

    const OperandValue value = entry_value();
    const bool already_pinned = to_.part == End::Part::flags && in_place;
    if (!value.required || already_pinned || !is_true_input(*form_, from_)) return;
    if (next_entry.kind != RegisterClass::st) {
      links_.pin(next_entry, value.pattern);
    } else if (is_in_register(from_)) {
      for (const Instruction& helper : x87_->pin(operand_at(from_))) links_.add_measurable(helper);
    } else {
      // Through memory the format differs, so the value comes from any x87 operand.
      const auto held =
          std::ranges::find(form_->operands, RegisterClass::st, &Operand::register_class);
      for (const Instruction& helper : x87_->pin(*held)) links_.add_measurable(helper);
    }
  }

  Instruction instance_at(int number) {
    Instruction instance = bound_.instruction;
    const Register entry = entries_[number % entries_.size()];
    Argument& input = instance.arguments.at(from_.operand);
    if (from_.part == End::Part::index) {
      input.index = entry;
    } else if (from_.part == End::Part::base ||
               (is_in_register(from_) && is_chosen_register(operand_at(from_)))) {
      input.reg = entry;
    }
    if (swaps_roles_) {
      instance.arguments.at(to_.operand).reg =
          entries_[(number + 1) % entries_.size()].as(operand_at(to_).register_class);
    }
    for (std::size_t i = 0; i < form_->operands.size() && spreads_addresses(); ++i) {
      instance.arguments.at(i).value +=
          number * static_cast<int>(stride_of(*form_, form_->operands[i]));
    }
    return instance;
  }

  void add_instance(int number) {
    const Instruction instance = instance_at(number);
    const Register entry = entries_[number % entries_.size()];
    const bool enters_x87 = entry.kind == RegisterClass::st && is_in_register(from_);
    // From memory to the same memory needs no helper at all.
    const bool stays_in_memory = is_data_in_memory(from_) && from_ == to_ && options_.padding == 0;
    if (options_.cut) cut_chain(entry);
    // The loop's own `dec` writes the flags, so the chain crosses it in a register.
    if (from_.part == End::Part::flags) links_.to_flags(entry);
    if (is_data_in_memory(from_) && !stays_in_memory) {
      if (entry.kind == RegisterClass::st && number == 0)
        builder_.plan().setup.push_back(builder_.make("fld1"));
      links_.store(entry, operand_at(from_), helper_address(instance, from_));
    }
    reset_other_inputs(instance, entry);
    if (x87_) x87_->push_inputs(enters_x87 ? &operand_at(from_) : nullptr);
    builder_.add(instance);
    if (x87_) {
      const bool leaves_x87 = is_in_register(to_) && operand_at(to_).file() == RegisterFile::x87;
      x87_->pop_outputs(leaves_x87 ? &operand_at(to_) : nullptr);
    }
    if (!stays_in_memory) carry(instance, entries_[(number + 1) % entries_.size()]);
  }

  void cut_chain(Register entry) {
    if (entry.kind != RegisterClass::st) {
      builder_.reset(entry, entry_value().pattern);
      return;
    }
    builder_.add(builder_.make("fstp st", {{x87_top}}));
    builder_.add(x87_->load(
        *std::ranges::find(form_->operands, RegisterClass::st, &Operand::register_class)));
  }

  const Form* form_;
  End from_;
  End to_;
  ChainOptions options_;
  bool high_byte_;
  PlanBuilder builder_;
  BoundForm bound_;
  ChainLinks links_;
  std::optional<X87Stack> x87_;
  // The registers through which the chain enters successive instances.
  std::vector<Register> entries_;
  std::vector<Register> scratch_;
  bool swaps_roles_ = false;
};

}  // namespace

ChainPlan plan_chain(const Form& form, const LatencyPair& pair, const FeatureSet& target,
                     const ChainOptions& options) {
  return ChainPlanner(form, pair, target, options).build();
}

Plan plan_helper_chain(const Form& helper, const FeatureSet& target) {
  if (helper.mnemonic == "test" || helper.category == "CMOV") {
    // Neither can feed itself through the flags, so the two share the cost of a round trip.
    const Form& test = form_named("test r64, r64");
    Plan plan = plan_chain(test, {{End::Part::value, 0}, {End::Part::flags}}, target).plan;
    plan.instances *= 2;
    return plan;
  }
  const auto source = std::ranges::find(helper.operands, true, &Operand::read);
  const LatencyPair pair{
      {End::Part::value, static_cast<std::size_t>(source - helper.operands.begin())}, {}};
  if (!uses_x87_stack(helper))
    return plan_chain(helper, pair, target, {.same_register = true}).plan;
  PlanBuilder builder(target, std::array{&helper});
  builder.plan().setup.assign(2, builder.make("fld1"));
  builder.add(builder.make(helper.name, {{x87_top}, {st1}}));
  return std::move(builder.plan());
}

}  // namespace uopscope

#include "jit/stream_plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "jit/bound_form.h"
#include "jit/branch_plan.h"
#include "jit/memory_layout.h"
#include "jit/x87_stack.h"
#include "support/error.h"

namespace uopscope {
namespace {

// Enough distinct addresses that a read-modify-write's chain through memory cannot bind.
constexpr int instances_with_memory = 48;
// On Zen 4 a load is slowed by a store in flight to another part of the same four bytes.
constexpr std::uint32_t word_bytes = 4;

bool is_carried_fixed_register(const Form& form, const Operand& operand) {
  if (!operand.is_register() || !operand.fixed.exists() || !operand.written) return false;
  if (operand.fixed == rsp || operand.file() == RegisterFile::x87) return false;
  return depends_on_old_value(form, operand) ||
         std::ranges::any_of(form.operands, [&](const Operand& other) {
           return other.read && overlap(other.fixed, operand.fixed);
         });
}

// The order of one group: each part's instances spread as evenly as they can be.
std::vector<std::size_t> interleave(std::span<const MixPart> parts) {
  std::multimap<double, std::size_t> by_position;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (int i = 0; i < parts[part].count; ++i)
      by_position.emplace((i + 0.5) / parts[part].count, part);
  }
  std::vector<std::size_t> order;
  for (const auto& [position, part] : by_position) order.push_back(part);
  return order;
}

std::vector<const Form*> forms_in(std::span<const MixPart> parts) {
  std::vector<const Form*> forms;
  for (const MixPart& part : parts) forms.push_back(part.form);
  return forms;
}

class StreamPlanner {
 public:
  StreamPlanner(std::span<const MixPart> parts, const FeatureSet& target,
                const StreamOptions& options)
      : builder_(target, forms_in(parts)), options_(options), order_(interleave(parts)) {
    for (const MixPart& part : parts) {
      if (is_branch(*part.form)) throw Error(ExitStatus::unsupported, "a branch cannot be mixed");
      Stream& stream =
          streams_.emplace_back(Stream{bind_inputs(builder_, *part.form, options.values)});
      if (uses_x87_stack(*part.form)) {
        stream.x87.emplace(builder_, *part.form, options.values);
        builder_.plan().includes_helpers = true;
      }
    }
    claim_helper_registers();
    // High-byte forms have the fewest registers to choose from, so they choose first.
    fill_pools(true);
    fill_pools(false);
  }

  Plan build() && {
    const int groups = group_count();
    for (int group = 0; group < groups; ++group) {
      for (const std::size_t part : order_) add_instance(streams_[part]);
    }
    Plan& plan = builder_.plan();
    plan.instances = groups;
    const auto moves_stack = [](const Stream& stream) {
      return std::ranges::count(stream.bound.form().operands, rsp, &Operand::fixed) != 0;
    };
    if (std::ranges::any_of(streams_, moves_stack)) {
      plan.trip_end.push_back(
          builder_.make("mov r32, i32", {{rsp.as(RegisterClass::r32)}, {.value = layout::stack}}));
    }
    return std::move(plan);
  }

 private:
  struct Stream {
    BoundForm bound;
    std::optional<X87Stack> x87;
    std::uint32_t emitted = 0;
  };

  // All parts share one rotation for each file, which keeps any one register's uses far apart.
  struct Pool {
    std::vector<Register> registers;
    std::size_t next = 0;
  };
  using PoolKey = std::pair<RegisterFile, bool>;

  static PoolKey pool_key(const Form& form, const Operand& operand) {
    return {operand.file(), operand.file() == RegisterFile::gpr && has_high_byte_operand(form)};
  }

  [[nodiscard]] bool resets(const BoundForm& bound, std::size_t operand) const {
    const bool must_keep_value =
        bound.values[operand].required &&
        (!has_slow_values(bound.form()) || options_.values == Values::slow);
    const Operand& destination = bound.form().operands[operand];
    return (options_.reset_destinations && destination.written) ||
           (must_keep_value && depends_on_old_value(bound.form(), destination));
  }

  // Before the pools take every free register.
  void claim_helper_registers() {
    for (const Stream& stream : streams_) {
      const Form& form = stream.bound.form();
      if (may_depend_on_flags(form)) builder_.reset_flags();
      for (std::size_t i = 0; i < form.operands.size(); ++i) {
        const Operand& operand = form.operands[i];
        if (is_chosen_register(operand) && resets(stream.bound, i)) {
          builder_.reset({operand.register_class, 0}, stream.bound.values[i].pattern);
        }
      }
    }
    builder_.plan().body.clear();
  }

  void fill_pools(bool high_byte) {
    for (const Stream& stream : streams_) {
      const Form& form = stream.bound.form();
      for (std::size_t i = 0; i < form.operands.size(); ++i) {
        const Operand& operand = form.operands[i];
        const PoolKey key = pool_key(form, operand);
        if (!is_chosen_register(operand) || !operand.written || key.second != high_byte) continue;
        Pool& pool = pools_[key];
        // Every live mask takes one of the few that Zen 4 has for renaming, which then run out.
        const bool needs_one = streams_.size() == 1 && operand.file() == RegisterFile::mask &&
                               !depends_on_old_value(form, operand) && !options_.reset_destinations;
        while (pool.registers.empty() ||
               (!needs_one && builder_.free_count(operand.register_class, high_byte) > 0)) {
          pool.registers.push_back(builder_.take(operand.register_class, high_byte));
          builder_.initialise(pool.registers.back(), stream.bound.values[i].pattern);
        }
        // In a mix, a form that met only its own results would chain with itself.
        while (streams_.size() > 1 &&
               std::gcd(static_cast<int>(pool.registers.size()), uses_in_group(key)) > 1)
          pool.registers.pop_back();
        // With two destinations, an odd pool would hand each one's result to the other.
        const auto destinations = std::ranges::count_if(form.operands, [&](const Operand& other) {
          return is_chosen_register(other) && other.written && other.file() == operand.file();
        });
        if (streams_.size() == 1 && destinations == 2 && pool.registers.size() % 2 == 1)
          pool.registers.pop_back();
        if (pool.registers.empty()) throw Error(ExitStatus::unsupported, "too few registers");
      }
    }
  }

  [[nodiscard]] int uses_in_group(const PoolKey& key) const {
    std::ptrdiff_t uses = 0;
    for (const std::size_t part : order_) {
      const Form& form = streams_[part].bound.form();
      uses += std::ranges::count_if(form.operands, [&](const Operand& operand) {
        return is_chosen_register(operand) && operand.written && pool_key(form, operand) == key;
      });
    }
    return static_cast<int>(uses);
  }

  // Whole turns of the slowest rotation, so that copies of the body join without a short gap.
  [[nodiscard]] int group_count() const {
    int turn = 1;
    for (const auto& [key, pool] : pools_) {
      const int size = static_cast<int>(pool.registers.size());
      turn = std::max(turn, size / std::gcd(size, uses_in_group(key)));
    }
    const bool has_memory = std::ranges::any_of(streams_, [](const Stream& stream) {
      const Form& form = stream.bound.form();
      return std::ranges::any_of(
          form.operands, [&](const Operand& operand) { return stride_of(form, operand) != 0; });
    });
    const int group = static_cast<int>(order_.size());
    const int period = std::max(options_.reset_period, 1);
    int groups = std::lcm(turn, period);
    if (has_memory) groups *= (instances_with_memory + groups * group - 1) / (groups * group);
    return std::min(groups, std::max(options_.max_instances, 1));
  }

  void reset_fixed_state(const Stream& stream) {
    const Form& form = stream.bound.form();
    const bool period_starts =
        options_.reset_period > 0 && stream.emitted % options_.reset_period == 0;
    bool flags_are_fresh = false;
    for (std::size_t i = 0; i < form.operands.size(); ++i) {
      const Operand& operand = form.operands[i];
      const OperandValue& value = stream.bound.values[i];
      if (!is_carried_fixed_register(form, operand)) continue;
      // A pointer survives a few steps; any other required value does not.
      const bool may_drift =
          !value.required || (form.category == "STRINGOP" && form.prefix == Prefix::none);
      if (may_drift && !period_starts) continue;
      if (operand.file() == RegisterFile::gpr && (!value.required || value.pattern[0] == 0)) {
        builder_.zero(operand.fixed);
        flags_are_fresh = true;
      } else {
        builder_.reset(operand.fixed, value.pattern);
      }
    }
    if (period_starts && may_depend_on_flags(form) && !flags_are_fresh && form.flags_written != 0) {
      builder_.reset_flags();
    }
  }

  void add_instance(Stream& stream) {
    const Form& form = stream.bound.form();
    Instruction instance = stream.bound.instruction;
    reset_fixed_state(stream);
    for (std::size_t i = 0; i < form.operands.size(); ++i) {
      const Operand& operand = form.operands[i];
      Argument& argument = instance.arguments.at(i);
      if (const std::uint32_t width = stride_of(form, operand); width != 0) {
        const std::uint32_t aligned =
            (next_offset_ + width - 1) / width * width % layout::window_bytes;
        next_offset_ = aligned + options_.stride.value_or(
                                     streams_.size() > 1 ? std::max(width, word_bytes) : width);
        argument.value = aligned;
      } else if (is_chosen_register(operand) && operand.written) {
        Pool& pool = pools_.at(pool_key(form, operand));
        argument.reg =
            pool.registers[pool.next++ % pool.registers.size()].as(operand.register_class);
        if (!resets(stream.bound, i)) continue;
        if (operand.file() == RegisterFile::gpr && !stream.bound.values[i].required) {
          builder_.zero(argument.reg);
        } else {
          builder_.reset(argument.reg, stream.bound.values[i].pattern);
        }
      }
    }
    if (stream.x87) stream.x87->push_inputs(nullptr);
    builder_.add(instance);
    if (stream.x87) stream.x87->pop_outputs(nullptr);
    ++stream.emitted;
  }

  PlanBuilder builder_;
  StreamOptions options_;
  std::vector<std::size_t> order_;
  std::vector<Stream> streams_;
  std::map<PoolKey, Pool> pools_;
  std::uint32_t next_offset_ = 0;
};

}  // namespace

Plan plan_mix(std::span<const MixPart> parts, const FeatureSet& target,
              const StreamOptions& options) {
  return StreamPlanner(parts, target, options).build();
}

Plan plan_stream(const Form& form, const FeatureSet& target, const StreamOptions& options) {
  if (is_branch(form)) return plan_branches(form, target, options.taken);
  return plan_mix(std::array{MixPart{&form}}, target, options);
}

std::vector<int> reset_periods_for(const Form& form) {
  if (is_branch(form)) return {1};
  const bool carries_register = std::ranges::any_of(form.operands, [&](const Operand& operand) {
    return is_carried_fixed_register(form, operand);
  });
  if (carries_register || (form.flags_read != 0 && form.flags_written != 0)) return {1, 4, 16};
  // Whether a partial write of the flags waits for the old ones differs between cores.
  if (may_depend_on_flags(form) && form.flags_written != 0) return {0, 1};
  return {0};
}

std::optional<std::uint32_t> other_stride_for(const Form& form) {
  // Locked instructions wait for each other anyway, and may be faster at one address.
  if (form.prefix == Prefix::lock) return 0;
  const bool shares_words = std::ranges::any_of(form.operands, [&](const Operand& operand) {
    const std::uint32_t stride = stride_of(form, operand);
    return operand.read && stride != 0 && stride < word_bytes;
  });
  return shares_words ? std::optional(word_bytes) : std::nullopt;
}

int rotation_length(const Plan& stream, const Form& form) {
  const auto destination = std::ranges::find_if(form.operands, [](const Operand& operand) {
    return is_chosen_register(operand) && operand.written;
  });
  if (destination == form.operands.end()) return 0;
  std::set<Register> registers;
  for (const Instruction& instruction : stream.body) {
    if (instruction.form != &form) continue;
    registers.insert(instruction.arguments.at(destination - form.operands.begin()).reg);
  }
  return static_cast<int>(registers.size());
}

}  // namespace uopscope

#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "instr_db/features.h"
#include "jit/plan.h"

namespace uopscope {

// The bookkeeping that all planners share: which registers are free, what set-up must load, and
// which spelling of a helper instruction suits the forms being measured and the target CPU.
class PlanBuilder {
 public:
  // Reserves the fixed registers of `forms`, and arranges to clean up after them.
  PlanBuilder(const FeatureSet& target, std::span<const Form* const> forms);

  // A free register. `beside_high_byte` keeps to those that need no REX prefix.
  [[nodiscard]] Register take(RegisterClass kind, bool beside_high_byte = false);
  [[nodiscard]] int free_count(RegisterClass kind, bool beside_high_byte = false) const;

  // Gives the register its value in set-up.
  void initialise(Register reg, const Pattern& value);
  // A register that holds `value` throughout. Each `copy` is a different register.
  [[nodiscard]] Register constant(RegisterClass kind, const Pattern& value, int copy = 0,
                                  bool beside_high_byte = false);

  // Cuts every chain through the register by giving it a value that waits for nothing.
  void reset(Register reg, const Pattern& value);
  // The same for the flags, with a zero idiom, which needs no port.
  void reset_flags();
  // Both at once, for a general-purpose register whose value does not matter.
  void zero(Register reg);

  // The start of memory for this operand, filled with `value`. Those that join stores share theirs:
  // stores that alternate between lines are slower than stores side by side.
  [[nodiscard]] std::uint32_t place(const Operand& operand, const Pattern& value,
                                    bool joins_stores);
  // Runs the form's quirk, if it has one, on its memory operand in set-up.
  void prepare(const Instruction& instance);

  // Throws Error(unsupported) if the target lacks the form.
  [[nodiscard]] Instruction make(std::string_view form,
                                 std::initializer_list<Argument> arguments = {}) const;
  // `mnemonics` lists legacy SSE spellings, separated by bars; the first that the target has in
  // the plan's encoding is used. A destructive one computes destination = destination op source.
  [[nodiscard]] Instruction make_vector(std::string_view mnemonics, std::string_view operands,
                                        std::initializer_list<Argument> arguments) const;
  [[nodiscard]] Instruction make_vector_binary(std::string_view mnemonics, Register destination,
                                               Register source) const;
  // The mask instruction that covers the most lanes: "kor" gives korq or korw.
  [[nodiscard]] Instruction make_mask(std::string_view stem,
                                      std::initializer_list<Argument> arguments) const;

  void add(const Instruction& instruction) { plan_.body.push_back(instruction); }
  // The widest vector register that the forms use.
  [[nodiscard]] RegisterClass vector_class() const { return vector_class_; }
  [[nodiscard]] Plan& plan() { return plan_; }

  // The address of a cache line that holds `value`.
  [[nodiscard]] std::uint32_t constant_line(const Pattern& value);

 private:
  struct Constant {
    Register reg;
    Pattern value;
    int copy;
  };

  void note_needs_of(const Form& form);
  [[nodiscard]] static std::span<const std::uint8_t> candidates(RegisterClass kind,
                                                                bool beside_high_byte);
  [[nodiscard]] bool is_free(Register reg) const;
  void reserve(Register reg);
  [[nodiscard]] Instruction load_integer(Register reg, std::uint64_t value) const;

  const FeatureSet* target_;
  Plan plan_;
  std::array<std::uint32_t, static_cast<std::size_t>(RegisterFile::other) + 1> taken_{};
  std::vector<Constant> constants_;
  std::vector<Pattern> constant_lines_;
  Register flag_scratch_;
  RegisterClass vector_class_ = RegisterClass::xmm;
  bool uses_vex_ = false;
  std::uint32_t regions_used_ = 0;
  std::uint32_t store_region_ = 0;
};

[[nodiscard]] bool has_high_byte_operand(const Form& form);

}  // namespace uopscope

#include "jit/kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "instr_db/catalogue.h"
#include "jit/timing_frame.h"

namespace uopscope {
namespace {

Bytes encode_all(std::span<const Instruction> instructions) {
  Bytes code;
  std::size_t last_start = 0;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const std::size_t start = code.size();
    // Padding is long runs of one instruction, and copying is much cheaper than encoding.
    if (i > 0 && instructions[i] == instructions[i - 1]) {
      code.resize(start + (start - last_start));
      std::copy_n(&code[last_start], start - last_start, &code[start]);
    } else {
      encode(instructions[i], code);
    }
    last_start = start;
  }
  return code;
}

bool writes_memory(std::span<const Instruction> instructions) {
  return std::ranges::any_of(instructions, [](const Instruction& instruction) {
    return std::ranges::any_of(instruction.form->operands, [](const Operand& operand) {
      return operand.is_memory() && operand.written;
    });
  });
}

class KernelEmitter {
 public:
  explicit KernelEmitter(Plan plan)
      : setup_(encode_all(plan.setup)),
        body_(encode_all(plan.body)),
        trip_end_(encode_all(plan.trip_end)),
        cleanup_(encode_all(plan.cleanup)),
        kernel_{.plan = std::move(plan)} {}

  [[nodiscard]] int copies_for(int instances) const {
    return std::max(1, instances / kernel_.plan.instances);
  }

  // Returns the function's entry.
  std::uint32_t add_function(int copies) {
    Bytes trip;
    trip.reserve(body_.size() * copies + trip_end_.size());
    for (int i = 0; i < copies; ++i) trip.insert(trip.end(), body_.begin(), body_.end());
    const std::size_t body_bytes = trip.size();
    trip.insert(trip.end(), trip_end_.begin(), trip_end_.end());
    const auto entry = static_cast<std::uint32_t>(kernel_.code.size());
    const std::size_t start = append_timed_loop({setup_, trip, cleanup_}, kernel_.code);
    if (entry == 0) {
      kernel_.body_begin = static_cast<std::uint32_t>(start);
      kernel_.body_end = static_cast<std::uint32_t>(start + body_bytes);
    }
    return entry;
  }

  Kernel finish(int copies, std::uint32_t short_entry) && {
    kernel_.instances = copies * kernel_.plan.instances;
    kernel_.short_entry = short_entry;
    return std::move(kernel_);
  }

 private:
  Bytes setup_;
  Bytes body_;
  Bytes trip_end_;
  Bytes cleanup_;
  Kernel kernel_;
};

}  // namespace

Kernel emit_loop(Plan plan, int instances) {
  KernelEmitter emitter(std::move(plan));
  const int copies = emitter.copies_for(instances);
  emitter.add_function(copies);
  return std::move(emitter).finish(copies, 0);
}

Kernel emit_unrolled(Plan plan, int instances) {
  // lfence waits for stores to retire, but not for them to reach the cache.
  if (writes_memory(plan.body)) plan.trip_end.push_back({&form_named("mfence")});
  plan.trip_end.push_back({&form_named("lfence")});
  KernelEmitter emitter(std::move(plan));
  const int copies = emitter.copies_for(instances);
  emitter.add_function(2 * copies);
  const int short_copies = (copies + 1) / 2;
  const std::uint32_t short_entry = emitter.add_function(short_copies);
  return std::move(emitter).finish(2 * copies - short_copies, short_entry);
}

std::string listing_of(const Kernel& kernel) {
  std::string text;
  const auto section = [&](std::string_view comment, std::span<const Instruction> instructions) {
    if (!instructions.empty()) text += fmt::format("# {}\n", comment);
    for (auto run = instructions.begin(); run != instructions.end();) {
      const auto end =
          std::find_if(run, instructions.end(), [&](const auto& i) { return i != *run; });
      const std::string line = fmt::format("    {}\n", to_assembly(*run));
      text += end - run > 2 ? fmt::format("    .rept {}\n{}    .endr\n", end - run, line) : line;
      run = end - run > 2 ? end : run + 1;
    }
  };
  const Plan& plan = kernel.plan;
  const int copies = kernel.instances / plan.instances;
  section("set-up, untimed", plan.setup);
  section(kernel.short_entry == 0
              ? fmt::format("{} copies a trip of the loop", copies)
              : fmt::format("straight-line copies, {} more in the long run than the short", copies),
          plan.body);
  section("once a trip", plan.trip_end);
  return text;
}

}  // namespace uopscope

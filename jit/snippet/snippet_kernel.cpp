#include "jit/snippet/snippet_kernel.h"

#include <asmjit/x86.h>

#include <algorithm>
#include <bit>

#include "jit/snippet/snippet_layout.h"
#include "jit/timing_frame.h"

namespace uopscope {
namespace {

namespace x86 = asmjit::x86;

// Offsets from layout::snippet_state.
enum class StateSlot : std::uint16_t {
  passes_left = 0,
  trips_left = 8,
  seed = 16,
  window = 24,
  log_end = 32,
  spare_rax = 40,
  spare_rcx = 48,
  log_is_full = 56,  // The address to go to then.
  vector_constant = 64,
  jitter_seed = 128,
  short_runs_seed = 136,
  vectors = 192,
  values = vectors + 32 * 64,  // One for each of Scenario::values, then for each sentinel.
};

x86::Mem state_at(StateSlot slot, std::size_t offset = 0, std::uint32_t bytes = 8) {
  return x86::ptr_abs(layout::snippet_state + static_cast<std::size_t>(slot) + offset, bytes);
}

x86::Mem saved_value(std::size_t index) {
  return state_at(StateSlot::values, index * 8);
}

x86::Gp sized(const x86::Gp& reg, int bytes) {
  if (bytes == 8) return reg;
  if (bytes == 4) return reg.r32();
  if (bytes == 2) return reg.r16();
  return reg.r8();
}

// Machine code for a known place in the kernel.
class CodePiece {
 public:
  explicit CodePiece(std::size_t offset = 0) : offset_(offset) {
    holder_.init(asmjit::Environment(asmjit::Arch::kX64));
    holder_.attach(&a);
  }

  void add_body(const Subject& subject, const Region& region, const BodyLayout& layout) {
    const std::size_t start = offset_ + a.offset();
    const BodyCode body = lay_out_body(*subject.program, region, layout,
                                       static_cast<std::uint32_t>(layout::code + start));
    a.embed(body.bytes.data(), body.bytes.size());
    for (CodeMark mark : body.marks) {
      mark.offset += start;
      marks.push_back(mark);
    }
  }

  [[nodiscard]] Bytes bytes() const {
    const asmjit::CodeBuffer& buffer = holder_.textSection()->buffer();
    return {buffer.begin(), buffer.end()};
  }

 private:
  std::size_t offset_;
  asmjit::CodeHolder holder_;

 public:
  x86::Assembler a;
  std::vector<CodeMark> marks;
};

// Random bits are a hash of the address and r8, so that overlapping fills agree.
void emit_fill(x86::Assembler& a, const Fill& fill) {
  a.mov(x86::rdi, fill.address);
  a.mov(x86::rcx, fill.count);
  a.mov(x86::rdx, fill.value);
  a.mov(x86::r11, fill.step);
  if (fill.random_bits != 0) {
    a.mov(x86::r9, 0xd6e8'feb8'6659'fd93);
    a.mov(x86::r10, fill.random_bits);
  }
  const asmjit::Label next = a.newLabel();
  a.bind(next);
  if (fill.random_bits != 0) {
    a.lea(x86::rax, x86::ptr(x86::rdi, x86::r8));
    for (int round = 0; round < 2; ++round) {
      a.imul(x86::rax, x86::r9);
      a.mov(x86::rsi, x86::rax);
      a.shr(x86::rsi, 32);
      a.xor_(x86::rax, x86::rsi);
    }
    a.and_(x86::rax, x86::r10);
    a.add(x86::rax, x86::rdx);
  }
  a.mov(x86::ptr(x86::rdi), sized(fill.random_bits != 0 ? x86::rax : x86::rdx, fill.bytes));
  if (fill.value_step != 0) a.add(x86::rdx, static_cast<std::int32_t>(fill.value_step));
  a.add(x86::rdi, x86::r11);
  a.dec(x86::rcx);
  a.jnz(next);
}

bool is_large(const Fill& fill) {
  return fill.address >= std::int64_t{layout::working_set};
}

class SnippetEmitter {
 public:
  SnippetEmitter(const Subject& subject, const SnippetKernelSpec& spec, const FeatureSet& target,
                 std::size_t log_words = 0)
      : subject_(&subject),
        flow_(&subject.flow),
        spec_(&spec),
        target_(&target),
        log_words_(log_words) {}

  SnippetKernel emit() && {
    Kernel& kernel = result_.kernel;
    kernel.is_placed = true;
    kernel.instances = static_cast<int>(spec_->iterations);
    kernel.plan.working_set = spec_->long_pass.scenario.working_set;
    std::ranges::copy_if(subject_->instructions, std::back_inserter(kernel.plan.body),
                         [](const Instruction& each) { return each.form != nullptr; });
    add_function(spec_->long_pass);
    if (spec_->short_pass) {
      kernel.short_entry = static_cast<std::uint32_t>(kernel.code.size());
      add_function(*spec_->short_pass);
    }
    kernel.prepare_entry = static_cast<std::uint32_t>(kernel.code.size());
    add_preparation();
    return std::move(result_);
  }

 private:
  // The program's own data is left as it is.
  [[nodiscard]] bool overlaps_image(const Fill& fill) const {
    const std::int64_t last = fill.address + fill.step * (fill.count - 1);
    return std::ranges::any_of(subject_->program->object.sections, [&](const LinkedSection& s) {
      return std::min(fill.address, last) < s.address + std::ssize(s.bytes) &&
             std::max(fill.address, last) + fill.bytes > s.address;
    });
  }

  [[nodiscard]] std::vector<Fill> usable(std::vector<Fill> fills, bool large) const {
    std::erase_if(
        fills, [&](const Fill& fill) { return is_large(fill) != large || overlaps_image(fill); });
    return fills;
  }

  // The long pass's contents cover the short one's, and take the same time to make.
  void emit_fills(x86::Assembler& a, const Scenario& scenario, bool large) const {
    for (const Fill& fill : usable(spec_->long_pass.scenario.fills, large)) emit_fill(a, fill);
    for (const Fill& fill : usable(scenario.sentinels, large)) emit_fill(a, fill);
  }

  // Small memory is filled once a job, if that is enough: Zen slows down loads and stores that
  // follow lighter code. A run then only places its sentinels, and afterwards takes them away.
  void emit_run_fills(x86::Assembler& a, const Scenario& scenario) const {
    a.xor_(x86::r8d, x86::r8d);
    if (scenario.spoils_memory) {
      emit_fills(a, scenario, false);
      return;
    }
    const std::vector<Fill> sentinels = usable(scenario.sentinels, false);
    for (std::size_t i = 0; i < sentinels.size(); ++i) {
      a.mov(x86::rax, x86::qword_ptr_abs(sentinels[i].address));
      a.mov(saved_value(scenario.values.size() + i), x86::rax);
    }
    for (const Fill& fill : sentinels) emit_fill(a, fill);
  }

  void emit_sentinel_removal(x86::Assembler& a, const Scenario& scenario) const {
    const std::vector<Fill> sentinels = usable(scenario.sentinels, false);
    for (std::size_t i = 0; i < sentinels.size() && !scenario.spoils_memory; ++i) {
      a.mov(x86::rcx, saved_value(scenario.values.size() + i));
      a.mov(x86::qword_ptr_abs(sentinels[i].address), x86::rcx);
    }
  }

  // A working set is filled once. Its first word, which no buffer covers, tells whether it has
  // been, since the machine resets it whenever the pattern changes.
  void emit_large_fills(x86::Assembler& a) {
    const Scenario& scenario = spec_->long_pass.scenario;
    if (std::ranges::none_of(scenario.fills, is_large)) return;
    CodePiece fills;
    fills.a.xor_(x86::r8d, x86::r8d);
    emit_fills(fills.a, scenario, true);
    const Bytes code = fills.bytes();
    result_.kernel.plan.working_set.pattern[0] =
        std::hash<std::string>{}(std::string(code.begin(), code.end())) | 1U;
    const asmjit::Label filled = a.newLabel();
    a.mov(x86::rax, layout::working_set);
    a.cmp(x86::qword_ptr(x86::rax), 0);
    a.je(filled);
    a.mov(x86::qword_ptr(x86::rax), 0);
    a.embed(code.data(), code.size());
    a.bind(filled);
  }

  void add_preparation() {
    CodePiece piece;
    x86::Assembler& a = piece.a;
    emit_large_fills(a);
    a.xor_(x86::r8d, x86::r8d);
    for (const Fill& fill : usable(spec_->long_pass.scenario.fills, false)) emit_fill(a, fill);
    for (const LinkedSection& section : subject_->program->object.sections) {
      const asmjit::Label data = a.newLabel();
      const asmjit::Label after = a.newLabel();
      a.jmp(after);
      a.bind(data);
      a.embed(section.bytes.data(), section.bytes.size());
      a.bind(after);
      a.lea(x86::rsi, x86::ptr(data));
      a.mov(x86::edi, section.address);
      a.mov(x86::ecx, section.bytes.size());
      a.rep().movsb();
    }
    a.ret();
    Bytes& code = result_.kernel.code;
    std::ranges::copy(piece.bytes(), std::back_inserter(code));
    align_to_line(code);
  }

  void move_vector(x86::Assembler& a, SymbolId symbol, x86::Mem memory, bool is_load) const {
    const auto number = static_cast<std::uint32_t>(symbol - first_vector_symbol);
    x86::Vec reg = x86::xmm(number);
    if (flow_->widest_vector == RegisterClass::ymm) reg = x86::ymm(number);
    if (flow_->widest_vector == RegisterClass::zmm) reg = x86::zmm(number);
    memory.setSize(reg.size());
    const auto move = flow_->uses_vex ? x86::Inst::kIdVmovups : x86::Inst::kIdMovups;
    if (is_load) {
      a.emit(move, reg, memory);
    } else {
      a.emit(move, memory, reg);
    }
  }

  [[nodiscard]] std::vector<SymbolId> used_between(SymbolId first, SymbolId end) const {
    return {flow_->used_registers.lower_bound(first), flow_->used_registers.lower_bound(end)};
  }

  // Those that addresses or exits depend on must start each pass afresh.
  [[nodiscard]] std::vector<SymbolId> restored_vectors(const Scenario& scenario) const {
    std::vector<SymbolId> vectors = used_between(first_vector_symbol, first_mask_symbol);
    std::erase_if(vectors, [&](SymbolId symbol) {
      return !scenario.control.contains(symbol) || !flow_->ends.contains(symbol);
    });
    return vectors;
  }

  void emit_other_registers(x86::Assembler& a) const {
    for (const SymbolId symbol : used_between(first_vector_symbol, first_mask_symbol)) {
      a.mov(x86::rax, vector_word_of(*flow_, symbol));
      for (std::size_t word = 0; word < 8; ++word) {
        a.mov(state_at(StateSlot::vector_constant, 8 * word), x86::rax);
      }
      move_vector(a, symbol, state_at(StateSlot::vector_constant), true);
    }
    for (const SymbolId symbol : used_between(first_mask_symbol, flags_symbol)) {
      const x86::KReg mask = x86::k(static_cast<std::uint32_t>(symbol - first_mask_symbol));
      a.emit(target_->has("avx512bw") ? x86::Inst::kIdKxnorq : x86::Inst::kIdKxnorw, mask, mask,
             mask);
    }
    if (!flow_->uses_x87) return;
    a.fninit();
    for (int i = 0; i < x87_values_at_start; ++i) a.fld1();
  }

  static void store_cell(x86::Assembler& a, const StartingValue& cell) {
    a.mov(x86::ptr_abs(cell.address), sized(x86::rax, cell.bytes));
  }

  [[nodiscard]] bool is_restored_cell(const StartingValue& value) const {
    return value.symbol >= gpr_count && (flow_->ends.contains(value.symbol) || step_of(value) != 0);
  }

  void emit_setup(CodePiece& piece, const Scenario& scenario) const {
    x86::Assembler& a = piece.a;
    const std::vector<StartingValue>& values = scenario.values;
    a.mov(state_at(StateSlot::passes_left), x86::r15);
    const bool is_long = &scenario == &spec_->long_pass.scenario;
    a.mov(x86::rax, state_at(is_long ? StateSlot::short_runs_seed : StateSlot::jitter_seed));
    a.mov(state_at(is_long ? StateSlot::jitter_seed : StateSlot::short_runs_seed), x86::rax);
    emit_run_fills(a, scenario);
    emit_other_registers(a);
    for (const StartingValue& cell : std::span(values).subspan(gpr_count)) {
      a.mov(x86::rax, cell.value);
      store_cell(a, cell);
    }
    for (std::uint32_t i = 0; i < gpr_count; ++i) a.mov(x86::gpq(i), values[i].value);
    piece.add_body(*subject_, subject_->init, {});
    for (std::uint32_t i = 0; i < gpr_count; ++i) a.mov(saved_value(i), x86::gpq(i));
    for (std::size_t i = gpr_count; i < values.size(); ++i) {
      a.mov(x86::rax, x86::qword_ptr_abs(values[i].address));
      a.mov(saved_value(i), x86::rax);
    }
    for (const SymbolId symbol : restored_vectors(scenario)) {
      move_vector(a, symbol, state_at(StateSlot::vectors, 64 * (symbol - first_vector_symbol)),
                  false);
    }
    if (log_words_ != 0) emit_log_start(a);
    a.mov(x86::r15, state_at(StateSlot::passes_left));
    a.mfence();
  }

  static void emit_log_start(x86::Assembler& a) {
    for (std::uint32_t i = 0; i < gpr_count; ++i) {
      a.mov(x86::rax, saved_value(i));
      a.mov(x86::ptr_abs(layout::log + 8 * i), x86::rax);
    }
    a.mov(state_at(StateSlot::log_end), layout::log + 8 * gpr_count);
  }

  // Logs rcx's low bits and `row`. Changes rax and rcx, but no flag.
  void emit_log_entry(x86::Assembler& a, std::uint16_t row) const {
    a.mov(x86::rax, state_at(StateSlot::log_end));
    a.mov(x86::ptr(x86::rax), x86::rcx);
    a.mov(x86::word_ptr(x86::rax, 6), row);
    a.lea(x86::rax, x86::ptr(x86::rax, 8));
    a.mov(state_at(StateSlot::log_end), x86::rax);
    const asmjit::Label full = a.newLabel();
    const asmjit::Label onwards = a.newLabel();
    a.lea(x86::rcx, x86::ptr(x86::rax, -static_cast<std::int32_t>(layout::log + 8 * log_words_)));
    a.short_().jecxz(x86::rcx, full);
    a.short_().jmp(onwards);
    a.bind(full);
    a.jmp(state_at(StateSlot::log_is_full));
    a.bind(onwards);
  }

  [[nodiscard]] std::map<std::size_t, Bytes> probes() const {
    CodePiece piece;
    x86::Assembler& a = piece.a;
    std::map<std::size_t, Bytes> probes;
    for (const auto& [index, row] : subject_->row_of) {
      const std::size_t start = a.offset();
      a.mov(state_at(StateSlot::spare_rax), x86::rax);
      a.mov(state_at(StateSlot::spare_rcx), x86::rcx);
      const AddressParts parts =
          address_parts_of(subject_->statement(row)).value_or(AddressParts{});
      x86::Mem address = x86::ptr_abs(static_cast<std::int32_t>(parts.offset));
      if (parts.base.exists()) {
        address = x86::ptr(x86::gpq(parts.base.index), static_cast<std::int32_t>(parts.offset));
      }
      if (parts.index.exists()) {
        address.setIndex(x86::gpq(parts.index.index), std::countr_zero(unsigned(parts.scale)));
      }
      a.lea(x86::rcx, address);
      emit_log_entry(a, static_cast<std::uint16_t>(row));
      a.mov(x86::rax, state_at(StateSlot::spare_rax));
      a.mov(x86::rcx, state_at(StateSlot::spare_rcx));
      probes[index].assign(a.bufferData() + start, a.bufferPtr());
    }
    return probes;
  }

  // Where a register comes from before each pass.
  static x86::Mem source_of(const Scenario& scenario, std::uint32_t gpr) {
    const auto chaser = std::ranges::find(scenario.chasers, gpr);
    if (chaser == scenario.chasers.end()) return saved_value(gpr);
    return x86::qword_ptr_abs(layout::cursors + 8 * (chaser - scenario.chasers.begin()));
  }

  static void emit_next_window(x86::Assembler& a, std::int64_t windows) {
    a.mov(x86::rax, state_at(StateSlot::window));
    a.xor_(x86::ecx, x86::ecx);
    a.inc(x86::rax);
    a.cmp(x86::rax, windows);
    a.cmovae(x86::rax, x86::rcx);
    a.mov(state_at(StateSlot::window), x86::rax);
  }

  // A kernel has windows or jitter but not both, so one slot serves either.
  void emit_next_jitter(x86::Assembler& a) const {
    a.mov(x86::rax, 0x5851'f42d'4c95'7f2d);
    a.imul(x86::rax, state_at(StateSlot::jitter_seed));
    a.inc(x86::rax);
    a.mov(state_at(StateSlot::jitter_seed), x86::rax);
    a.shr(x86::rax, 64 - std::countr_zero(static_cast<unsigned>(spec_->jitter)));
    a.mov(state_at(StateSlot::window), x86::rax);
  }

  [[nodiscard]] std::int64_t step_of(const StartingValue& value) const {
    return spec_->jitter > 1 ? value.trip_step : value.window_step;
  }

  static void load_value(x86::Assembler& a, const x86::Gp& reg, const x86::Mem& source,
                         std::int64_t step) {
    if (step == 0) {
      a.mov(reg, source);
      return;
    }
    a.mov(reg, step);
    a.imul(reg, state_at(StateSlot::window));
    a.add(reg, source);
  }

  void emit_pass_start(x86::Assembler& a, const Scenario& scenario) const {
    const std::vector<StartingValue>& values = scenario.values;
    a.mov(state_at(StateSlot::passes_left), x86::r15);
    if (spec_->renews_memory) {
      a.add(state_at(StateSlot::seed), 0x7654'3211);
      a.mov(x86::r8, state_at(StateSlot::seed));
      emit_fills(a, scenario, false);
    }
    if (scenario.windows > 1) emit_next_window(a, scenario.windows);
    if (spec_->jitter > 1) emit_next_jitter(a);
    for (std::size_t i = gpr_count; i < values.size(); ++i) {
      if (!is_restored_cell(values[i]) && !spec_->renews_memory) continue;
      load_value(a, x86::rax, saved_value(i), step_of(values[i]));
      store_cell(a, values[i]);
    }
    for (const SymbolId symbol : restored_vectors(scenario)) {
      move_vector(a, symbol, state_at(StateSlot::vectors, 64 * (symbol - first_vector_symbol)),
                  true);
    }
    for (std::uint32_t i = 0; i < gpr_count; ++i) {
      load_value(a, x86::gpq(i), source_of(scenario, i), step_of(values[i]));
    }
    if (spec_->renews_memory) a.mfence();
  }

  void emit_pass_end(x86::Assembler& a, const Scenario& scenario) const {
    if (spec_->short_pass) a.lfence();
    for (std::uint32_t i = 0; i < gpr_count; ++i) {
      const bool is_kept =
          spec_->keeps_data && flow_->ends.contains(i) && !scenario.control.contains(i);
      if (is_kept || std::ranges::count(scenario.chasers, i) > 0) {
        a.mov(source_of(scenario, i), x86::gpq(i));
      }
    }
    a.mov(x86::r15, state_at(StateSlot::passes_left));
  }

  // Sets the counter of the loop around straight-line code, and returns what counts it down.
  Bytes start_counter(x86::Assembler& a, std::int64_t trips) const {
    const std::vector<Register> free = subject_->free_registers(RegisterClass::r64);
    const asmjit::Operand counter = free.empty() ? asmjit::Operand(state_at(StateSlot::trips_left))
                                                 : asmjit::Operand(x86::gpq(free.back().index));
    a.emit(x86::Inst::kIdMov, counter, asmjit::Imm(trips));
    CodePiece count_down;
    count_down.a.emit(x86::Inst::kIdDec, counter);
    return count_down.bytes();
  }

  void emit_pass(CodePiece& piece, const PassShape& pass) const {
    x86::Assembler& a = piece.a;
    BodyLayout body = spec_->layout;
    body.copies = pass.copies;
    body.traps_exits = !subject_->region.is_loop;
    const asmjit::Label log_is_full = a.newLabel();
    if (log_words_ != 0) {
      body.before = probes();
      a.lea(x86::rax, x86::ptr(log_is_full));
      a.mov(state_at(StateSlot::log_is_full), x86::rax);
    }
    emit_pass_start(a, pass.scenario);
    if (pass.trips > 1) body.count_down = start_counter(a, pass.trips);
    if (spec_->short_pass) a.lfence();
    if (pass.copies > 0) piece.add_body(*subject_, subject_->region, body);
    emit_pass_end(a, pass.scenario);
    if (log_words_ == 0) return;
    const asmjit::Label done = a.newLabel();
    a.fnstsw(x86::ax);
    a.movzx(x86::ecx, x86::ax);
    emit_log_entry(a, end_of_pass);
    a.jmp(done);
    a.bind(log_is_full);
    a.mov(x86::r15d, 1);
    a.bind(done);
  }

  [[nodiscard]] Bytes cleanup(const Scenario& scenario) const {
    CodePiece piece;
    emit_sentinel_removal(piece.a, scenario);
    const DataFlow& init = subject_->init_flow;
    if (target_->has("avx") && (flow_->uses_vex || init.uses_vex)) piece.a.vzeroupper();
    if (flow_->uses_x87 || flow_->uses_mmx || init.uses_x87 || init.uses_mmx) piece.a.fninit();
    if (log_words_ != 0) {
      piece.a.mov(x86::rax, state_at(StateSlot::log_end));
      piece.a.sub(x86::rax, layout::log);
    }
    return piece.bytes();
  }

  void add_function(const PassShape& shape) {
    Bytes& code = result_.kernel.code;
    const std::size_t entry = code.size();
    CodePiece setup(entry + setup_offset());
    emit_setup(setup, shape.scenario);
    const Bytes setup_bytes = setup.bytes();
    Bytes without_pass;
    CodePiece pass(entry + append_timed_loop({.setup = setup_bytes}, without_pass));
    emit_pass(pass, shape);
    append_timed_loop({setup_bytes, pass.bytes(), cleanup(shape.scenario)}, code);
    for (const CodePiece* piece : {&setup, &pass}) {
      result_.marks.insert(result_.marks.end(), piece->marks.begin(), piece->marks.end());
    }
  }

  const Subject* subject_;
  const DataFlow* flow_;
  const SnippetKernelSpec* spec_;
  const FeatureSet* target_;
  std::size_t log_words_;
  SnippetKernel result_;
};

}  // namespace

CodeMark SnippetKernel::mark_at(std::optional<std::size_t> offset) const {
  if (!offset) return {};
  const auto after = std::ranges::upper_bound(marks, *offset, {}, &CodeMark::offset);
  return after == marks.begin() ? CodeMark{} : *std::prev(after);
}

SnippetKernel emit_snippet(const Subject& subject, const SnippetKernelSpec& spec,
                           const FeatureSet& target) {
  return SnippetEmitter(subject, spec, target).emit();
}

SnippetKernel emit_traced_snippet(const Subject& subject, const PassShape& pass,
                                  std::size_t most_words, const FeatureSet& target) {
  const SnippetKernelSpec spec{.long_pass = pass};
  return SnippetEmitter(subject, spec, target, most_words).emit();
}

}  // namespace uopscope

#include "jit/timing_frame.h"

#include <asmjit/x86.h>

#include <array>
#include <ranges>

#include "jit/memory_layout.h"

namespace uopscope {
namespace {

namespace x86 = asmjit::x86;

constexpr std::uint8_t one_byte_nop = 0x90;

enum FrameSlot : std::uint8_t {
  saved_rsp,
  saved_mxcsr,
  kernel_mxcsr,
  saved_rax,
  saved_rdx,
  start_low,
  start_high
};

x86::Mem frame_slot(FrameSlot slot, std::uint32_t bytes) {
  return x86::ptr_abs(layout::frame + slot * 8U, bytes);
}

template <typename Emit>
Bytes assemble_piece(Emit emit) {
  asmjit::CodeHolder holder;
  holder.init(asmjit::Environment(asmjit::Arch::kX64));
  x86::Assembler assembler(&holder);
  emit(assembler);
  const asmjit::CodeBuffer& buffer = holder.textSection()->buffer();
  return {buffer.begin(), buffer.end()};
}

struct FramePieces {
  static constexpr std::array callee_saved{x86::rbx, x86::rbp, x86::r12,
                                           x86::r13, x86::r14, x86::r15};

  Bytes enter = assemble_piece([](x86::Assembler& a) {
    for (const x86::Gpq& reg : callee_saved) a.push(reg);
    a.mov(frame_slot(saved_rsp, 8), x86::rsp);
    a.stmxcsr(frame_slot(saved_mxcsr, 4));
    a.mov(frame_slot(kernel_mxcsr, 4), frame_mxcsr);
    a.ldmxcsr(frame_slot(kernel_mxcsr, 4));
    a.mov(x86::r15, x86::rdi);
    a.mov(x86::esp, layout::stack);
  });

  Bytes start_clock = assemble_piece([](x86::Assembler& a) {
    a.mov(frame_slot(saved_rax, 8), x86::rax);
    a.mov(frame_slot(saved_rdx, 8), x86::rdx);
    a.lfence();
    a.rdtsc();
    a.mov(frame_slot(start_low, 4), x86::eax);
    a.mov(frame_slot(start_high, 4), x86::edx);
    a.mov(x86::rax, frame_slot(saved_rax, 8));
    a.mov(x86::rdx, frame_slot(saved_rdx, 8));
    a.lfence();
  });

  // The last four bytes are the jump's distance, to be filled in.
  Bytes next_trip = assemble_piece([](x86::Assembler& a) {
    const asmjit::Label here = a.newLabel();
    a.bind(here);
    a.dec(x86::r15);
    a.long_().jnz(here);
  });

  Bytes stop_clock = assemble_piece([](x86::Assembler& a) {
    a.lfence();
    a.rdtsc();
    a.sub(x86::eax, frame_slot(start_low, 4));
    a.sbb(x86::edx, frame_slot(start_high, 4));
    a.shl(x86::rdx, 32);
    a.or_(x86::rax, x86::rdx);
  });

  Bytes leave = assemble_piece([](x86::Assembler& a) {
    // So that slow stores and flushes do not spill into the next measurement.
    a.mfence();
    a.cld();
    a.ldmxcsr(frame_slot(saved_mxcsr, 4));
    a.mov(x86::rsp, frame_slot(saved_rsp, 8));
    for (const x86::Gpq& reg : std::views::reverse(callee_saved)) a.pop(reg);
    a.ret();
  });
};

const FramePieces& frame_pieces() {
  static const FramePieces pieces;
  return pieces;
}

}  // namespace

std::size_t setup_offset() {
  return frame_pieces().enter.size();
}

void align_to_line(Bytes& code, std::size_t offset) {
  while ((code.size() + offset) % layout::line_bytes != 0) code.push_back(one_byte_nop);
}

std::size_t append_timed_loop(const FrameParts& parts, Bytes& code) {
  const FramePieces& pieces = frame_pieces();
  const auto append = [&](std::span<const std::uint8_t> bytes) {
    code.insert(code.end(), bytes.begin(), bytes.end());
  };
  append(pieces.enter);
  append(parts.setup);
  align_to_line(code, pieces.start_clock.size());
  append(pieces.start_clock);
  const std::size_t trip_start = code.size();
  append(parts.trip);
  append(pieces.next_trip);
  const auto distance = static_cast<std::uint32_t>(trip_start - code.size());
  for (std::size_t byte = 0; byte < sizeof distance; ++byte) {
    code[code.size() - sizeof distance + byte] = static_cast<std::uint8_t>(distance >> (8 * byte));
  }
  append(pieces.stop_clock);
  append(parts.cleanup);
  append(pieces.leave);
  align_to_line(code);
  return trip_start;
}

}  // namespace uopscope

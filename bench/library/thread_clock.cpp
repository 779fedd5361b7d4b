#include "bench/library/thread_clock.h"

namespace uopscope {

#if defined(__x86_64__)

namespace {

constexpr int copies_in_reference_trip = 200;

// Register to register, since some cores fold a chain of immediates.
void run_addition_chain(std::uint64_t trips) {
  std::uint64_t sum = 0;  // NOLINT(misc-const-correctness): the assembly writes it.
  asm volatile(".p2align 6; 1: .rept %c3; add %2, %1; .endr; dec %0; jnz 1b"
               : "+&r"(trips), "+&r"(sum)
               : "r"(trips), "i"(copies_in_reference_trip)
               : "cc");
}

void run_nop_stream(std::uint64_t trips) {
  asm volatile(".p2align 6; 1: .rept %c1; nopl 0(%%rax); .endr; dec %0; jnz 1b"
               : "+r"(trips)
               : "i"(copies_in_reference_trip)
               : "cc");
}

// A long run less a short one, after a first that brings the code into the caches.
double ticks_per_copy(void (*run)(std::uint64_t), std::uint64_t trips) {
  const auto ticks_of = [run](std::uint64_t count) {
    const std::uint64_t start = fenced_ticks();
    run(count);
    return static_cast<double>(fenced_ticks() - start);
  };
  constexpr std::uint64_t short_trips = 2;
  ticks_of(short_trips);
  const double short_ticks = ticks_of(short_trips);
  return (ticks_of(short_trips + trips) - short_ticks) /
         static_cast<double>(trips * copies_in_reference_trip);
}

}  // namespace

std::uint64_t fenced_ticks() {
  __builtin_ia32_lfence();
  const std::uint64_t ticks = __builtin_ia32_rdtsc();
  __builtin_ia32_lfence();
  return ticks;
}

Checkpoint thread_checkpoint() {
  return {ticks_per_copy(run_addition_chain, 25), ticks_per_copy(run_nop_stream, 60)};
}

#else

// CycleMeter refuses such a host before it gets here.
std::uint64_t fenced_ticks() {
  return 0;
}

Checkpoint thread_checkpoint() {
  return {};
}

#endif

}  // namespace uopscope

#include "bench/worker.h"

#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <span>

#include "bench/memory/working_set_buffer.h"
#include "jit/memory_layout.h"

namespace uopscope {
namespace {

// The counter advances in steps of about 25 ticks, so this resolves 1% in a single sample.
constexpr std::uint64_t short_run_ticks = 1900;
constexpr std::size_t reference_code_bytes = 0x1'0000;

// For the signal handler, which has no other way to reach them.
struct FaultReport {
  WorkerMailbox* mailbox = nullptr;
  std::uintptr_t code = 0;
};
FaultReport fault_report;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// A kernel may have changed any state, down to the thread pointer, so this only notes and leaves.
__attribute__((no_stack_protector, no_sanitize("address", "undefined"))) void report_fault(
    int signal, siginfo_t* /*info*/, [[maybe_unused]] void* context) {
  fault_report.mailbox->signal = signal;
#if defined(__x86_64__)
  const greg_t address = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  fault_report.mailbox->signal_offset = address - static_cast<greg_t>(fault_report.code);
#endif
  _exit(1);
}

class Worker {
 public:
  Worker(WorkerMailbox& mailbox, const WorkerSetup& setup)
      : mailbox_(&mailbox),
        data_(map(layout::size, layout::base)),
        arena_(map(layout::arena_bytes, layout::arena)),
        code_(map(WorkerMailbox::max_code_bytes, layout::code)),
        reference_code_(map(reference_code_bytes)),
        references_(setup.references, reference_code_) {
    catch_faults();
    protect(reference_code_, PROT_READ | PROT_EXEC);
    references_.calibrate();
    try {
      if (setup.counters) counters_.emplace(*setup.counters);
    } catch (const CounterError& error) {
      errno = error.cause();
      give_up();
    }
  }

  void run_jobs() {
    // Never writable and executable at once, which hardened systems refuse.
    const std::span<std::uint8_t> code = code_.first(mailbox_->code_bytes);
    protect(code, PROT_READ | PROT_WRITE);
    std::memcpy(code.data(), mailbox_->code.data(), code.size());
    protect(code, PROT_READ | PROT_EXEC);
    for (; mailbox_->current_job < mailbox_->job_count; ++mailbox_->current_job) {
      prepare_working_set(mailbox_->orders.at(mailbox_->current_job).working_set);
      const itimerval limit{.it_value = {.tv_sec = job_time_limit.count()}};
      setitimer(ITIMER_PROF, &limit, nullptr);
      run_order(mailbox_->orders.at(mailbox_->current_job));
    }
  }

 private:
  [[noreturn]] void give_up() {
    mailbox_->start_error = errno;
    _exit(1);
  }

  std::span<std::uint8_t> map(std::size_t bytes, std::uintptr_t address = 0) {
    const int fixed = address == 0 ? 0 : MAP_FIXED_NOREPLACE;
    void* memory = mmap(std::bit_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | fixed, -1, 0);
    if (memory == MAP_FAILED) give_up();
    return {static_cast<std::uint8_t*>(memory), bytes};
  }

  void protect(std::span<std::uint8_t> memory, int access) {
    if (mprotect(memory.data(), memory.size(), access) != 0) give_up();
  }

  void catch_faults() {
    fault_report = {mailbox_, std::bit_cast<std::uintptr_t>(code_.data())};
    // A kernel's rsp may point anywhere.
    constexpr std::size_t signal_stack_bytes = 0x2'0000;
    const stack_t stack{.ss_sp = map(signal_stack_bytes).data(), .ss_size = signal_stack_bytes};
    if (sigaltstack(&stack, nullptr) != 0) give_up();
    struct sigaction action{};
    action.sa_sigaction = report_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPROF}) {
      sigaction(signal, &action, nullptr);
    }
    const sigset_t none{};
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
  }

  void prepare_working_set(const WorkingSet& wanted) {
    if (wanted.bytes == 0) return;
    // Filling gigabytes takes longer than a job may.
    const itimerval no_limit{};
    setitimer(ITIMER_PROF, &no_limit, nullptr);
    if (!buffer_.prepare(wanted, data_.subspan(layout::cursors - layout::base))) give_up();
    mailbox_->working_set_bytes = buffer_.mapped_bytes();
    mailbox_->huge_page_share = buffer_.huge_page_share();
  }

  void fill_memory(const WorkerMailbox::Order& order) {
    for (const MemoryFill& fill :
         std::span(mailbox_->fills).subspan(order.first_fill, order.fill_count)) {
      const std::span<std::uint8_t> target = data_.subspan(fill.address - layout::base, fill.bytes);
      for (std::size_t at = 0; at < target.size(); at += sizeof(Pattern)) {
        std::memcpy(&target[at], fill.pattern.data(),
                    std::min(sizeof(Pattern), target.size() - at));
      }
    }
  }

  // A power of two, so that every sweep runs the same kernel for the same trips.
  static std::uint64_t trips_for(KernelFunction function) {
    function(1);
    std::uint64_t trips = 1;
    // Two runs must be long enough, so that an interrupt cannot cut the samples short.
    for (int long_runs = 0; long_runs < 2;) {
      const bool is_long = function(trips) >= short_run_ticks;
      long_runs = is_long ? long_runs + 1 : 0;
      if (!is_long) trips *= 2;
    }
    return trips;
  }

  [[nodiscard]] KernelFunction function_at(std::size_t offset) const {
    return std::bit_cast<KernelFunction>(&code_[offset]);
  }

  void copy_log(std::uint64_t bytes) {
    mailbox_->log_words = std::min(bytes / sizeof(std::uint64_t), mailbox_->log.size());
    std::memcpy(mailbox_->log.data(), &arena_[layout::log - layout::arena],
                mailbox_->log_words * sizeof(std::uint64_t));
  }

  void run_order(WorkerMailbox::Order& order) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point warm_at = Clock::now() + std::chrono::nanoseconds(order.warm_up_ns);
    fill_memory(order);
    if (order.prepare_entry != 0) function_at(order.entry + order.prepare_entry)(1);
    if (order.traces) {
      copy_log(function_at(order.entry)(order.trips));
      return;
    }
    const KernelFunction short_function = function_at(order.entry + order.short_entry);
    if (order.trips == 0) order.trips = trips_for(short_function);
    // A loop's short run only has to reach a steady state; its time is not part of the figure.
    const std::uint64_t lead_in = std::max<std::uint64_t>(order.trips / 4, 1);
    const std::uint64_t spanned = order.trips * order.stretch;
    const bool is_loop = order.short_entry == 0;
    const RunPair runs{short_function, function_at(order.entry), is_loop ? lead_in : spanned,
                       is_loop ? lead_in + spanned : spanned};
    if (order.lift_throttle) references_.lift_throttle(order.shared_nop_cycles);
    // The short run of a plain loop brings all of its code into the caches.
    const bool needs_long_run = !is_loop || order.stretch > 2 || order.warm_up_ns > 0;
    do {
      runs.run_short();
      if (needs_long_run) runs.run_long();
    } while (Clock::now() < warm_at);

    const auto instances = static_cast<double>(spanned * order.instances);
    Checkpoint before = references_.checkpoint();
    for (Sample& sample :
         std::span(mailbox_->samples).subspan(order.first_sample, order.sample_count)) {
      references_.stir_vector_pipes();
      const auto short_ticks = static_cast<double>(runs.run_short());
      const auto long_ticks = static_cast<double>(runs.run_long());
      const auto counted = counters_ ? counters_->count_cycles(runs) : std::nullopt;
      sample = {before, references_.checkpoint(), (long_ticks - short_ticks) / instances};
      sample.short_ticks = short_ticks / instances;
      if (counted) sample.counted_cycles = *counted / instances;
      before = sample.after;
    }
    if (counters_ && order.count_events) {
      counters_->count_events(runs, order.counts);
      for (double& count : order.counts) count /= instances;
    }
  }

  WorkerMailbox* mailbox_;
  std::span<std::uint8_t> data_;
  std::span<std::uint8_t> arena_;
  std::span<std::uint8_t> code_;
  std::span<std::uint8_t> reference_code_;
  ReferenceRuns references_;
  WorkingSetBuffer buffer_;
  std::optional<KernelCounters> counters_;
};

}  // namespace

void run_worker(WorkerMailbox& mailbox, const WorkerSetup& setup, int socket) {
  // These reach the whole process group, and it is the parent that decides what to do.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) (void)std::signal(signal, SIG_IGN);
  Worker worker(mailbox, setup);
  for (char token = 0; TEMP_FAILURE_RETRY(read(socket, &token, 1)) == 1;) {
    worker.run_jobs();
    if (TEMP_FAILURE_RETRY(write(socket, &token, 1)) != 1) break;
  }
  _exit(0);
}

}  // namespace uopscope

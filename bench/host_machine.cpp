#include "bench/host_machine.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <mutex>

#include "bench/host.h"
#include "bench/memory/memory_limit.h"
#include "bench/worker.h"
#include "jit/memory_layout.h"
#include "support/error.h"

namespace uopscope {
namespace {

// Small enough that a batch's code is still in L2 when it runs.
constexpr std::size_t preferred_batch_bytes = 0x3'0000;

const CpuIdentity& identity_when_pinned(int cpu) {
  pin_to_cpu(cpu);
  return host_cpu();
}

WorkerMailbox* map_mailbox() {
  void* memory = mmap(nullptr, sizeof(WorkerMailbox), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw_system_error("cannot share memory with the worker process");
  return new (memory) WorkerMailbox;
}

std::string cause_of_signal(int signal) {
  switch (signal) {
    case SIGPROF:
      return fmt::format("did not finish in {} s", job_time_limit.count());
    case SIGSEGV:
      return "SIGSEGV (a bad address, or an instruction that user mode may not run)";
    case SIGILL:
      return "SIGILL (the CPU or the system does not allow the instruction)";
    case SIGFPE:
      return "SIGFPE (a division overflowed)";
    default:
      return fmt::format("SIG{}", sigabbrev_np(signal) != nullptr ? sigabbrev_np(signal) : "?");
  }
}

}  // namespace

void HostMachine::MailboxUnmapper::operator()(WorkerMailbox* mailbox) const {
  munmap(mailbox, sizeof(WorkerMailbox));
}

HostMachine::HostMachine(int cpu, std::optional<CounterSetup> counters)
    : cpu_number_(cpu),
      identity_(&identity_when_pinned(cpu)),
      setup_{emit_reference_kernels(identity_->features), std::move(counters)},
      mailbox_(map_mailbox()) {}

HostMachine::~HostMachine() {
  if (worker_ != 0) stop_worker();
}

Duration HostMachine::now() const {
  return std::chrono::steady_clock::now().time_since_epoch();
}

double HostMachine::huge_page_share() const {
  return mailbox_->huge_page_share;
}

void HostMachine::start_worker() {
  // Were another thread to fork now, its worker would hold this one's socket open for ever.
  static std::mutex forking;
  const std::scoped_lock alone(forking);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("cannot connect to a worker process");
  }
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor workers_end(ends[1]);
  const pid_t child = fork();
  if (child < 0) throw_system_error("cannot start a worker process");
  if (child == 0) {
    // Should the parent die before this takes effect, the closed socket ends the worker instead.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    run_worker(*mailbox_, setup_, ends[1]);
  }
  worker_ = child;
}

int HostMachine::stop_worker() {
  kill(worker_, SIGKILL);
  mailbox_->working_set_bytes = 0;
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(std::exchange(worker_, 0), &status, 0));
  return status;
}

std::size_t HostMachine::post(std::span<const Job> jobs) {
  WorkerMailbox& mailbox = *mailbox_;
  mailbox.job_count = mailbox.code_bytes = mailbox.current_job = 0;
  // Predictors remember code by its address, so each visit finds a kernel at another.
  constexpr std::uint32_t placements = 61;
  if (!jobs.front().kernel->is_placed && !jobs.front().traces)
    mailbox.code_bytes = batches_++ % placements * layout::line_bytes;
  std::uint32_t fills = 0;
  std::uint32_t samples = 0;
  for (const Job& job : jobs) {
    const Kernel& kernel = *job.kernel;
    const std::size_t code_limit =
        mailbox.job_count == 0 ? WorkerMailbox::max_code_bytes : preferred_batch_bytes;
    const bool must_be_first = kernel.is_placed || job.traces;
    if ((must_be_first && mailbox.job_count > 0) || mailbox.job_count == WorkerMailbox::max_jobs ||
        mailbox.code_bytes + kernel.code.size() > code_limit ||
        fills + kernel.plan.memory.size() > WorkerMailbox::max_fills ||
        samples + job.samples > WorkerMailbox::max_samples) {
      break;
    }
    if (const std::uint64_t bytes = kernel.plan.working_set.bytes; bytes > bytes_that_fit_) {
      require_memory_for(bytes, mailbox.working_set_bytes);
      bytes_that_fit_ = bytes;
    }
    const WorkerMailbox::Order& order = mailbox.orders.at(mailbox.job_count++) = {
        .entry = mailbox.code_bytes,
        .short_entry = kernel.short_entry,
        .prepare_entry = kernel.prepare_entry,
        .first_fill = fills,
        .fill_count = static_cast<std::uint32_t>(kernel.plan.memory.size()),
        .first_sample = samples,
        .sample_count = static_cast<std::uint32_t>(job.samples),
        .working_set = kernel.plan.working_set,
        .trips = job.trips,
        .stretch = job.stretch,
        .warm_up_ns = job.warm_up.count(),
        .shared_nop_cycles = job.shared_nop_cycles,
        .instances = kernel.instances,
        .lift_throttle = job.lift_throttle,
        .count_events = job.count_events,
        .traces = job.traces};
    std::memcpy(&mailbox.code.at(order.entry), kernel.code.data(), kernel.code.size());
    std::ranges::copy(kernel.plan.memory, mailbox.fills.begin() + fills);
    mailbox.code_bytes += static_cast<std::uint32_t>(kernel.code.size());
    fills += order.fill_count;
    samples += order.sample_count;
  }
  if (mailbox.job_count == 0) throw Error(ExitStatus::bad_input, "the kernel is too large to run");
  return mailbox.job_count;
}

bool HostMachine::worker_finishes() {
  if (worker_ == 0) start_worker();
  char token = 0;
  return TEMP_FAILURE_RETRY(send(socket_.get(), &token, 1, MSG_NOSIGNAL)) == 1 &&
         TEMP_FAILURE_RETRY(read(socket_.get(), &token, 1)) == 1;
}

Fault HostMachine::fault_of_dead_worker(const Kernel& kernel) {
  WorkerMailbox& mailbox = *mailbox_;
  const int status = stop_worker();
  if (mailbox.start_error != 0) {
    errno = mailbox.start_error;
    throw_system_error("the worker process cannot set up its memory or counters",
                       ExitStatus::unsupported);
  }
  const int signal = std::exchange(mailbox.signal, 0);
  // Killed from outside, the worker says nothing about its kernel.
  if (signal == 0 && WIFSIGNALED(status) && WTERMSIG(status) != SIGSEGV) {
    throw Error(ExitStatus::failed,
                "the worker process was ended by " + cause_of_signal(WTERMSIG(status)));
  }
  Fault fault{cause_of_signal(signal != 0 ? signal : SIGSEGV)};
  const std::int64_t offset =
      std::exchange(mailbox.signal_offset, -1) - mailbox.orders.at(mailbox.current_job).entry;
  if (offset >= 0 && offset < std::ssize(kernel.code)) fault.offset = offset;
  return fault;
}

JobResult HostMachine::result_of(const WorkerMailbox::Order& order) const {
  const WorkerMailbox& mailbox = *mailbox_;
  const auto samples = std::span(mailbox.samples).subspan(order.first_sample, order.sample_count);
  JobResult result{.samples = {samples.begin(), samples.end()}, .trips = order.trips};
  if (order.traces) result.log.assign(mailbox.log.begin(), mailbox.log.begin() + mailbox.log_words);
  if (!setup_.counters || !order.count_events) return result;
  std::size_t event = 0;
  for (const std::string& name : setup_.counters->event_names()) {
    const double count = order.counts.at(event++);
    if (!std::isnan(count)) result.counts[name] = count;
  }
  return result;
}

void HostMachine::run_posted(std::span<const Job> jobs, std::span<JobResult> results) {
  WorkerMailbox& mailbox = *mailbox_;
  for (; mailbox.current_job < mailbox.job_count && !worker_finishes(); ++mailbox.current_job) {
    results[mailbox.current_job].fault = fault_of_dead_worker(*jobs[mailbox.current_job].kernel);
  }
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (!results[job].fault) results[job] = result_of(mailbox.orders.at(job));
  }
}

std::vector<JobResult> HostMachine::run(std::span<const Job> jobs) {
  std::vector<JobResult> results(jobs.size());
  for (std::size_t done = 0; done < jobs.size();) {
    const std::size_t count = post(jobs.subspan(done));
    run_posted(jobs.subspan(done, count), std::span(results).subspan(done, count));
    done += count;
  }
  return results;
}

}  // namespace uopscope

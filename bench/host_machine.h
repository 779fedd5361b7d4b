#pragma once

#include <sys/types.h>

#include <memory>

#include "bench/machine.h"
#include "bench/worker.h"
#include "support/file_descriptor.h"

namespace uopscope {

// Runs kernels on one CPU of this machine, in a worker process that is replaced when it dies.
class HostMachine final : public Machine {
 public:
  // Pins the calling thread to `cpu`, so that planning never disturbs a kernel from a sibling.
  explicit HostMachine(int cpu, std::optional<CounterSetup> counters = {});
  HostMachine(const HostMachine&) = delete;
  HostMachine(HostMachine&&) = delete;
  HostMachine& operator=(const HostMachine&) = delete;
  HostMachine& operator=(HostMachine&&) = delete;
  ~HostMachine() override;

  [[nodiscard]] const CpuIdentity& cpu() const override { return *identity_; }
  [[nodiscard]] std::vector<JobResult> run(std::span<const Job> jobs) override;
  [[nodiscard]] Duration now() const override;
  [[nodiscard]] bool has_counters() const override { return setup_.counters.has_value(); }
  [[nodiscard]] double huge_page_share() const override;

  [[nodiscard]] int cpu_number() const { return cpu_number_; }

 private:
  struct MailboxUnmapper {
    void operator()(WorkerMailbox* mailbox) const;
  };

  // Returns how many of the jobs fitted.
  std::size_t post(std::span<const Job> jobs);
  void run_posted(std::span<const Job> jobs, std::span<JobResult> results);
  // Has the worker run the posted jobs from the current one on; false if it died.
  bool worker_finishes();
  Fault fault_of_dead_worker(const Kernel& kernel);
  [[nodiscard]] JobResult result_of(const WorkerMailbox::Order& order) const;
  void start_worker();
  // Returns the worker's wait status.
  int stop_worker();

  int cpu_number_;
  const CpuIdentity* identity_;
  WorkerSetup setup_;
  std::unique_ptr<WorkerMailbox, MailboxUnmapper> mailbox_;
  FileDescriptor socket_;
  pid_t worker_ = 0;
  std::uint32_t batches_ = 0;
  // The largest working set that is known to fit.
  std::uint64_t bytes_that_fit_ = 0;
};

}  // namespace uopscope

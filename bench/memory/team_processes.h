#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "support/file_descriptor.h"

namespace uopscope {

// Processes that start together, each on its own CPU. Any that are left at the end are killed.
class TeamProcesses {
 public:
  TeamProcesses();
  TeamProcesses(const TeamProcesses&) = delete;
  TeamProcesses(TeamProcesses&&) = delete;
  TeamProcesses& operator=(const TeamProcesses&) = delete;
  TeamProcesses& operator=(TeamProcesses&&) = delete;
  ~TeamProcesses();

  // The process is born on its CPU and sleeps until finish(), so it never spins on another's.
  // `work` may set an alarm, to give up waiting for the others.
  void add(int cpu, const std::function<void()>& work);
  // Starts them all and waits for them. Throws if a signal ended one.
  void finish();

 private:
  FileDescriptor gate_;
  FileDescriptor gate_holder_;
  std::vector<pid_t> children_;
};

}  // namespace uopscope

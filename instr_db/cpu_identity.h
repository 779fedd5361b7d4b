#pragma once

#include <cstdint>
#include <string>

#include "instr_db/cpuid.h"
#include "instr_db/features.h"
#include "instr_db/microarchitecture.h"

namespace uopscope {

struct CpuIdentity {
  Vendor vendor = Vendor::other;
  std::string vendor_id;  // "AuthenticAMD"
  unsigned family = 0;
  unsigned model = 0;
  unsigned stepping = 0;
  std::string brand;  // "AMD EPYC 7763 64-Core Processor"
  CoreKind kind = CoreKind::uniform;
  // "KVM", or "unknown" for one that gives no name; empty on bare metal.
  std::string hypervisor;
  // What this CPU offers now, which in a guest may be less than `uarch` has.
  FeatureSet features;
  // For a CPU outside the table, a generic one with a name such as "amd-15-30": the vendor, and
  // the family and model in hexadecimal.
  Microarchitecture uarch;
};

// `xcr0` is 0 where the system has not enabled XSAVE.
[[nodiscard]] CpuIdentity identify_cpu(Cpuid& cpuid, std::uint64_t xcr0);

}  // namespace uopscope

#include "instr_db/cpu_identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::uint32_t core_kind_leaf = 0x1A;
constexpr std::uint32_t hypervisor_leaf = 0x40000000;
constexpr std::uint32_t first_brand_leaf = 0x80000002;

struct HypervisorSignature {
  std::string_view signature;
  std::string_view name;
};

constexpr auto hypervisor_signatures = std::to_array<HypervisorSignature>({
    {"", "unknown"},
    {"KVMKVMKVM", "KVM"},
    {"Linux KVM Hv", "KVM"},
    {"Microsoft Hv", "Hyper-V"},
    {"VMwareVMware", "VMware"},
    {"XenVMMXenVMM", "Xen"},
    {"TCGTCGTCGTCG", "QEMU emulation"},
    {"VBoxVBoxVBox", "VirtualBox"},
    {"bhyve bhyve", "bhyve"},
});

// The characters in some registers, with padding made single spaces.
std::string text_in_registers(const std::vector<std::uint32_t>& registers) {
  std::string text;
  for (const std::uint32_t value : registers) {
    for (unsigned low = 0; low < 32; low += 8) {
      const std::uint32_t byte = bit_field(value, low + 7, low);
      text += byte > ' ' && byte <= '~' ? static_cast<char>(byte) : ' ';
    }
  }
  return join(split_words(text), " ");
}

std::string brand_of(Cpuid& cpuid) {
  std::vector<std::uint32_t> registers;
  for (std::uint32_t leaf = first_brand_leaf; leaf < first_brand_leaf + 3; ++leaf) {
    const auto [eax, ebx, ecx, edx] = cpuid.leaf(leaf);
    registers.insert(registers.end(), {eax, ebx, ecx, edx});
  }
  return text_in_registers(registers);
}

std::string hypervisor_of(Cpuid& cpuid) {
  if (bit_field(cpuid.leaf(1).ecx, 31, 31) == 0) {
    return "";
  }
  const CpuidRegisters leaf = cpuid.leaf(hypervisor_leaf);
  const std::string signature = text_in_registers({leaf.ebx, leaf.ecx, leaf.edx});
  const auto* known =
      std::ranges::find(hypervisor_signatures, signature, &HypervisorSignature::signature);
  return known != hypervisor_signatures.end() ? std::string(known->name) : signature;
}

CoreKind core_kind_of(Cpuid& cpuid) {
  const bool is_hybrid = bit_field(cpuid.leaf(7).edx, 15, 15) != 0;
  switch (is_hybrid ? bit_field(cpuid.leaf(core_kind_leaf).eax, 31, 24) : 0) {
    case 0x20:
      return CoreKind::efficiency;
    case 0x40:
      return CoreKind::performance;
    default:
      return CoreKind::uniform;
  }
}

Microarchitecture generic_microarchitecture(const CpuIdentity& cpu) {
  std::string vendor = to_lower(cpu.vendor_id);
  std::erase_if(vendor, [](char c) { return !is_letter(c) && !is_digit(c); });
  if (cpu.vendor != Vendor::other) {
    vendor = cpu.vendor == Vendor::intel ? "intel" : "amd";
  }
  std::string name =
      fmt::format("{}-{:02x}-{:02x}", vendor.empty() ? "x86" : vendor, cpu.family, cpu.model);
  if (cpu.kind != CoreKind::uniform) {
    name += cpu.kind == CoreKind::performance ? "-p" : "-e";
  }
  return {.name = name,
          .display_name = fmt::format("unknown core ({})", name),
          .vendor = cpu.vendor,
          .kind = cpu.kind,
          .feature_names = join(cpu.features.names(), " ")};
}

// The first row that fits. A hybrid's model without its efficiency cores is thus a P-core.
Microarchitecture microarchitecture_of(const CpuIdentity& cpu, unsigned native_model) {
  const auto fits = [&](const CpuModels& models) {
    return cpu.family == models.family && cpu.model >= models.first_model &&
           cpu.model <= models.last_model && cpu.stepping >= models.first_stepping &&
           cpu.stepping <= models.last_stepping &&
           (models.native_model == 0 || models.native_model == native_model);
  };
  for (const Microarchitecture& uarch : all_microarchitectures()) {
    const bool kind_fits =
        cpu.kind == CoreKind::uniform || uarch.kind == CoreKind::uniform || uarch.kind == cpu.kind;
    if (uarch.vendor == cpu.vendor && kind_fits && std::ranges::any_of(uarch.models, fits)) {
      return uarch;
    }
  }
  return generic_microarchitecture(cpu);
}

}  // namespace

CpuIdentity identify_cpu(Cpuid& cpuid, std::uint64_t xcr0) {
  CpuIdentity cpu;
  const CpuidRegisters vendor = cpuid.leaf(0);
  cpu.vendor_id = text_in_registers({vendor.ebx, vendor.edx, vendor.ecx});
  if (cpu.vendor_id == "GenuineIntel") {
    cpu.vendor = Vendor::intel;
  } else if (cpu.vendor_id == "AuthenticAMD") {
    cpu.vendor = Vendor::amd;
  }
  const std::uint32_t signature = cpuid.leaf(1).eax;
  const unsigned base_family = bit_field(signature, 11, 8);
  cpu.family = base_family + (base_family == 15 ? bit_field(signature, 27, 20) : 0);
  cpu.model =
      bit_field(signature, 7, 4) + (cpu.family >= 6 ? 16 * bit_field(signature, 19, 16) : 0);
  cpu.stepping = bit_field(signature, 3, 0);
  cpu.brand = brand_of(cpuid);
  cpu.kind = core_kind_of(cpuid);
  cpu.hypervisor = hypervisor_of(cpuid);
  cpu.features = FeatureSet::from_cpuid(cpuid, xcr0);
  cpu.uarch = microarchitecture_of(cpu, bit_field(cpuid.leaf(core_kind_leaf).eax, 23, 0));
  return cpu;
}

}  // namespace uopscope

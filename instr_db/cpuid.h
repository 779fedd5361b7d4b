#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

namespace uopscope {

struct CpuidRegisters {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;
};

// The CPUID leaves of one core, from the instruction itself or from a dump. Each is read at most
// once, because in a guest every read leaves the virtual machine.
class Cpuid {
 public:
  using Reader = std::function<CpuidRegisters(std::uint32_t leaf, std::uint32_t subleaf)>;

  explicit Cpuid(Reader reader) : reader_(std::move(reader)) {}

  // Zeros for a leaf beyond the last of its range, where an Intel CPU would repeat another leaf.
  [[nodiscard]] CpuidRegisters leaf(std::uint32_t leaf, std::uint32_t subleaf = 0) {
    const std::uint32_t first_of_range = leaf & 0xFFFF0000U;
    return leaf == first_of_range || leaf <= read(first_of_range, 0).eax ? read(leaf, subleaf)
                                                                         : CpuidRegisters{};
  }

 private:
  CpuidRegisters read(std::uint32_t leaf, std::uint32_t subleaf) {
    const auto [entry, is_new] = leaves_.try_emplace({leaf, subleaf});
    if (is_new) {
      entry->second = reader_(leaf, subleaf);
    }
    return entry->second;
  }

  Reader reader_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, CpuidRegisters> leaves_;
};

// Bits `high` down to `low` of a register.
[[nodiscard]] constexpr std::uint32_t bit_field(std::uint32_t value, unsigned high, unsigned low) {
  return (value >> low) & (~std::uint32_t{0} >> (31 - high + low));
}

}  // namespace uopscope

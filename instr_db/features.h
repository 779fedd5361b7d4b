#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uopscope {

class Cpuid;

// The instruction set extensions of one CPU, named as in /proc/cpuinfo: "avx2", "avx512bw", and
// so "pni" for SSE3 and "abm" for LZCNT.
class FeatureSet {
 public:
  FeatureSet() = default;
  // From names separated by spaces. Throws on an unknown one.
  explicit FeatureSet(std::string_view names);
  // Every extension of every vendor, for planning kernels that will not run here.
  [[nodiscard]] static FeatureSet everything();
  // Those that the CPU has and whose registers the system saves, as told by XCR0.
  [[nodiscard]] static FeatureSet from_cpuid(Cpuid& cpuid, std::uint64_t xcr0);

  // Throws on an unknown name.
  [[nodiscard]] bool has(std::string_view feature) const;
  [[nodiscard]] std::vector<std::string_view> names() const;
  // The name of an extension that `isa_set` (as in Form::isa_set) needs and this CPU lacks. For an
  // ISA set from a later Zydis than 4.0, that is its own name.
  [[nodiscard]] std::optional<std::string> missing_for(std::string_view isa_set) const;
  [[nodiscard]] bool supports(std::string_view isa_set) const { return !missing_for(isa_set); }

 private:
  std::bitset<128> present_;
};

}  // namespace uopscope

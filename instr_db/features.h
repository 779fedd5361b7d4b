#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

namespace uopscope {

// The instruction set extensions of one CPU, named as in /proc/cpuinfo: "avx2", "avx512bw".
class FeatureSet {
 public:
  FeatureSet() = default;
  // From names separated by spaces. Throws on an unknown one.
  explicit FeatureSet(std::string_view names);
  // Every extension of every vendor, for planning kernels that will not run here.
  [[nodiscard]] static FeatureSet everything();

  [[nodiscard]] bool has(std::string_view feature) const;
  // The name of an extension that `isa_set` (as in Form::isa_set) needs and this CPU lacks.
  [[nodiscard]] std::optional<std::string> missing_for(std::string_view isa_set) const;
  [[nodiscard]] bool supports(std::string_view isa_set) const { return !missing_for(isa_set); }

 private:
  std::bitset<128> present_;
};

}  // namespace uopscope

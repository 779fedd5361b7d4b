#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "instr_db/features.h"

// What the vendors document about their cores. These figures explain measurements and fill in for
// CPUs that are not at hand; no measurement reports one.
namespace uopscope {

enum class Vendor : std::uint8_t { intel, amd, other };

// `uniform` is any core of a CPU that has only one kind.
enum class CoreKind : std::uint8_t { uniform, performance, efficiency };

// A pipeline that several products share. The defaults stand for an unknown core.
struct CoreDesign {
  std::string_view name;  // "golden-cove"; empty if unknown.
  int dispatch_width = 4;
  // Per cycle, for general-purpose registers and for vectors, within the L1 cache's bandwidth.
  int loads = 2;
  int stores = 1;
  int vector_loads = 2;
  int vector_stores = 1;
  int load_bytes = 64;
  int store_bytes = 32;
  int taken_branches = 1;
  int branch_penalty = 15;  // Typical cycles lost to a misprediction.
  // It has been seen to run NOPs at its full width. Some cores fall a little short.
  bool nops_reach_width = false;
  // A NOP shares the dispatch slot of the integer instruction or NOP before it.
  bool fuses_nops = false;

  [[nodiscard]] int nops_in_cycle() const { return dispatch_width * (fuses_nops ? 2 : 1); }
};

struct CpuModels {
  unsigned family = 0;
  unsigned first_model = 0;
  unsigned last_model = first_model;
  unsigned first_stepping = 0;
  unsigned last_stepping = 15;
  // From CPUID leaf 0x1A, for a CPU with two designs of efficiency core; 0 matches any.
  unsigned native_model = 0;
};

struct Microarchitecture {
  std::string name;  // "skylake-x"
  std::string display_name;
  // Separated by spaces. They include uops.info's code; `llvm_cpu` serves as an alias too.
  std::string_view aliases;
  std::string_view llvm_cpu;  // Empty if unknown.
  Vendor vendor = Vendor::other;
  std::vector<CpuModels> models;
  CoreKind kind = CoreKind::uniform;
  CoreDesign core;
  // Wider vectors take more than one pass through the execution units.
  int vector_datapath_bits = 256;
  // Typical cycles for a load from memory. It varies widely with the clock and the platform.
  int llc_miss_penalty = 200;
  // What its fullest products have, separated by spaces.
  std::string feature_names;

  [[nodiscard]] FeatureSet features() const { return FeatureSet(feature_names); }
  [[nodiscard]] bool is_known() const { return !core.name.empty(); }
};

[[nodiscard]] std::span<const Microarchitecture> all_microarchitectures();

// By name or alias, whatever the case, spaces, hyphens and underscores. Null if there is none.
[[nodiscard]] const Microarchitecture* find_microarchitecture(std::string_view name);

// The same, but an unknown name throws Error with the nearest names.
[[nodiscard]] const Microarchitecture& microarchitecture_named(std::string_view name);

// The cores of that kind in the same hybrid CPU, which may be `uarch` itself. Null if there are
// none.
[[nodiscard]] const Microarchitecture* hybrid_partner(const Microarchitecture& uarch,
                                                      CoreKind kind);

}  // namespace uopscope

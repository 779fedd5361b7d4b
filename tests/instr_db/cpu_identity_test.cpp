#include "instr_db/cpu_identity.h"

#include <Zydis/Zydis.h>

#include <set>

#include "tests/helpers.h"

namespace uopscope {
namespace {

using CpuidLeaves = std::map<std::uint32_t, CpuidRegisters>;

constexpr CpuidRegisters intel_leaf{0x20, 0x756E6547, 0x6C65746E, 0x49656E69};
constexpr CpuidRegisters amd_leaf{0x10, 0x68747541, 0x444D4163, 0x69746E65};

CpuIdentity identify_leaves(CpuidLeaves leaves, std::uint64_t xcr0 = 0xE7) {
  Cpuid cpuid([&](std::uint32_t leaf, std::uint32_t subleaf) {
    return subleaf == 0 ? leaves[leaf] : CpuidRegisters{};
  });
  return identify_cpu(cpuid, xcr0);
}

std::string uarch_of_signature(CpuidRegisters vendor, std::uint32_t signature,
                               std::uint32_t core_kind = 0) {
  const std::uint32_t hybrid = core_kind != 0 ? 1U << 15U : 0;
  return identify_leaves({{0, vendor}, {1, {signature}}, {7, {.edx = hybrid}}, {0x1A, {core_kind}}})
      .uarch.name;
}

TEST(CpuIdentity, NamesTheMicroarchitecture) {
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x506E3), "skylake");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x906E9), "kaby-lake");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x906EA), "coffee-lake");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x50654), "skylake-x");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x50657), "cascade-lake");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x606A6), "ice-lake-x");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x806F8), "sapphire-rapids");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0xC06F2), "emerald-rapids");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0xA06D1), "granite-rapids");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0xD0670), "alder-lake-p");
  EXPECT_EQ(uarch_of_signature(amd_leaf, 0x800F11), "zen1");
  EXPECT_EQ(uarch_of_signature(amd_leaf, 0x830F10), "zen2");
  EXPECT_EQ(uarch_of_signature(amd_leaf, 0xA20F12), "zen3");
  EXPECT_EQ(uarch_of_signature(amd_leaf, 0xA10F11), "zen4");
  EXPECT_EQ(uarch_of_signature(amd_leaf, 0xB40F40), "zen5");
}

TEST(CpuIdentity, TellsAHybridsCoresApart) {
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x90672, 0x40000001), "alder-lake-p");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x90672, 0x20000001), "alder-lake-e");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x90675), "alder-lake-p");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0xB06E0), "alder-lake-e");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0xC0652, 0x20000003), "arrow-lake-e");
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0xC0652, 0x20000002), "meteor-lake-e");
}

TEST(CpuIdentity, AnUnknownCpuGetsANameAndItsOwnFeatures) {
  EXPECT_EQ(uarch_of_signature(intel_leaf, 0x400F10, 0x20000009), "intel-13-01-e");
  const CpuIdentity cpu = identify_leaves({{0, amd_leaf}, {1, {0x630F01, 0, 1U << 28U}}});
  EXPECT_EQ(cpu.uarch.name, "amd-15-30");
  EXPECT_FALSE(cpu.uarch.is_known());
  EXPECT_TRUE(cpu.uarch.features().has("avx"));
}

TEST(CpuIdentity, ReadsTheBrandAndTheHypervisor) {
  const CpuIdentity cpu = identify_leaves({{0, amd_leaf},
                                           {1, {0xA00F11, 0, 1U << 31U}},
                                           {0x40000000, {0, 0x4B4D564B, 0x564B4D56, 0x4D}},
                                           {0x80000000, {0x80000004}},
                                           {0x80000002, {0x20444D41, 0x43595045, 0x20202020}}});
  EXPECT_EQ(cpu.brand, "AMD EPYC");
  EXPECT_EQ(cpu.hypervisor, "KVM");
  EXPECT_EQ(std::tuple(cpu.family, cpu.model, cpu.stepping), std::tuple(0x19, 1, 1));
}

TEST(CpuIdentity, ReadsEachLeafOnceAndNoneBeyondTheLast) {
  std::multiset<std::pair<std::uint32_t, std::uint32_t>> reads;
  Cpuid cpuid([&](std::uint32_t leaf, std::uint32_t subleaf) {
    reads.emplace(leaf, subleaf);
    return leaf % 0x10000 == 0 ? CpuidRegisters{1} : CpuidRegisters{~0U, ~0U, ~0U, ~0U};
  });
  const FeatureSet features = identify_cpu(cpuid, 0xE7).features;
  EXPECT_TRUE(features.has("avx"));
  EXPECT_FALSE(features.has("avx2"));
  EXPECT_EQ(reads.size(), std::set(reads.begin(), reads.end()).size());
}

TEST(Features, NeedTheSystemToSaveTheirRegisters) {
  const CpuidLeaves all{{0, intel_leaf}, {1, {0, 0, ~0U, ~0U}}, {7, {0, ~0U, ~0U, ~0U}}};
  EXPECT_EQ(identify_leaves(all, 0).features.missing_for("FMA"), "fma");
  EXPECT_EQ(identify_leaves(all, 0).features.missing_for("XSAVE"), "xsave");
  EXPECT_TRUE(identify_leaves(all, 0).features.supports("BMI2"));
  EXPECT_TRUE(identify_leaves(all, 0x7).features.supports("AVX2"));
  EXPECT_FALSE(identify_leaves(all, 0x7).features.supports("AVX512F_128"));
  EXPECT_TRUE(identify_leaves(all, 0xE7).features.supports("AVX512F_128"));
  EXPECT_FALSE(identify_leaves(all, 0xE7).features.supports("AMX_INT8"));
  EXPECT_TRUE(identify_leaves(all, 0x600E7).features.supports("AMX_INT8"));
}

TEST(Features, ComeFromNoSubleafBeyondTheLast) {
  for (const std::uint32_t last : {0U, 1U}) {
    Cpuid cpuid([&](std::uint32_t leaf, std::uint32_t subleaf) {
      return leaf == 7 && subleaf == 0 ? CpuidRegisters{last} : CpuidRegisters{~0U};
    });
    EXPECT_EQ(FeatureSet::from_cpuid(cpuid, 0xE7).has("avx_vnni"), last == 1);
  }
}

TEST(Features, NameWhatAnIsaSetLacks) {
  const FeatureSet some("avx512f avx512bw gfni pku");
  EXPECT_TRUE(some.supports("AVX512BW_512"));
  EXPECT_TRUE(some.supports("AVX512BW_128N"));
  EXPECT_TRUE(some.supports("AVX512_GFNI_512"));
  EXPECT_TRUE(some.supports("PREFETCH_NOP"));
  EXPECT_EQ(some.missing_for("AVX512BW_256"), "avx512vl");
  EXPECT_EQ(some.missing_for("AVX512DQ_256"), "avx512dq");
  EXPECT_EQ(some.missing_for("AVX_GFNI"), "avx");
  EXPECT_EQ(some.missing_for("PKU"), "ospke");
  EXPECT_EQ(some.missing_for("APX_F"), "apx_f");
  EXPECT_THROW(FeatureSet("avx3"), Error);
}

TEST(Features, CoverEveryIsaSetOfZydis) {
  if (ZYDIS_VERSION_MAJOR(ZYDIS_VERSION) != 4 || ZYDIS_VERSION_MINOR(ZYDIS_VERSION) != 0) {
    GTEST_SKIP() << "the table follows Zydis 4.0";
  }
  for (int set = ZYDIS_ISA_SET_INVALID + 1; set <= ZYDIS_ISA_SET_MAX_VALUE; ++set) {
    const char* name = ZydisISASetGetString(static_cast<ZydisISASet>(set));
    EXPECT_TRUE(FeatureSet::everything().supports(name)) << name;
  }
}

}  // namespace
}  // namespace uopscope

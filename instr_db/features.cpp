#include "instr_db/features.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "instr_db/cpuid.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Bits of XCR0. The first is set whenever the system has enabled XSAVE at all.
constexpr std::uint64_t x87_state = 0x1;
constexpr std::uint64_t avx_state = 0x6;
constexpr std::uint64_t mpx_state = 0x18;
constexpr std::uint64_t avx512_state = 0xE6;
constexpr std::uint64_t amx_state = 0x60000;
constexpr std::uint64_t lwp_state = std::uint64_t{1} << 62U;

struct FeatureBit {
  std::string_view name;
  std::uint32_t leaf = 0;
  std::uint32_t subleaf = 0;
  std::uint32_t CpuidRegisters::* in = nullptr;
  unsigned bit = 0;
  std::uint64_t saved_state = 0;
};

// The few that Linux does not list have the vendor's name for their bit.
constexpr auto feature_bits = std::to_array<FeatureBit>({
    {"fpu", 1, 0, &CpuidRegisters::edx, 0},
    {"cmov", 1, 0, &CpuidRegisters::edx, 15},
    {"clflush", 1, 0, &CpuidRegisters::edx, 19},
    {"mmx", 1, 0, &CpuidRegisters::edx, 23},
    {"fxsr", 1, 0, &CpuidRegisters::edx, 24},
    {"sse", 1, 0, &CpuidRegisters::edx, 25},
    {"sse2", 1, 0, &CpuidRegisters::edx, 26},
    {"pni", 1, 0, &CpuidRegisters::ecx, 0},
    {"pclmulqdq", 1, 0, &CpuidRegisters::ecx, 1},
    {"monitor", 1, 0, &CpuidRegisters::ecx, 3},
    {"vmx", 1, 0, &CpuidRegisters::ecx, 5},
    {"smx", 1, 0, &CpuidRegisters::ecx, 6},
    {"ssse3", 1, 0, &CpuidRegisters::ecx, 9},
    {"fma", 1, 0, &CpuidRegisters::ecx, 12, avx_state},
    {"cx16", 1, 0, &CpuidRegisters::ecx, 13},
    {"sse4_1", 1, 0, &CpuidRegisters::ecx, 19},
    {"sse4_2", 1, 0, &CpuidRegisters::ecx, 20},
    {"movbe", 1, 0, &CpuidRegisters::ecx, 22},
    {"popcnt", 1, 0, &CpuidRegisters::ecx, 23},
    {"aes", 1, 0, &CpuidRegisters::ecx, 25},
    {"xsave", 1, 0, &CpuidRegisters::ecx, 26, x87_state},
    {"avx", 1, 0, &CpuidRegisters::ecx, 28, avx_state},
    {"f16c", 1, 0, &CpuidRegisters::ecx, 29, avx_state},
    {"rdrand", 1, 0, &CpuidRegisters::ecx, 30},
    {"fsgsbase", 7, 0, &CpuidRegisters::ebx, 0},
    {"sgx", 7, 0, &CpuidRegisters::ebx, 2},
    {"bmi1", 7, 0, &CpuidRegisters::ebx, 3},
    {"avx2", 7, 0, &CpuidRegisters::ebx, 5, avx_state},
    {"bmi2", 7, 0, &CpuidRegisters::ebx, 8},
    {"erms", 7, 0, &CpuidRegisters::ebx, 9},
    {"invpcid", 7, 0, &CpuidRegisters::ebx, 10},
    {"rtm", 7, 0, &CpuidRegisters::ebx, 11},
    {"mpx", 7, 0, &CpuidRegisters::ebx, 14, mpx_state},
    {"avx512f", 7, 0, &CpuidRegisters::ebx, 16, avx512_state},
    {"avx512dq", 7, 0, &CpuidRegisters::ebx, 17, avx512_state},
    {"rdseed", 7, 0, &CpuidRegisters::ebx, 18},
    {"adx", 7, 0, &CpuidRegisters::ebx, 19},
    {"smap", 7, 0, &CpuidRegisters::ebx, 20},
    {"avx512ifma", 7, 0, &CpuidRegisters::ebx, 21, avx512_state},
    {"clflushopt", 7, 0, &CpuidRegisters::ebx, 23},
    {"clwb", 7, 0, &CpuidRegisters::ebx, 24},
    {"avx512pf", 7, 0, &CpuidRegisters::ebx, 26, avx512_state},
    {"avx512er", 7, 0, &CpuidRegisters::ebx, 27, avx512_state},
    {"avx512cd", 7, 0, &CpuidRegisters::ebx, 28, avx512_state},
    {"sha_ni", 7, 0, &CpuidRegisters::ebx, 29},
    {"avx512bw", 7, 0, &CpuidRegisters::ebx, 30, avx512_state},
    {"avx512vl", 7, 0, &CpuidRegisters::ebx, 31, avx512_state},
    {"prefetchwt1", 7, 0, &CpuidRegisters::ecx, 0},
    {"avx512vbmi", 7, 0, &CpuidRegisters::ecx, 1, avx512_state},
    {"pku", 7, 0, &CpuidRegisters::ecx, 3},
    {"ospke", 7, 0, &CpuidRegisters::ecx, 4},
    {"waitpkg", 7, 0, &CpuidRegisters::ecx, 5},
    {"avx512_vbmi2", 7, 0, &CpuidRegisters::ecx, 6, avx512_state},
    {"shstk", 7, 0, &CpuidRegisters::ecx, 7},
    {"gfni", 7, 0, &CpuidRegisters::ecx, 8},
    {"vaes", 7, 0, &CpuidRegisters::ecx, 9, avx_state},
    {"vpclmulqdq", 7, 0, &CpuidRegisters::ecx, 10, avx_state},
    {"avx512_vnni", 7, 0, &CpuidRegisters::ecx, 11, avx512_state},
    {"avx512_bitalg", 7, 0, &CpuidRegisters::ecx, 12, avx512_state},
    {"avx512_vpopcntdq", 7, 0, &CpuidRegisters::ecx, 14, avx512_state},
    {"rdpid", 7, 0, &CpuidRegisters::ecx, 22},
    {"cldemote", 7, 0, &CpuidRegisters::ecx, 25},
    {"movdiri", 7, 0, &CpuidRegisters::ecx, 27},
    {"movdir64b", 7, 0, &CpuidRegisters::ecx, 28},
    {"enqcmd", 7, 0, &CpuidRegisters::ecx, 29},
    {"avx512_4vnniw", 7, 0, &CpuidRegisters::edx, 2, avx512_state},
    {"avx512_4fmaps", 7, 0, &CpuidRegisters::edx, 3, avx512_state},
    {"fsrm", 7, 0, &CpuidRegisters::edx, 4},
    {"uintr", 7, 0, &CpuidRegisters::edx, 5},
    {"avx512_vp2intersect", 7, 0, &CpuidRegisters::edx, 8, avx512_state},
    {"serialize", 7, 0, &CpuidRegisters::edx, 14},
    {"tsxldtrk", 7, 0, &CpuidRegisters::edx, 16},
    {"pconfig", 7, 0, &CpuidRegisters::edx, 18},
    {"amx_bf16", 7, 0, &CpuidRegisters::edx, 22, amx_state},
    {"avx512_fp16", 7, 0, &CpuidRegisters::edx, 23, avx512_state},
    {"amx_tile", 7, 0, &CpuidRegisters::edx, 24, amx_state},
    {"amx_int8", 7, 0, &CpuidRegisters::edx, 25, amx_state},
    {"avx_vnni", 7, 1, &CpuidRegisters::eax, 4, avx_state},
    {"avx512_bf16", 7, 1, &CpuidRegisters::eax, 5, avx512_state},
    {"hreset", 7, 1, &CpuidRegisters::eax, 22},
    {"xsaveopt", 0xD, 1, &CpuidRegisters::eax, 0, x87_state},
    {"xsavec", 0xD, 1, &CpuidRegisters::eax, 1, x87_state},
    {"xsaves", 0xD, 1, &CpuidRegisters::eax, 3, x87_state},
    {"ptwrite", 0x14, 0, &CpuidRegisters::ebx, 4},
    {"aeskle", 0x19, 0, &CpuidRegisters::ebx, 0},
    {"wide_kl", 0x19, 0, &CpuidRegisters::ebx, 2},
    {"lahf_lm", 0x80000001, 0, &CpuidRegisters::ecx, 0},
    {"svm", 0x80000001, 0, &CpuidRegisters::ecx, 2},
    {"abm", 0x80000001, 0, &CpuidRegisters::ecx, 5},
    {"sse4a", 0x80000001, 0, &CpuidRegisters::ecx, 6},
    {"3dnowprefetch", 0x80000001, 0, &CpuidRegisters::ecx, 8},
    {"xop", 0x80000001, 0, &CpuidRegisters::ecx, 11, avx_state},
    {"lwp", 0x80000001, 0, &CpuidRegisters::ecx, 15, lwp_state},
    {"fma4", 0x80000001, 0, &CpuidRegisters::ecx, 16, avx_state},
    {"tbm", 0x80000001, 0, &CpuidRegisters::ecx, 21},
    {"mwaitx", 0x80000001, 0, &CpuidRegisters::ecx, 29},
    {"rdtscp", 0x80000001, 0, &CpuidRegisters::edx, 27},
    {"3dnow", 0x80000001, 0, &CpuidRegisters::edx, 31},
    {"clzero", 0x80000008, 0, &CpuidRegisters::ebx, 0},
    {"invlpgb", 0x80000008, 0, &CpuidRegisters::ebx, 3},
    {"rdpru", 0x80000008, 0, &CpuidRegisters::ebx, 4},
    {"mcommit", 0x80000008, 0, &CpuidRegisters::ebx, 8},
    {"sev_snp", 0x8000001F, 0, &CpuidRegisters::eax, 4},
    {"rng_en", 0xC0000001, 0, &CpuidRegisters::edx, 3},
    {"ace_en", 0xC0000001, 0, &CpuidRegisters::edx, 7},
    {"phe_en", 0xC0000001, 0, &CpuidRegisters::edx, 11},
    {"pmm_en", 0xC0000001, 0, &CpuidRegisters::edx, 13},
    // No CPUID bit offers these to a program.
    {"knc"},
    {"tdx"},
});

struct IsaSetNeeds {
  std::string_view isa_set;
  std::string_view features;
};

// Every ISA set of Zydis 4.0; those of AVX-512 without their suffix.
constexpr auto isa_set_needs = std::to_array<IsaSetNeeds>({
    {"ADOX_ADCX", "adx"},
    {"AES", "aes"},
    {"AMD", ""},  // SYSCALL and SYSRET.
    {"AMD3DNOW", "3dnow"},
    {"AMD_INVLPGB", "invlpgb"},
    {"AMX_BF16", "amx_bf16"},
    {"AMX_INT8", "amx_int8"},
    {"AMX_TILE", "amx_tile"},
    {"AVX", "avx"},
    {"AVX2", "avx2"},
    {"AVX2GATHER", "avx2"},
    {"AVX512BW", "avx512bw"},
    {"AVX512CD", "avx512cd"},
    {"AVX512DQ", "avx512dq"},
    {"AVX512ER", "avx512er"},
    {"AVX512F", "avx512f"},
    {"AVX512PF", "avx512pf"},
    {"AVX512_4FMAPS", "avx512_4fmaps"},
    {"AVX512_4VNNIW", "avx512_4vnniw"},
    {"AVX512_BF16", "avx512_bf16"},
    {"AVX512_BITALG", "avx512_bitalg"},
    {"AVX512_FP16", "avx512_fp16"},
    {"AVX512_GFNI", "avx512f gfni"},
    {"AVX512_IFMA", "avx512ifma"},
    {"AVX512_VAES", "avx512f vaes"},
    {"AVX512_VBMI", "avx512vbmi"},
    {"AVX512_VBMI2", "avx512_vbmi2"},
    {"AVX512_VNNI", "avx512_vnni"},
    {"AVX512_VP2INTERSECT", "avx512_vp2intersect"},
    {"AVX512_VPCLMULQDQ", "avx512f vpclmulqdq"},
    {"AVX512_VPOPCNTDQ", "avx512_vpopcntdq"},
    {"AVXAES", "avx aes"},
    {"AVX_GFNI", "avx gfni"},
    {"AVX_VNNI", "avx_vnni"},
    {"BMI1", "bmi1"},
    {"BMI2", "bmi2"},
    {"CET", "shstk"},
    {"CLDEMOTE", "cldemote"},
    {"CLFLUSHOPT", "clflushopt"},
    {"CLFSH", "clflush"},
    {"CLWB", "clwb"},
    {"CLZERO", "clzero"},
    {"CMOV", "cmov"},
    {"CMPXCHG16B", "cx16"},
    {"ENQCMD", "enqcmd"},
    {"F16C", "f16c"},
    {"FAT_NOP", ""},
    {"FCMOV", "fpu cmov"},
    {"FMA", "fma"},
    {"FMA4", "fma4"},
    {"FXSAVE", "fxsr"},
    {"FXSAVE64", "fxsr"},
    {"GFNI", "gfni"},
    {"HRESET", "hreset"},
    {"I186", ""},
    {"I286PROTECTED", ""},
    {"I286REAL", ""},
    {"I386", ""},
    {"I486", ""},
    {"I486REAL", ""},
    {"I86", ""},
    {"INVPCID", "invpcid"},
    {"KEYLOCKER", "aeskle"},
    {"KEYLOCKER_WIDE", "aeskle wide_kl"},
    {"KNCE", "knc"},
    {"KNCJKBR", "knc"},
    {"KNCSTREAM", "knc"},
    {"KNCV", "knc"},
    {"KNC_MISC", "knc"},
    {"KNC_PF_HINT", "knc"},
    {"LAHF", "lahf_lm"},
    {"LONGMODE", ""},
    {"LWP", "lwp"},
    {"LZCNT", "abm"},
    {"MCOMMIT", "mcommit"},
    {"MONITOR", "monitor"},
    {"MONITORX", "mwaitx"},
    {"MOVBE", "movbe"},
    {"MOVDIR", "movdiri movdir64b"},
    {"MPX", "mpx"},
    {"PADLOCK_ACE", "ace_en"},
    {"PADLOCK_PHE", "phe_en"},
    {"PADLOCK_PMM", "pmm_en"},
    {"PADLOCK_RNG", "rng_en"},
    {"PAUSE", ""},
    {"PCLMULQDQ", "pclmulqdq"},
    {"PCONFIG", "pconfig"},
    {"PENTIUMMMX", "mmx"},
    {"PENTIUMREAL", ""},
    {"PKU", "pku ospke"},
    {"POPCNT", "popcnt"},
    {"PPRO", ""},
    {"PREFETCHWT1", "prefetchwt1"},
    {"PREFETCH_NOP", ""},  // A NOP on the CPUs that lack PREFETCHW.
    {"PT", "ptwrite"},
    {"RDPID", "rdpid"},
    {"RDPMC", ""},
    {"RDPRU", "rdpru"},
    {"RDRAND", "rdrand"},
    {"RDSEED", "rdseed"},
    {"RDTSCP", "rdtscp"},
    {"RDWRFSGS", "fsgsbase"},
    {"RTM", "rtm"},
    {"SERIALIZE", "serialize"},
    {"SGX", "sgx"},
    {"SGX_ENCLV", "sgx"},
    {"SHA", "sha_ni"},
    {"SMAP", "smap"},
    {"SMX", "smx"},
    {"SNP", "sev_snp"},
    {"SSE", "sse"},
    {"SSE2", "sse2"},
    {"SSE2MMX", "sse2 mmx"},
    {"SSE3", "pni"},
    {"SSE3X87", "pni fpu"},
    {"SSE4", "sse4_1"},
    {"SSE42", "sse4_2"},
    {"SSE4A", "sse4a"},
    {"SSEMXCSR", "sse"},
    {"SSE_PREFETCH", "sse"},
    {"SSSE3", "ssse3"},
    {"SSSE3MMX", "ssse3 mmx"},
    {"SVM", "svm"},
    {"TBM", "tbm"},
    {"TDX", "tdx"},
    {"TSX_LDTRK", "tsxldtrk"},
    {"UINTR", "uintr"},
    {"VAES", "vaes"},
    {"VMFUNC", "vmx"},
    {"VPCLMULQDQ", "vpclmulqdq"},
    {"VTX", "vmx"},
    {"WAITPKG", "waitpkg"},
    {"X87", "fpu"},
    {"XOP", "xop"},
    {"XSAVE", "xsave"},
    {"XSAVEC", "xsavec"},
    {"XSAVEOPT", "xsaveopt"},
    {"XSAVES", "xsaves"},
});

// "_128N" is for instructions that have only that length, such as VPEXTRB, and so need no VL.
constexpr auto avx512_suffix_needs = std::to_array<IsaSetNeeds>({
    {"_128", "avx512f avx512vl"},
    {"_256", "avx512f avx512vl"},
    {"_512", "avx512f"},
    {"_128N", "avx512f"},
    {"_SCALAR", "avx512f"},
    {"_KOP", "avx512f"},
});

std::size_t feature_index(std::string_view name) {
  const auto* found = std::ranges::find(feature_bits, name, &FeatureBit::name);
  if (found == feature_bits.end()) {
    throw Error(ExitStatus::failed, "unknown CPU feature " + in_quotes(name));
  }
  return found - feature_bits.begin();
}

// For each ISA set, its features with the most telling one first.
std::unordered_map<std::string, std::vector<std::size_t>> index_isa_sets() {
  std::unordered_map<std::string, std::vector<std::size_t>> needs;
  const auto add = [&](const IsaSetNeeds& set, const IsaSetNeeds& suffix) {
    auto& indices = needs[std::string(set.isa_set).append(suffix.isa_set)];
    for (const std::string_view features : {set.features, suffix.features}) {
      std::ranges::transform(split_words(features), std::back_inserter(indices), feature_index);
    }
  };
  for (const IsaSetNeeds& set : isa_set_needs) {
    add(set, {});
    if (set.isa_set.starts_with("AVX512")) {
      for (const IsaSetNeeds& suffix : avx512_suffix_needs) {
        add(set, suffix);
      }
    }
  }
  return needs;
}

}  // namespace

FeatureSet::FeatureSet(std::string_view names) {
  for (const std::string_view name : split_words(names)) {
    present_.set(feature_index(name));
  }
}

FeatureSet FeatureSet::everything() {
  FeatureSet all;
  all.present_.set();
  return all;
}

FeatureSet FeatureSet::from_cpuid(Cpuid& cpuid, std::uint64_t xcr0) {
  FeatureSet found;
  static_assert(feature_bits.size() <= decltype(present_)().size());
  for (std::size_t i = 0; i < feature_bits.size(); ++i) {
    const FeatureBit& feature = feature_bits.at(i);
    // Past the last subleaf of leaf 7, some CPUs answer with other than zeros.
    const bool is_listed =
        feature.in != nullptr && (feature.leaf != 7 || feature.subleaf <= cpuid.leaf(7).eax);
    if (is_listed && (xcr0 & feature.saved_state) == feature.saved_state) {
      const std::uint32_t bits = cpuid.leaf(feature.leaf, feature.subleaf).*feature.in;
      found.present_[i] = bit_field(bits, feature.bit, feature.bit) != 0;
    }
  }
  return found;
}

bool FeatureSet::has(std::string_view feature) const {
  return present_[feature_index(feature)];
}

std::vector<std::string_view> FeatureSet::names() const {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < feature_bits.size(); ++i) {
    if (present_[i]) {
      names.push_back(feature_bits.at(i).name);
    }
  }
  return names;
}

std::optional<std::string> FeatureSet::missing_for(std::string_view isa_set) const {
  static const auto needs = index_isa_sets();
  const auto found = needs.find(std::string(isa_set));
  if (found == needs.end()) {
    return to_lower(isa_set);
  }
  for (const std::size_t index : found->second) {
    if (!present_[index]) {
      return std::string(feature_bits.at(index).name);
    }
  }
  return std::nullopt;
}

}  // namespace uopscope

// The table of microarchitectures. A new CPU is a new row here.
#include "instr_db/microarchitecture.h"

namespace uopscope {
namespace {

// Name; dispatch width; loads, stores; vector loads, stores; bytes loaded, stored; taken branches;
// misprediction penalty; whether NOPs reach the width, and whether they fuse.
constexpr CoreDesign merom_core{"merom", 4, 1, 1, 1, 1, 16, 16, 1, 15};
constexpr CoreDesign nehalem_core{"nehalem", 4, 1, 1, 1, 1, 16, 16, 1, 17};
constexpr CoreDesign sandy_bridge_core{"sandy-bridge", 4, 2, 1, 2, 1, 32, 16, 1, 15};
constexpr CoreDesign haswell_core{"haswell", 4, 2, 1, 2, 1, 64, 32, 1, 16};
constexpr CoreDesign skylake_core{"skylake", 4, 2, 1, 2, 1, 128, 64, 1, 16};
constexpr CoreDesign sunny_cove_core{"sunny-cove", 5, 2, 2, 2, 2, 128, 64, 1, 16};
constexpr CoreDesign golden_cove_core{"golden-cove", 6, 3, 2, 3, 2, 128, 64, 2, 17};
constexpr CoreDesign lion_cove_core{"lion-cove", 8, 3, 2, 3, 2, 96, 64, 2, 17};
constexpr CoreDesign bonnell_core{"bonnell", 2, 1, 1, 1, 1, 16, 16, 1, 13};
constexpr CoreDesign silvermont_core{"silvermont", 2, 1, 1, 1, 1, 16, 16, 1, 10};
constexpr CoreDesign goldmont_core{"goldmont", 3, 1, 1, 1, 1, 16, 16, 1, 12};
constexpr CoreDesign goldmont_plus_core{"goldmont-plus", 4, 1, 1, 1, 1, 16, 16, 1, 13};
constexpr CoreDesign tremont_core{"tremont", 4, 2, 2, 2, 2, 32, 32, 1, 13};
constexpr CoreDesign gracemont_core{"gracemont", 5, 2, 2, 2, 2, 32, 32, 1, 13};
constexpr CoreDesign crestmont_core{"crestmont", 6, 2, 2, 2, 2, 32, 32, 1, 13};
constexpr CoreDesign skymont_core{"skymont", 8, 3, 2, 3, 2, 48, 32, 1, 14};
constexpr CoreDesign zen1_core{"zen1", 5, 2, 1, 2, 1, 32, 16, 1, 18};
constexpr CoreDesign zen2_core{"zen2", 5, 2, 1, 2, 1, 64, 32, 1, 16};
constexpr CoreDesign zen3_core{"zen3", 6, 3, 2, 2, 1, 64, 32, 1, 13, true};
constexpr CoreDesign zen4_core{"zen4", 6, 3, 2, 2, 1, 64, 32, 2, 13, true, true};
constexpr CoreDesign zen5_core{"zen5", 8, 4, 2, 2, 2, 128, 64, 2, 15};

// Each generation's extensions, most of them inherited.
struct GenerationFeatures {
  std::string conroe = " fpu cmov clflush mmx fxsr sse sse2 pni ssse3 cx16 lahf_lm monitor vmx";
  std::string nehalem = conroe + " sse4_1 sse4_2 popcnt rdtscp";
  std::string westmere = nehalem + " aes pclmulqdq";
  std::string sandy_bridge = westmere + " avx xsave xsaveopt smx";
  std::string ivy_bridge = sandy_bridge + " f16c rdrand fsgsbase erms";
  std::string haswell = ivy_bridge + " avx2 fma bmi1 bmi2 abm movbe invpcid";
  std::string broadwell = haswell + " adx rdseed smap 3dnowprefetch";
  std::string skylake = broadwell + " clflushopt xsavec xsaves";
  std::string avx512 = " avx512f avx512cd avx512bw avx512dq avx512vl";
  std::string skylake_x = skylake + avx512 + " rtm clwb pku ospke";
  std::string avx512_2019 = avx512 +
                            " avx512ifma avx512vbmi avx512_vbmi2 avx512_vnni avx512_bitalg "
                            "avx512_vpopcntdq gfni vaes vpclmulqdq";
  std::string ice_lake = skylake + avx512_2019 + " sha_ni rdpid fsrm pku ospke sgx";
  std::string alder_lake = skylake +
                           " sha_ni rdpid fsrm pku ospke clwb gfni vaes vpclmulqdq avx_vnni "
                           "movdiri movdir64b serialize waitpkg shstk ptwrite hreset";
  std::string sapphire_rapids =
      ice_lake +
      " rtm clwb avx_vnni avx512_bf16 avx512_fp16 amx_tile amx_int8 amx_bf16 movdiri movdir64b "
      "serialize waitpkg shstk ptwrite cldemote enqcmd pconfig tsxldtrk uintr";
  std::string silvermont = westmere + " movbe rdrand erms 3dnowprefetch";
  std::string goldmont =
      silvermont + " sha_ni rdseed smap fsgsbase clflushopt xsave xsaveopt xsavec xsaves";
  std::string zen1 =
      " fpu cmov clflush mmx fxsr sse sse2 pni ssse3 cx16 lahf_lm monitor svm sse4_1 sse4_2 sse4a "
      "popcnt rdtscp aes pclmulqdq avx xsave xsaveopt xsavec xsaves f16c rdrand fsgsbase avx2 fma "
      "bmi1 bmi2 abm movbe adx rdseed smap 3dnowprefetch clflushopt sha_ni clzero mwaitx";
  std::string zen2 = zen1 + " clwb rdpid rdpru mcommit";
  std::string zen3 =
      zen1 + " clwb rdpid rdpru vaes vpclmulqdq pku ospke invpcid erms fsrm shstk invlpgb sev_snp";
  std::string zen4 = zen3 + avx512_2019 + " avx512_bf16";
  std::string zen5 = zen4 + " avx_vnni avx512_vp2intersect movdiri movdir64b";
};

// Name, display name, aliases, LLVM's name; vendor, CPUID models; kind, core design, vector
// datapath bits, miss penalty; features.
std::vector<Microarchitecture> microarchitecture_rows() {
  using enum Vendor;
  using enum CoreKind;
  const GenerationFeatures f;
  // clang-format off
  return {
    {"conroe", "Conroe", "con merom", "core2",
     intel, {{6, 0x0F}, {6, 0x16}}, uniform, merom_core, 128, 200, f.conroe},
    {"wolfdale", "Wolfdale", "wol", "penryn",
     intel, {{6, 0x17}, {6, 0x1D}}, uniform, merom_core, 128, 200, f.conroe + " sse4_1"},
    {"nehalem", "Nehalem", "nhm", "nehalem",
     intel, {{6, 0x1A}, {6, 0x1E, 0x1F}, {6, 0x2E}}, uniform, nehalem_core, 128, 200, f.nehalem},
    {"westmere", "Westmere", "wsm", "westmere",
     intel, {{6, 0x25}, {6, 0x2C}, {6, 0x2F}}, uniform, nehalem_core, 128, 200, f.westmere},
    {"sandy-bridge", "Sandy Bridge", "snb", "sandybridge",
     intel, {{6, 0x2A}, {6, 0x2D}}, uniform, sandy_bridge_core, 256, 200, f.sandy_bridge},
    {"ivy-bridge", "Ivy Bridge", "ivb", "ivybridge",
     intel, {{6, 0x3A}, {6, 0x3E}}, uniform, sandy_bridge_core, 256, 200, f.ivy_bridge},
    {"haswell", "Haswell", "hsw hsx", "haswell",
     intel, {{6, 0x3C}, {6, 0x3F}, {6, 0x45, 0x46}}, uniform, haswell_core, 256, 200,
     f.haswell + " rtm"},
    {"broadwell", "Broadwell", "bdw bdx", "broadwell",
     intel, {{6, 0x3D}, {6, 0x47}, {6, 0x4F}, {6, 0x56}}, uniform, haswell_core, 256, 200,
     f.broadwell + " rtm"},
    {"skylake", "Skylake", "skl skylake-client", "skylake",
     intel, {{6, 0x4E}, {6, 0x5E}}, uniform, skylake_core, 256, 200, f.skylake + " rtm mpx sgx"},
    {"kaby-lake", "Kaby Lake", "kbl", "skylake",
     intel, {{6, 0x8E, 0x8E, 0, 9}, {6, 0x9E, 0x9E, 0, 9}}, uniform, skylake_core, 256, 200,
     f.skylake + " rtm mpx sgx"},
    {"coffee-lake", "Coffee Lake", "cfl comet-lake cml", "skylake",
     intel, {{6, 0x8E, 0x8E, 10, 15}, {6, 0x9E, 0x9E, 10, 15}, {6, 0xA5, 0xA6}},
     uniform, skylake_core, 256, 200, f.skylake + " rtm mpx sgx"},
    {"skylake-x", "Skylake-X", "skx skylake-sp skylake-server", "skylake-avx512",
     intel, {{6, 0x55, 0x55, 0, 4}}, uniform, skylake_core, 512, 250, f.skylake_x + " mpx"},
    {"cascade-lake", "Cascade Lake", "clx", "cascadelake",
     intel, {{6, 0x55, 0x55, 5, 9}}, uniform, skylake_core, 512, 250,
     f.skylake_x + " mpx avx512_vnni"},
    {"cooper-lake", "Cooper Lake", "cpx", "cooperlake",
     intel, {{6, 0x55, 0x55, 10, 15}}, uniform, skylake_core, 512, 250,
     f.skylake_x + " mpx avx512_vnni avx512_bf16"},
    {"cannon-lake", "Cannon Lake", "cnl", "cannonlake",
     intel, {{6, 0x66}}, uniform, skylake_core, 512, 200,
     f.skylake + f.avx512 + " avx512ifma avx512vbmi sha_ni pku ospke"},
    {"ice-lake", "Ice Lake", "icl sunny-cove", "icelake-client",
     intel, {{6, 0x7D, 0x7E}, {6, 0x9D}}, uniform, sunny_cove_core, 512, 200, f.ice_lake},
    {"ice-lake-x", "Ice Lake-SP", "icx ice-lake-sp", "icelake-server",
     intel, {{6, 0x6A}, {6, 0x6C}}, uniform, sunny_cove_core, 512, 250,
     f.ice_lake + " rtm clwb pconfig"},
    {"tiger-lake", "Tiger Lake", "tgl willow-cove", "tigerlake",
     intel, {{6, 0x8C, 0x8D}}, uniform, sunny_cove_core, 512, 200,
     f.ice_lake + " clwb avx512_vp2intersect movdiri movdir64b shstk"},
    {"rocket-lake", "Rocket Lake", "rkl cypress-cove", "rocketlake",
     intel, {{6, 0xA7}}, uniform, sunny_cove_core, 512, 200, f.ice_lake},
    {"alder-lake-p", "Alder Lake or Raptor Lake P-core",
     "adl-p adl golden-cove raptor-lake raptor-lake-p rpl rpl-p", "alderlake",
     intel, {{6, 0x97}, {6, 0x9A}, {6, 0xB7}, {6, 0xBA}, {6, 0xBF}, {6, 0xD7}},
     performance, golden_cove_core, 256, 300, f.alder_lake},
    {"sapphire-rapids", "Sapphire Rapids", "spr", "sapphirerapids",
     intel, {{6, 0x8F}}, uniform, golden_cove_core, 512, 300, f.sapphire_rapids},
    {"emerald-rapids", "Emerald Rapids", "emr", "emeraldrapids",
     intel, {{6, 0xCF}}, uniform, golden_cove_core, 512, 300, f.sapphire_rapids},
    {"meteor-lake-p", "Meteor Lake P-core", "mtl-p mtl redwood-cove", "meteorlake",
     intel, {{6, 0xAA}, {6, 0xAC}, {6, 0xB5}}, performance, golden_cove_core, 256, 300,
     f.alder_lake},
    {"granite-rapids", "Granite Rapids", "gnr", "graniterapids",
     intel, {{6, 0xAD, 0xAE}}, uniform, golden_cove_core, 512, 300, f.sapphire_rapids},
    {"arrow-lake-p", "Arrow Lake or Lunar Lake P-core",
     "arl-p arl arrow-lake lion-cove lunar-lake lunar-lake-p lnl lnl-p", "lunarlake",
     intel, {{6, 0xBD}, {6, 0xC5, 0xC6}}, performance, lion_cove_core, 256, 300,
     f.alder_lake + " uintr"},
    {"bonnell", "Bonnell", "bnl", "bonnell",
     intel, {{6, 0x1C}, {6, 0x26, 0x27}, {6, 0x35, 0x36}}, uniform, bonnell_core, 128, 200,
     f.conroe + " movbe"},
    {"airmont", "Silvermont or Airmont", "amt slm", "silvermont",
     intel, {{6, 0x37}, {6, 0x4A}, {6, 0x4C, 0x4D}, {6, 0x5A}, {6, 0x5D}, {6, 0x75}},
     uniform, silvermont_core, 128, 200, f.silvermont},
    {"goldmont", "Goldmont", "glm", "goldmont",
     intel, {{6, 0x5C}, {6, 0x5F}}, uniform, goldmont_core, 128, 200, f.goldmont},
    {"goldmont-plus", "Goldmont Plus", "glp", "goldmont-plus",
     intel, {{6, 0x7A}}, uniform, goldmont_plus_core, 128, 200, f.goldmont + " rdpid ptwrite sgx"},
    {"tremont", "Tremont", "trm", "tremont",
     intel, {{6, 0x86}, {6, 0x96}, {6, 0x9C}}, uniform, tremont_core, 128, 200,
     f.goldmont + " rdpid ptwrite clwb gfni movdiri movdir64b waitpkg"},
    {"alder-lake-e", "Alder Lake or Raptor Lake E-core",
     "adl-e alder-lake-n raptor-lake-e rpl-e", "gracemont",
     intel, {{6, 0x97}, {6, 0x9A}, {6, 0xB7}, {6, 0xBA}, {6, 0xBE, 0xBF}},
     efficiency, gracemont_core, 128, 300, f.alder_lake},
    {"meteor-lake-e", "Meteor Lake E-core", "mtl-e crestmont", "gracemont",
     intel, {{6, 0xAA}, {6, 0xAC}, {6, 0xB5}, {6, 0xC5, 0xC5, 0, 15, 2}},
     efficiency, crestmont_core, 128, 300, f.alder_lake},
    {"sierra-forest", "Sierra Forest", "srf grand-ridge", "sierraforest",
     intel, {{6, 0xAF}, {6, 0xB6}}, uniform, crestmont_core, 128, 300,
     f.alder_lake + " cldemote enqcmd pconfig uintr"},
    {"arrow-lake-e", "Arrow Lake or Lunar Lake E-core",
     "arl-e skymont lunar-lake-e lnl-e", "gracemont",
     intel, {{6, 0xBD}, {6, 0xC5, 0xC6}}, efficiency, skymont_core, 128, 300,
     f.alder_lake + " uintr"},
    {"zen1", "Zen", "zen naples", "znver1",
     amd, {{0x17, 0x00, 0x07}, {0x17, 0x10, 0x17}, {0x17, 0x20, 0x2F}, {0x17, 0x50, 0x5F}},
     uniform, zen1_core, 128, 300, f.zen1},
    {"zen-plus", "Zen+", "zenp", "znver1",
     amd, {{0x17, 0x08, 0x0F}, {0x17, 0x18, 0x1F}}, uniform, zen1_core, 128, 300, f.zen1},
    {"zen2", "Zen 2", "rome matisse", "znver2",
     amd, {{0x17, 0x30, 0x4F}, {0x17, 0x60, 0xAF}}, uniform, zen2_core, 256, 300, f.zen2},
    {"zen3", "Zen 3", "milan vermeer", "znver3",
     amd, {{0x19, 0x00, 0x0F}, {0x19, 0x20, 0x5F}}, uniform, zen3_core, 256, 300, f.zen3},
    {"zen4", "Zen 4", "genoa raphael bergamo zen4c", "znver4",
     amd, {{0x19, 0x10, 0x1F}, {0x19, 0x60, 0xAF}}, uniform, zen4_core, 256, 300, f.zen4},
    {"zen5", "Zen 5", "turin granite-ridge", "znver5",
     amd, {{0x1A, 0x00, 0x1F}, {0x1A, 0x40, 0x4F}, {0x1A, 0x70, 0x7F}, {0x1A, 0xD0, 0xD7}},
     uniform, zen5_core, 512, 350, f.zen5},
    {"zen5-mobile", "Zen 5 with 256-bit datapaths", "strix-point krackan-point", "znver5",
     amd, {{0x1A, 0x20, 0x2F}, {0x1A, 0x60, 0x6F}}, uniform, zen5_core, 256, 350, f.zen5},
  };
  // clang-format on
}

}  // namespace

std::span<const Microarchitecture> all_microarchitectures() {
  static const std::vector<Microarchitecture> rows = microarchitecture_rows();
  return rows;
}

}  // namespace uopscope

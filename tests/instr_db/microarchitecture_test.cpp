#include "instr_db/microarchitecture.h"

#include <set>

#include "instr_db/pmu_events.h"
#include "instr_db/port_usage.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

TEST(Microarchitecture, AnswersToItsSpellings) {
  for (const auto& [typed, name] :
       std::map<std::string, std::string>{{"SKX", "skylake-x"},
                                          {"skylake-avx512", "skylake-x"},
                                          {"skylake", "skylake"},
                                          {"Zen 4", "zen4"},
                                          {"znver5", "zen5"},
                                          {"ZEN+", "zen-plus"},
                                          {"ADL-P", "alder-lake-p"},
                                          {"gracemont", "alder-lake-e"},
                                          {"arrowlake", "arrow-lake-p"},
                                          {"icelake", "ice-lake"}}) {
    EXPECT_EQ(microarchitecture_named(typed).name, name);
  }
  EXPECT_EQ(find_microarchitecture(""), nullptr);
  EXPECT_THAT([] { return microarchitecture_named("skylkae-x"); },
              fails_with(ExitStatus::bad_input, "Did you mean 'skylake-x'"));
}

TEST(Microarchitecture, EveryRowIsConsistent) {
  for (const Microarchitecture& uarch : all_microarchitectures()) {
    SCOPED_TRACE(uarch.name);
    EXPECT_EQ(find_microarchitecture(uarch.name), &uarch);
    for (const std::string_view alias : split_words(uarch.aliases)) {
      EXPECT_EQ(find_microarchitecture(alias), &uarch) << alias;
    }
    EXPECT_TRUE(uarch.features().supports("SSE2"));
    EXPECT_TRUE(uarch.vector_datapath_bits < 512 || uarch.features().supports("AVX512F_512"));
    EXPECT_EQ(hybrid_partner(uarch, uarch.kind),
              uarch.kind == CoreKind::uniform ? nullptr : &uarch);
  }
}

TEST(Microarchitecture, KnowsWhatSetsCoresApart) {
  const Microarchitecture& zen4 = microarchitecture_named("zen4");
  EXPECT_EQ(zen4.vector_datapath_bits, 256);
  EXPECT_TRUE(zen4.features().supports("AVX512_VBMI_512"));
  EXPECT_FALSE(microarchitecture_named("skx").features().supports("AVX512_VNNI_512"));
  EXPECT_TRUE(microarchitecture_named("spr").features().supports("RTM"));
  EXPECT_FALSE(microarchitecture_named("adl").features().supports("RTM"));
  EXPECT_EQ(hybrid_partner(microarchitecture_named("adl"), CoreKind::efficiency)->core.name,
            "gracemont");
}

std::uint64_t pmu_config_of(std::string_view uarch, PmuRole role) {
  return pmu_of(microarchitecture_named(uarch).core).find(role)->config();
}

TEST(PmuEvents, EncodeAsTheVendorsSay) {
  EXPECT_EQ(pmu_config_of("skx", PmuRole::port), 0x01A1);
  EXPECT_EQ(pmu_config_of("skx", PmuRole::ms), 0x3079);
  EXPECT_EQ(pmu_config_of("gnr", PmuRole::port), 0x01B2);
  EXPECT_EQ(pmu_config_of("spr", PmuRole::ms), 0x2079);
  EXPECT_EQ(pmu_config_of("zen2", PmuRole::port), 0x0100);
  EXPECT_EQ(pmu_config_of("zen4", PmuRole::ms), 0x1'0000'00C2);
  EXPECT_EQ(pmu_config_of("skymont", PmuRole::ms), 0x01C2);
  EXPECT_TRUE(pmu_of(CoreDesign{}).events.empty());
}

TEST(PmuEvents, CountEachPortOnce) {
  for (const auto& [uarch, ports] : std::map<std::string, int>{{"skx", 8},
                                                               {"clx", 8},
                                                               {"icx", 10},
                                                               {"adl", 12},
                                                               {"zen2", 4},
                                                               {"zen3", 6},
                                                               {"zen5", 6}}) {
    const PmuDescription pmu = pmu_of(microarchitecture_named(uarch).core);
    int masks = 0;
    std::set<std::uint64_t> configs;
    for (const PmuEvent& event : pmu.events) {
      masks += event.role == PmuRole::port ? parse_port_set(event.ports).value().ports : 0;
      configs.insert(event.config());
    }
    EXPECT_EQ(masks, (1 << ports) - 1) << uarch;
    EXPECT_EQ(configs.size(), pmu.events.size()) << uarch;
  }
}

}  // namespace
}  // namespace uopscope

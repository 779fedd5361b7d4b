#include "bench/host.h"

#include <fmt/format.h>

#include "bench/topology.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

TEST(Host, AgreesWithTheCompilersViewOfTheCpu) {
#ifdef __x86_64__
  const FeatureSet& features = host_cpu().features;
  EXPECT_TRUE(features.supports("SSE2"));
  EXPECT_EQ(features.has("avx2"), __builtin_cpu_supports("avx2") != 0);
  EXPECT_EQ(features.has("bmi2"), __builtin_cpu_supports("bmi2") != 0);
  EXPECT_EQ(features.has("avx512bw"), __builtin_cpu_supports("avx512bw") != 0);
#else
  EXPECT_THAT([] { return host_cpu(); }, fails_with(ExitStatus::unsupported, "x86-64"));
#endif
}

TEST(Host, PinsToEachAllowedCpu) {
  for (const int cpu : allowed_cpus()) {
    pin_to_cpu(cpu);
    EXPECT_EQ(current_cpu(), cpu);
    EXPECT_EQ(host_topology().cpu(cpu).number, cpu);
  }
  unpin();
  EXPECT_THAT([] { pin_to_cpu(-1); }, fails_with(ExitStatus::bad_input, "not among those allowed"));
  EXPECT_EQ(cpu_list_text(std::vector{0, 1, 2, 3, 8, 10, 11}), "0-3,8,10-11");
}

std::string hwloc_object(std::string_view type, int index, int cpus, std::string_view inside = "",
                         std::string_view attributes = "") {
  return fmt::format(
      R"(<object type="{0}" os_index="{1}" cpuset="{2:#x}" complete_cpuset="{2:#x}" )"
      R"(nodeset="0x1" complete_nodeset="0x1"{3}>{4}</object>)",
      type, index, cpus, attributes, inside);
}

// Two threads of one core, and a core of another type.
Topology topology_with_core_types(const std::string& first, const std::string& second) {
  const std::string cores =
      hwloc_object("Core", 0, 3, hwloc_object("PU", 0, 1) + hwloc_object("PU", 1, 2)) +
      hwloc_object("Core", 1, 4, hwloc_object("PU", 2, 4));
  const std::string cache = hwloc_object(
      "L3Cache", 0, 7, cores, R"( cache_size="4096" depth="3" cache_linesize="64" cache_type="0")");
  return topology_from_xml(
      R"(<topology version="2.0">)" +
      hwloc_object("Machine", 0, 7, hwloc_object("NUMANode", 0, 7) + cache,
                   R"( allowed_cpuset="0x7" allowed_nodeset="0x1")") +
      fmt::format(
          R"(<cpukind cpuset="0x3"><info name="CoreType" value="{}"/></cpukind>)"
          R"(<cpukind cpuset="0x4"><info name="CoreType" value="{}"/></cpukind></topology>)",
          first, second));
}

TEST(Topology, KnowsTheCoreTypesOfNewerHwlocs) {
  EXPECT_EQ(topology_with_core_types("IntelCore", "IntelLowPower").cpu(2).kind,
            CoreKind::efficiency);
  EXPECT_EQ(topology_with_core_types("AMDPerformance", "AMDEfficiency").cpu(2).kind,
            CoreKind::uniform);
}

TEST(Topology, TellsKindsSiblingsAndCachesOfAHybrid) {
  const Topology topology = topology_with_core_types("IntelCore", "IntelAtom");
  EXPECT_EQ(topology.cpu(1).kind, CoreKind::performance);
  EXPECT_EQ(topology.cpu(2).kind, CoreKind::efficiency);
  EXPECT_EQ(topology.cpu(1).siblings, std::vector{0});
  EXPECT_TRUE(topology.cpu(2).siblings.empty());
  ASSERT_EQ(topology.caches.size(), 1);
  EXPECT_EQ(topology.caches[0].bytes, 4096);
  EXPECT_THAT(topology.caches[0].cpus, testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace uopscope

#include "bench/memory/cache_sharing.h"

#include <gmock/gmock.h>

#include "tests/bench/memory/synthetic_topology.h"

namespace uopscope {
namespace {

using testing::ElementsAre;

auto related_pairs(const char* relation, std::size_t count) {
  return testing::FieldsAre(relation, testing::SizeIs(count));
}

// Second threads are numbered after all the first ones, as Linux usually does.
Topology two_packages_with_threads() {
  return synthetic_topology(
      "package:2 l3:2 l2:2 l1d:1 core:1 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)");
}

// OpenCL reports a single cache size for the A10-7850K: 16,384 bytes.
TEST(CacheSharing, CountsTheCachesOfKaveri) {
  const Topology kaveri =
      synthetic_topology("package:1 l2:2(size=2097152) l1d:2(size=16384) core:1 pu:1");
  EXPECT_THAT(reported_caches(kaveri, 3),
              ElementsAre(ReportedCache{1, 16 << 10, {3}, 4, 64 << 10},
                          ReportedCache{2, 2 << 20, {2, 3}, 2, 4 << 20}));
  EXPECT_THAT(pairs_by_relation(kaveri, first_cpus(4)),
              ElementsAre(related_pairs("share L2", 2), related_pairs("same package", 4)));
}

TEST(CacheSharing, AddsUpAHybridsUnlikeCaches) {
  const Topology hybrid{.cpus = {{0, 0, CoreKind::performance},
                                 {1, 0, CoreKind::efficiency},
                                 {2, 0, CoreKind::efficiency}},
                        .caches = {{2, 1000, 64, {0}}, {2, 4000, 64, {1, 2}}}};
  EXPECT_THAT(reported_caches(hybrid, 0), ElementsAre(ReportedCache{2, 1000, {0}, 2, 5000}));
  EXPECT_THAT(pairs_by_relation(hybrid, first_cpus(3)),
              ElementsAre(related_pairs("share L2, E cores", 1),
                          related_pairs("same package, P and E cores", 2)));
}

TEST(CacheSharing, GroupsPairsByTheNearestThingShared) {
  EXPECT_THAT(
      pairs_by_relation(two_packages_with_threads(), first_cpus(16)),
      ElementsAre(related_pairs("same core", 8), related_pairs("share L3", 16),
                  related_pairs("same package", 32), related_pairs("different packages", 64)));
}

TEST(CacheSharing, OrdersCpus) {
  const Topology topology = two_packages_with_threads();
  EXPECT_THAT(grouped_by_sharing(topology, {0, 1, 2, 4, 8, 9, 10}),
              ElementsAre(0, 8, 1, 9, 2, 10, 4));
  EXPECT_THAT(distinct_cores_first(topology, std::vector{0, 8, 1, 9, 10}),
              ElementsAre(0, 1, 10, 8, 9));
}

}  // namespace
}  // namespace uopscope

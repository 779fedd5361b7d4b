#include "jit/memory/chase_order.h"

#include <gmock/gmock.h>

#include <map>

namespace uopscope {
namespace {

TEST(ChaseOrder, VisitsEveryPlaceOnce) {
  for (const std::uint64_t count : {1, 2, 3, 64, 65, 724, 4096}) {
    const ChaseOrder order(count);
    for (std::uint64_t step = 0; step < count; ++step) {
      ASSERT_LT(order.place_at(step), count);
      ASSERT_EQ(order.step_of(order.place_at(step)), step);
    }
  }
}

TEST(ChaseOrder, HasNoCommonStride) {
  for (const std::uint64_t count : {1024, 5793, 16384}) {
    const ChaseOrder order(count);
    std::map<std::uint64_t, std::uint64_t> strides;
    for (std::uint64_t step = 1; step < count; ++step) {
      ASSERT_LT(++strides[order.place_at(step) - order.place_at(step - 1)], count / 50);
    }
  }
}

}  // namespace
}  // namespace uopscope

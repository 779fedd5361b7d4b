#include <uopscope/core.h>

#include "bench/host.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

class PublicCore : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) GTEST_SKIP() << "not an x86-64 host";
    core.emplace();
  }

  std::optional<Core> core;
};

TEST_F(PublicCore, SaysWhyItCannotMeasure) {
  EXPECT_THAT([&] { return core->measure_form("imul"); },
              fails_with(ExitStatus::bad_input, "name one"));
  EXPECT_THAT([&] { return core->measure_form("hlt"); },
              fails_with(ExitStatus::unsupported, "privileged"));
  EXPECT_THAT([&] { return core->measure_snippet("a: dec rax; jnz a; b: dec rbx; jnz b"); },
              fails_with(ExitStatus::bad_input, "2 loops"));
}

TEST_F(PublicCore, OutlivesCodeThatFaults) {
  const CodeOptions time_only{.find_bottleneck = false};
  const std::array<std::uint8_t, 2> ud2{0x0F, 0x0B};
  EXPECT_THROW(std::ignore = core->measure_code(ud2, time_only), std::runtime_error);
  const std::array<std::uint8_t, 4> imul{0x48, 0x0F, 0xAF, 0xC3};
  EXPECT_GT(core->measure_code(imul, time_only).iteration.cycles, 1.5);
}

TEST(LibraryManual, QuotesTheExamplesThatAreCompiled) {
  const std::filesystem::path root = UOPSCOPE_SOURCE_DIR;
  for (const char* example : {"cycles_benchmark.cpp", "measure_code.cpp"}) {
    EXPECT_THAT(read_file(root / "docs/library.md"),
                testing::HasSubstr(read_file(root / "examples" / example)));
  }
}

}  // namespace
}  // namespace uopscope

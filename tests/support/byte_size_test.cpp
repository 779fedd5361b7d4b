#include "support/byte_size.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace uopscope {
namespace {

TEST(ByteSize, PrintsThreeDigitsInBinaryUnits) {
  EXPECT_EQ(byte_size_text(512), "512 B");
  EXPECT_EQ(byte_size_text(32768), "32 KiB");
  EXPECT_EQ(byte_size_text(46336), "45.2 KiB");
  EXPECT_EQ(byte_size_text(1000 * 1024), "1000 KiB");
  EXPECT_EQ(byte_size_text(1024 * 1024 - 1), "1 MiB");
  EXPECT_EQ(byte_size_text(1310720), "1.25 MiB");
  EXPECT_EQ(byte_size_text(~std::uint64_t{0}), "16 EiB");
}

TEST(ByteSize, ReadsSizesAsPeopleTypeThem) {
  for (const char* text : {"256M", "256m", "256 MiB", "256MB", " 0.25g ", "262144K", "268435456"}) {
    EXPECT_EQ(parse_byte_size(text, "--size"), 268435456U) << text;
  }
}

TEST(ByteSize, RefusesWhatIsNotASize) {
  for (const char* text : {"", "M", "-1K", "0", "12 parsecs", "1,5G", "4iB", "1e30", "nan"}) {
    EXPECT_THAT([&] { (void)parse_byte_size(text, "--size"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("--size takes a size")))
        << text;
  }
}

}  // namespace
}  // namespace uopscope

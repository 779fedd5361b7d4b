#include "bench/memory/memory_limit.h"

#include "tests/helpers.h"

namespace uopscope {
namespace {

class MemoryLimit : public testing::Test {
 protected:
  MemoryLimit() { put("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    1048576 kB\n"); }

  void put(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    (void)root.write(name, text);
  }
  static std::string mebibytes(std::size_t count) {
    return std::to_string(count * mebibyte) + "\n";
  }
  [[nodiscard]] std::uint64_t room_in_mebibytes() const {
    return memory_room(root.path()).bytes / mebibyte;
  }

  ScratchFolder root;
};

TEST_F(MemoryLimit, IsTheFreeMemoryLessAMargin) {
  put("proc/self/cgroup", "0::/\n");
  put("sys/fs/cgroup/memory.max", "max\n");
  EXPECT_EQ(room_in_mebibytes(), 1024U - 32);
  EXPECT_EQ(memory_room(root.path()).limit, "the machine's free memory");
}

TEST_F(MemoryLimit, HeedsAnAncestorsLimitAndDiscountsTheFileCache) {
  put("proc/self/cgroup", "0::/pod/app:1\n");
  put("sys/fs/cgroup/pod/app:1/memory.max", "max\n");
  put("sys/fs/cgroup/pod/memory.max", mebibytes(256));
  put("sys/fs/cgroup/pod/memory.current", mebibytes(200));
  put("sys/fs/cgroup/pod/memory.stat", "anon 1\ninactive_file " + mebibytes(150));
  EXPECT_EQ(room_in_mebibytes(), 256U - 50 - 32);
  EXPECT_EQ(memory_room(root.path()).limit, "the container's memory limit");
  put("sys/fs/cgroup/pod/app:1/memory.high", mebibytes(16));
  EXPECT_EQ(room_in_mebibytes(), 0U);
}

TEST_F(MemoryLimit, FindsAVersion1GroupThatIsMountedAsTheRoot) {
  put("proc/self/cgroup", "5:cpu,cpuacct:/docker/a1\n4:memory:/docker/a1\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", mebibytes(128));
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", mebibytes(6));
  EXPECT_EQ(room_in_mebibytes(), 128U - 6 - 32);
}

}  // namespace
}  // namespace uopscope

#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include "support/file_descriptor.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

namespace fs = std::filesystem;

auto files_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

TEST(Files, ReadsTextWithinItsLimit) {
  const ScratchFolder folder;
  EXPECT_EQ(read_file(folder.write("mark", "\xEF\xBB\xBFname")), "name");
  const auto refuses = [](const std::string& path, const std::string& why) {
    EXPECT_THAT([&] { return read_file(path, 4); }, fails_with(ExitStatus::bad_input, why));
  };
  refuses(folder.write("long", "12345"), "larger than the limit");
  refuses("/dev/zero", "larger than the limit");
  refuses(folder.write("wide", std::string_view("a\0b\0", 4)), "not UTF-8");
  EXPECT_THAT([] { return read_file("/dev/zero", SIZE_MAX); },
              fails_with(ExitStatus::bad_input, "zero bytes"));
  refuses(folder / "absent", "No such file");
  refuses(folder.path(), "Is a directory");
  EXPECT_EQ(read_first_line(folder.write("lines", " 2 \n3\n")), "2");
  EXPECT_EQ(read_first_line(folder / "absent"), std::nullopt);
}

TEST(Files, ReplacingKeepsLinksAndPermissions) {
  const ScratchFolder folder;
  const std::string target = folder.write("target", "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", folder / "link");
  fs::create_symlink("new", folder / "dangling");
  replace_file(folder / "link", "one");
  replace_file(folder / "dangling", "two");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(target), "one");
  EXPECT_EQ(read_file(folder / "new"), "two");
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(files_in(folder), 4);
}

TEST(Files, AFailedWriteLeavesTheOldFile) {
  const ScratchFolder folder;
  const std::string path = folder.write("table", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{.rlim_cur = 4, .rlim_max = usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const bool failed = testing::Value([&] { replace_file(path, "much too long"); },
                                     fails_with(ExitStatus::failed, "cannot write"));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::ignore = std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(failed);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(files_in(folder), 1);
}

TEST(Files, WritesIntoPipesAndOpenDescriptors) {
  const ScratchFolder folder;
  const std::string pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  check_writable(pipe);
  const FileDescriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK));
  replace_file(pipe, "abc");
  std::array<char, 8> bytes{};
  EXPECT_EQ(read(reader.get(), bytes.data(), bytes.size()), 3);
  EXPECT_TRUE(fs::is_fifo(pipe));

  // As `-o /dev/stdout >> log` does.
  const std::string log = folder.write("log", "first ");
  const FileDescriptor appender(open(log.c_str(), O_WRONLY | O_APPEND));
  replace_file(fmt::format("/dev/fd/{}", appender.get()), "second");
  EXPECT_EQ(read_file(log), "first second");
}

TEST(Files, ChecksAPathWithoutChangingIt) {
  const ScratchFolder folder;
  check_writable(folder / "new");
  check_writable(folder.write("old", "kept"));
  EXPECT_EQ(files_in(folder), 1);
  EXPECT_EQ(read_file(folder / "old"), "kept");
  fs::create_symlink("loop", folder / "loop");
  for (const std::string& bad : {folder / "absent/file", folder / "", folder / "old/file",
                                 folder / "loop", folder / std::string(300, 'x'), std::string()}) {
    EXPECT_THAT([&] { check_writable(bad); }, fails_with(ExitStatus::bad_input, "cannot write"))
        << bad;
  }
}

}  // namespace
}  // namespace uopscope

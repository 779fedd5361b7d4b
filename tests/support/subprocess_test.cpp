#include "support/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "support/file_descriptor.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

TEST(Subprocess, CapturesBothStreamsAndTheStatus) {
  const ProgramResult result =
      run_program({.command = {"sh", "-c", "cat; echo \"$0\" >&2; exit 3", "$a *"}, .input = "in"});
  EXPECT_EQ(result.out, "in");
  EXPECT_EQ(result.err, "$a *\n");
  EXPECT_EQ(result.exit_status, 3);
  EXPECT_EQ(run_program({.command = {"sh", "-c", "kill -9 $$"}}).exit_status, 137);
}

TEST(Subprocess, PassesMoreThanAPipeHolds) {
  const std::string input(mebibyte, 'x');
  EXPECT_EQ(run_program({.command = {"cat"}, .input = input}).out.size(), input.size());
  EXPECT_EQ(run_program({.command = {"true"}, .input = input}).exit_status, 0);
}

TEST(Subprocess, StopsAProgramAtItsLimits) {
  const std::chrono::milliseconds brief(30);
  EXPECT_THAT([&] { return run_program({.command = {"sleep", "600"}, .time_limit = brief}); },
              fails_with(ExitStatus::failed, "did not finish"));
  EXPECT_THAT([] { return run_program({.command = {"yes"}, .output_limit = 1000}); },
              fails_with(ExitStatus::failed, "printed more"));
  const ScratchFolder folder;
  const ProgramRun writer{.command = {"sh", "-c", "exec yes >\"$0\"", folder / "out"},
                          .output_limit = 1000};
  EXPECT_NE(run_program(writer).exit_status, 0);
  EXPECT_EQ(std::filesystem::file_size(folder / "out"), 1000);
}

TEST(Subprocess, LeavesNoChildOfTheProgramBehind) {
  const ScratchFolder folder;
  const std::string pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const FileDescriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  EXPECT_EQ(run_program({.command = {"sh", "-c", "exec 9>\"$0\"; sleep 600 & echo on", pipe}}).out,
            "on\n");
  // The pipe hangs up once its last writer, the sleeper, is gone.
  pollfd hang_up{.fd = reader.get()};
  EXPECT_EQ(poll(&hang_up, 1, 60'000), 1);
}

TEST(Subprocess, SaysWhyAProgramCannotStart) {
  const ScratchFolder folder;
  const std::string junk = folder.write("junk", "not a program");
  EXPECT_EQ(find_program(junk), std::nullopt);
  std::filesystem::permissions(junk, std::filesystem::perms::owner_all);
  EXPECT_THAT([&] { return run_program({.command = {junk}}); },
              fails_with(ExitStatus::bad_input, "cannot run"));
  EXPECT_THAT([] { return run_program({.command = {"uopscope-no-such-program"}}); },
              fails_with(ExitStatus::bad_input, "no such executable"));
}

}  // namespace
}  // namespace uopscope

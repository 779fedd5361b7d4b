#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/subprocess.h"

namespace uopscope {

// An empty folder that is removed with all that a test put in it.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "uopscope-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw_system_error("cannot make a scratch folder");
    }
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }

  // Returns the new file's path.
  [[nodiscard]] std::string write(std::string_view name, std::string_view contents) const {
    replace_file(path_ / name, contents);
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

// EXPECT_THAT([] { ... }, fails_with(ExitStatus::bad_input, "line 3"));
inline auto fails_with(ExitStatus status, const std::string& message_part) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(message_part))));
}

// Runs the built program. Only the tests of cli/ can count on its being there.
inline ProgramResult run_uopscope(std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.insert(arguments.begin(), UOPSCOPE_PROGRAM);
  return run_program({.command = std::move(arguments), .input = input});
}

}  // namespace uopscope

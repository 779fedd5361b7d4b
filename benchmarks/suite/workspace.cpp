#include "benchmarks/suite/workspace.h"

#include <fmt/format.h>

#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope::suite {

namespace fs = std::filesystem;

Workspace::Workspace(std::string program, Seed seed) : program_(std::move(program)), seed_(seed) {
  std::string name = fs::absolute(fs::temp_directory_path()) / "uopscope-speed-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_system_error("cannot make a temporary folder");
  folder_ = name;
  setenv("XDG_DATA_HOME", folder_.c_str(), 1);
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Workspace::input(const std::string& name, std::size_t amount,
                             const Generator& generate) const {
  const fs::path path = folder_ / fmt::format("{}-{}", amount, name);
  const auto write = [&] {
    replace_file(path, generate(amount, seed_));
    return EXIT_SUCCESS;
  };
  if (!fs::exists(path) && run_in_child(write).exit_status != EXIT_SUCCESS) {
    throw Error(ExitStatus::failed, "cannot generate " + path.native());
  }
  return path;
}

std::vector<std::string> Workspace::host_forms(std::size_t count) const {
  const std::string text = read_file(input("forms.txt", count, host_form_names));
  const std::vector<std::string_view> lines = split_lines(text);
  return {lines.begin(), lines.end()};
}

fs::path Workspace::stored_tables() const {
  return folder_ / "uopscope/results";
}

void Workspace::forget_stored_tables() const {
  fs::remove_all(stored_tables());
}

Cost Workspace::run_uopscope(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), program_);
  return run(arguments);
}

Cost Workspace::run(const std::vector<std::string>& command) const {
  const fs::path log = folder_ / "messages.txt";
  const ChildResult result = run_command(command, log);
  const auto status = static_cast<ExitStatus>(result.exit_status);
  const std::string messages = join(split_words(read_file(log)), " ");
  if (status != ExitStatus::done && status != ExitStatus::disagreements) {
    throw Error(status, fmt::format("status {}: {}", result.exit_status, messages));
  }
  // Its time must not pass for that of the whole job.
  if (contains(messages, "ports and uops are left out")) {
    throw Error(ExitStatus::unsupported, messages);
  }
  return result.cost;
}

}  // namespace uopscope::suite

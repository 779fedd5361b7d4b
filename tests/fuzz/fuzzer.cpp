// libFuzzer's entry points: fuzzer --parser=NAME [--seed-into=FOLDER] [libFuzzer's arguments].
// It leaves options with two dashes to us.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "support/files.h"
#include "support/scanning.h"
#include "tests/fuzz/parser_checks.h"

namespace uopscope {
namespace {

const ParserCheck* fuzzed_parser = nullptr;

std::string_view fuzzer_option(std::span<char*> arguments, std::string_view prefix) {
  for (std::string_view argument : arguments) {
    if (take_prefix(argument, prefix)) return argument;
  }
  return {};
}

void start_fuzzer(std::span<char*> arguments) {
  const auto checks = parser_checks();
  const auto chosen =
      std::ranges::find(checks, fuzzer_option(arguments, "--parser="), &ParserCheck::name);
  if (chosen == checks.end()) {
    fmt::print(stderr, "Choose a parser:\n");
    for (const ParserCheck& check : checks) fmt::print(stderr, "  --parser={}\n", check.name);
    std::exit(EXIT_FAILURE);
  }
  fuzzed_parser = &*chosen;
  const std::filesystem::path folder = fuzzer_option(arguments, "--seed-into=");
  if (folder.empty()) return;
  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& seed : chosen->seeds()) {
    replace_file(folder / fmt::format("seed-{}", ++number), seed);
  }
}

}  // namespace
}  // namespace uopscope

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  uopscope::start_fuzzer({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::ignore = uopscope::fuzzed_parser->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)

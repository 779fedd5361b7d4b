// These must pass whenever the signal lands. --gtest_repeat goes on to new moments.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <random>

#include "bench/host.h"
#include "instr_db/table_store.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using CommandWords = std::vector<std::string>;

constexpr std::array killing_signals{"KILL", "INT", "TERM"};

// As a full disk does, this makes a write fail part of the way through.
constexpr std::string_view with_one_free_block = R"(trap '' XFSZ; ulimit -f 1; "$@")";

double next_random_fraction() {
  static std::mt19937 random(1);
  return std::uniform_real_distribution(0.01, 1.1)(random);
}

class CrashSafety : public testing::Test {
 protected:
  // In `script`, "$@" runs the program. Workers inherit its standard output, so `cat` outlasts
  // them all, and one that is left behind runs into run_program's time limit.
  [[nodiscard]] ProgramResult run(CommandWords words, std::string_view script = R"("$@")") const {
    words.insert(words.begin(),
                 {"env", "XDG_DATA_HOME=" + folder.path().native(), "bash", "-c",
                  fmt::format("set -o pipefail; ({}) | cat", script), "bash", UOPSCOPE_PROGRAM});
    return run_program({std::move(words)});
  }

  [[nodiscard]] double seconds_to_run(const CommandWords& words) const {
    const auto start = std::chrono::steady_clock::now();
    const ProgramResult result = run(words);
    EXPECT_EQ(result.exit_status, 0) << result.err;
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  // Only the program gets the signal, not its workers.
  void kill_within(double seconds, const char* signal, const CommandWords& words) const {
    const ProgramResult result =
        run(words, fmt::format(R"(timeout --foreground --preserve-status -s {} {:.6f} "$@")",
                               signal, seconds * next_random_fraction()));
    EXPECT_THAT(result.exit_status, testing::AnyOf(0, 128 + SIGKILL, 128 + SIGINT, 128 + SIGTERM))
        << result.err;
  }

  // A measurement of a Zen 4, with made-up forms.
  [[nodiscard]] std::string table_file(const std::string& name, int forms = 500) const {
    Table table{"zen4", {SourceKind::measured, "measured"}};
    for (int form = 0; form < forms; ++form) {
      table.forms.push_back({fmt::format("{}{}", name, form), {.throughput = {1}}});
    }
    return folder.write(name + ".json", to_json(table));
  }

  [[nodiscard]] std::string stored_file(std::string_view uarch = "zen4") const {
    return folder / fmt::format("uopscope/results/{}/measured.json", uarch);
  }

  [[nodiscard]] auto files_ending_in(std::string_view extension) const {
    return std::ranges::count(std::filesystem::recursive_directory_iterator(folder.path()),
                              extension,
                              [](const auto& entry) { return entry.path().extension(); });
  }

  // Commands that each change the stored table, if it holds what `old_file` does.
  [[nodiscard]] std::vector<CommandWords> commands_that_store() const {
    return {{"import", new_file},
            {"merge", new_file, "--save"},
            {"merge", stored_file(), new_file, "-o", stored_file()}};
  }

  void store_old_table() const {
    std::filesystem::create_directories(std::filesystem::path(stored_file()).parent_path());
    replace_file(stored_file(), old_table);
  }

  ScratchFolder folder;
  std::string old_table = read_file(table_file("old"));
  std::string new_file = table_file("new");
};

TEST_F(CrashSafety, AKilledCommandLeavesTheOldTableOrTheNew) {
  for (const CommandWords& words : commands_that_store()) {
    store_old_table();
    const double seconds = seconds_to_run(words);
    const std::string new_table = read_file(stored_file());
    ASSERT_NE(new_table, old_table);
    for (const char* signal : killing_signals) {
      store_old_table();
      kill_within(seconds, signal, words);
      const std::string left = read_file(stored_file());
      EXPECT_TRUE(left == old_table || left == new_table) << words[0] << " after " << signal;
    }
  }
}

TEST_F(CrashSafety, AWriteThatStopsHalfWayChangesNothing) {
  store_old_table();
  for (const CommandWords& words : commands_that_store()) {
    const ProgramResult result = run(words, with_one_free_block);
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_THAT(result.err, testing::HasSubstr("cannot write"));
    EXPECT_EQ(run(words, R"(ulimit -f 1; "$@")").exit_status, 128 + SIGXFSZ);
    EXPECT_TRUE(read_file(stored_file()) == old_table) << words[0];
    EXPECT_EQ(files_ending_in(".tmp"), 0);
  }
}

TEST_F(CrashSafety, ProgramsThatSaveAtOnceLoseNothing) {
  for (const char* name : {"a", "b", "c", "d"}) std::ignore = table_file(name, 100);
  const ProgramResult result = run(
      {"merge", "--save"}, R"(for t in a b c d; do "$@" "$XDG_DATA_HOME/$t.json" & done; wait)");
  EXPECT_EQ(read_table(stored_file()).forms.size(), 400) << result.err;
}

TEST_F(CrashSafety, SaysWhyATableCannotBeStored) {
  EXPECT_THAT(run({"import", new_file}, R"(env -u HOME -u XDG_DATA_HOME "$@")").err,
              testing::HasSubstr("set HOME or XDG_DATA_HOME"));
  EXPECT_THAT(run({"import", new_file}, R"(XDG_DATA_HOME=$XDG_DATA_HOME/new.json "$@")").err,
              testing::HasSubstr("cannot make the folder"));
}

class SweepCrashSafety : public CrashSafety {
 protected:
  void SetUp() override {
    if (!host_is_x86_64) GTEST_SKIP() << "needs an x86-64 host";
  }

  // The sweep's, since a hybrid CPU has two.
  [[nodiscard]] std::string measured_file() const {
    const std::filesystem::directory_iterator first(folder / "uopscope/results");
    return first->path() / "measured.json";
  }

  static std::size_t forms_settled_in(const std::string& file) {
    const Table table = read_table(file);
    EXPECT_THAT(table.pending, testing::IsEmpty());
    return table.forms.size() + table.skipped.size();
  }

  // On one CPU, for one microarchitecture. `add` and `and` make two batches of forms.
  static CommandWords sweep(CommandWords words) {
    words.insert(words.begin(),
                 {"measure", "--no-ports", "--cpu", std::to_string(allowed_cpus().front())});
    return words;
  }
};

TEST_F(SweepCrashSafety, AKilledSweepCanBeResumed) {
  ASSERT_EQ(run(sweep({"clc", "--save"})).exit_status, 0);
  const std::string before = read_file(measured_file());
  const std::string output = folder / "sweep.json";
  const double seconds = seconds_to_run(sweep({"add", "and", "-o", output}));
  const std::size_t forms = forms_settled_in(output);
  for (const char* signal : killing_signals) {
    replace_file(measured_file(), before);
    std::filesystem::remove(output);
    CommandWords words = sweep({"add", "and", "--save"});
    const bool has_output = next_random_fraction() < 0.5;
    if (has_output) words.insert(words.end(), {"-o", output});
    kill_within(seconds, signal, words);
    EXPECT_THAT(forms_settled_in(measured_file()), testing::AnyOf(1, forms + 1)) << signal;

    words.emplace_back("--resume");
    const ProgramResult result = run(words);
    ASSERT_EQ(result.exit_status, 0) << signal << ": " << result.err;
    EXPECT_EQ(forms_settled_in(measured_file()), forms + 1);
    EXPECT_TRUE(!has_output || forms_settled_in(output) == forms);
    EXPECT_EQ(files_ending_in(".partial"), 0);
  }
}

TEST_F(SweepCrashSafety, FiguresReachOnePlaceWhenTheOtherIsFull) {
  const ProgramResult unsaved =
      run(sweep({"xadd", "--save", "--format", "json"}), with_one_free_block);
  EXPECT_EQ(unsaved.exit_status, 1);
  EXPECT_THAT(unsaved.err, testing::HasSubstr("cannot write"));
  EXPECT_THAT(table_from_json(unsaved.out, "the output").forms, testing::Not(testing::IsEmpty()));

  EXPECT_EQ(run(sweep({"clc", "--save", "-o", "/dev/full"})).exit_status, 1);
  EXPECT_EQ(forms_settled_in(measured_file()), 1);
}

}  // namespace
}  // namespace uopscope

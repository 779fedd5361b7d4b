#include "cli/argument_parser.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/output.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Arguments parse_sample_command(const std::vector<std::string>& words) {
  const Command command{.name = "sample",
                        .parameters = {{.name = "TABLE", .takes = Takes::text, .required = true},
                                       {"FORM", Takes::words},
                                       {"--all"},
                                       {"--isa", Takes::list},
                                       {.name = "--cpu", .takes = Takes::integer, .minimum = 0}},
                        .after_dashes = "PROGRAM",
                        .passthrough_prefix = "--benchmark_"};
  return parse_arguments(command, words);
}

TEST(Arguments, MayComeInAnyOrder) {
  const Arguments arguments = parse_sample_command(
      {"--isa", "a, b", "zen3", "add r64, r64", "--cpu=3", "--isa", "c", "--benchmark_filter=x",
       "nop", "--format", "JSON", "--", "ls", "--all"});
  EXPECT_EQ(arguments.text("TABLE"), "zen3");
  EXPECT_THAT(arguments.all("FORM"), ElementsAre("add r64, r64", "nop"));
  EXPECT_THAT(arguments.all("--isa"), ElementsAre("a", "b", "c"));
  EXPECT_EQ(arguments.integer("--cpu"), 3);
  EXPECT_EQ(arguments.text("--format"), "json");
  EXPECT_FALSE(arguments.has("--all"));
  EXPECT_THAT(arguments.passthrough, ElementsAre("--benchmark_filter=x", "ls", "--all"));
  EXPECT_THAT(parse_sample_command({"t", "[a,b]"}).all("FORM"), ElementsAre("[a,b]"));
}

TEST(Arguments, BadUsageSaysWhy) {
  const auto refuses = [](const std::vector<std::string>& words, const std::string& why) {
    EXPECT_THAT([&] { return parse_sample_command(words); },
                fails_with(ExitStatus::bad_input, why));
  };
  refuses({}, "TABLE is required");
  refuses({"t", "--cpu"}, "--cpu");
  refuses({"t", "--cpu", "1.5"}, "must be a whole number");
  refuses({"t", "--cpu", "-1"}, "must be at least 0");
  refuses({"t", "--cpu", "1", "--cpu", "2"}, "more than once");
  refuses({"t", "--format", "xml"}, "one of text, json, csv, markdown");
  refuses({"t", "--fromat=csv"}, "Did you mean '--format'?");
}

TEST(Output, TheExtensionPicksTheFormatUnlessOneIsGiven) {
  const ScratchFolder folder;
  EXPECT_EQ(Output(parse_sample_command({"t"})).format(), Format::text);
  EXPECT_EQ(Output(parse_sample_command({"t", "-o", folder / "a.MD"})).format(), Format::markdown);
  EXPECT_EQ(Output(parse_sample_command({"t", "-o", folder / "a"}), Format::json).format(),
            Format::json);
  const Output output(parse_sample_command({"t", "-o", folder / "a.csv", "--format", "json"}));
  output.write({.json = "{}"});
  EXPECT_EQ(read_file(folder / "a.csv"), "{}\n");
  EXPECT_THAT([&] { return Output(parse_sample_command({"t", "-o", folder / "no/a.csv"})); },
              fails_with(ExitStatus::bad_input, "cannot write"));
}

TEST(Program, EveryCommandsHelpHasAnExampleAndFits) {
  const std::vector<Command> commands = all_commands();
  std::string help = program_help(commands);
  for (const Command& command : commands) {
    EXPECT_FALSE(command.examples.empty()) << command.name;
    help += command_help(command);
  }
  for (const std::string_view line : split_lines(help)) {
    EXPECT_LE(line.size(), 100) << line;
  }
}

TEST(Program, AnswersOnStdoutAndComplainsOnStderr) {
  EXPECT_THAT(run_uopscope({"--version"}).out, testing::StartsWith("uopscope "));
  EXPECT_THAT(run_uopscope({"classify", "--nonsense", "-h"}).out, HasSubstr("Examples:"));
  const ProgramResult misspelt = run_uopscope({"clasify"});
  EXPECT_EQ(misspelt.exit_status, 2);
  EXPECT_EQ(misspelt.out, "");
  EXPECT_THAT(misspelt.err, HasSubstr("Did you mean 'classify'?"));
  EXPECT_EQ(run_uopscope({}).exit_status, 2);
}

}  // namespace
}  // namespace uopscope

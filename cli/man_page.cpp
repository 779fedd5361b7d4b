#include "cli/man_page.h"

#include <fmt/format.h>

#include "cli/help.h"

namespace uopscope {
namespace {

constexpr std::string_view man_introduction = R"(.SH SYNOPSIS
.B uopscope
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
uopscope measures x86 instructions in core cycles, keeps a table for each microarchitecture, and
names bottlenecks. It needs neither root nor hardware counters.
.PP
A
.I FORM
is an instruction with operand kinds, such as \(aqadd r64, m64\(aq; a concrete instruction, a
mnemonic or a glob works too. A
.I TABLE
is a file, or a microarchitecture with an optional source, such as skx or zen4:llvm.
.SH COMMANDS
)";

constexpr std::string_view man_ending = R"(.SH EXIT STATUS
0 done; 1 failed; 2 bad usage or input; 3 this machine cannot do it; 4 a check found
disagreements; 130 interrupted.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns off bold headings.
.TP
.B XDG_DATA_HOME
Saved and imported tables are in uopscope/results under this folder, which is \(ti/.local/share by
default.
)";

// Hyphens and quotes must stay as typed, and no line may start a request.
std::string roff_text(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '\n':
        escaped += "\n\\&";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string man_section_of(const Command& command) {
  std::string text =
      fmt::format(".SS {}\n{}.\n", roff_text(usage_of(command)), roff_text(command.summary));
  if (!command.description.empty()) text += roff_text(command.description) + "\n";
  for (const Parameter& parameter : command.all_parameters()) {
    text += fmt::format(".TP\n.B {}\n{}\n", roff_text(synopsis_of(parameter)),
                        roff_text(help_of(parameter)));
  }
  text += ".PP\n.EX\n";
  for (const std::string_view example : command.examples) text += roff_text(example) + "\n";
  return text + ".EE\n";
}

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string page = ".TH UOPSCOPE 1 \"\" \"uopscope " UOPSCOPE_VERSION
                     "\"\n.nh\n.ad l\n.SH NAME\nuopscope \\- " UOPSCOPE_DESCRIPTION "\n";
  page += man_introduction;
  for (const Command& command : commands) page += man_section_of(command);
  return page.append(man_ending);
}

}  // namespace uopscope

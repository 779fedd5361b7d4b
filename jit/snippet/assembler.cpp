#include "jit/snippet/assembler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <set>

#include "jit/snippet/source_text.h"
#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/input_limit.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace uopscope {
namespace {

using namespace std::chrono_literals;

// Holds each statement's index and address. The label is a number, which unlike a name may recur
// when .rept or a macro repeats the statement.
constexpr std::string_view marks_section = ".uopscope_marks";
constexpr std::string_view mark_format =
    "987654: .pushsection {},\"a\"; .long {}, 987654b; .popsection; ";
constexpr InputLimit object_limit{std::size_t{128} << 20U, "bytes of code and data"};
constexpr std::size_t most_errors_shown = 5;

// The text and the initialisation as one input, a statement a line.
struct AssemblerInput {
  std::vector<SourceStatement> statements;
  std::size_t first_of_init = 0;

  AssemblerInput(const SourceText& text, const SourceText& init) {
    add(text, ".text");
    first_of_init = statements.size();
    add(init, fmt::format(".section {},\"ax\"", init_section));
  }

  // A source's statement N is the input's N + preamble.
  static constexpr std::size_t preamble = 2;

  void add(const SourceText& source, const std::string& section) {
    statements.push_back({.text = source.is_att ? ".att_syntax" : ".intel_syntax noprefix"});
    statements.push_back({.text = section});
    statements.insert(statements.end(), source.statements.begin(), source.statements.end());
    statements.push_back({});
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (std::size_t i = 0; i < statements.size(); ++i) {
      const SourceStatement& statement = statements[i];
      // A label would hide these from the assembler's search for a block's ends.
      const bool is_structure = std::ranges::any_of(
          std::array{".end", ".if", ".else", ".macro", ".rept", ".irp"},
          [&](const char* start) { return to_lower(statement.text).starts_with(start); });
      if (!is_structure) text += fmt::format(mark_format, marks_section, i);
      text += fmt::format("{} {}\n", statement.labels, statement.text);
    }
    return text;
  }

  [[nodiscard]] std::string place_of(std::size_t index) const {
    return index >= first_of_init ? "--init" : fmt::format("line {}", statements[index].line);
  }
};

struct AssemblerOutput {
  std::optional<std::string> object;
  // The first message about each statement.
  std::map<std::size_t, std::string> errors;
  std::map<std::size_t, std::string> warnings;
  std::string messages;
};

void read_messages(AssemblerOutput& output, std::size_t statements) {
  constexpr std::string_view file = "{standard input}:";
  for (const std::string_view message : split_lines(output.messages)) {
    if (!message.starts_with(file)) continue;
    const std::vector<std::string_view> parts = split(message.substr(file.size()), ':');
    const auto line = parse_integer(parts[0]);
    if (!line || *line < 1 || *line > std::int64_t(statements) || parts.size() < 3) continue;
    (trim(parts[1]) == "Warning" ? output.warnings : output.errors)
        .emplace(*line - 1, trim(join(std::span(parts).subspan(2), ":")));
  }
}

std::string assembler_name() {
  for (const char* name : {"x86_64-linux-gnu-as", "as"}) {
    if (find_program(name)) return name;
  }
  throw Error(ExitStatus::unsupported,
              "assembling text needs GNU as: install binutils, or give the bytes with --hex");
}

AssemblerOutput run_assembler(const AssemblerInput& input) {
  // It writes its object out of order, which rules out a pipe.
  const FileDescriptor file(memfd_create("object", MFD_CLOEXEC));
  if (file.get() < 0) throw_system_error("cannot make room for the assembler's output");
  const std::string text = input.text();
  const ProgramResult result =
      run_program({.command = {assembler_name(), "--64", "--keep-locals", "-mx86-used-note=no",
                               "-o", fmt::format("/proc/{}/fd/{}", getpid(), file.get())},
                   .input = text,
                   .time_limit = 5s,
                   .output_limit = object_limit.most});
  if (result.exit_status == 128 + SIGXFSZ) object_limit.refuse();
  AssemblerOutput output{.messages = result.err};
  read_messages(output, input.statements.size());
  if (result.exit_status != 0) return output;
  const off_t size = lseek(file.get(), 0, SEEK_END);
  output.object.emplace(size, '\0');
  if (pread(file.get(), output.object->data(), output.object->size(), 0) != size) {
    throw_system_error("cannot read the assembler's output");
  }
  return output;
}

[[noreturn]] void throw_assembler_errors(const AssemblerInput& input,
                                         const AssemblerOutput& output) {
  std::vector<std::string> lines;
  bool after_semicolon = false;
  for (const auto& [index, message] : output.errors) {
    if (lines.size() == most_errors_shown) {
      lines.push_back(fmt::format("and {} more", output.errors.size() - most_errors_shown));
      break;
    }
    const SourceStatement& statement = input.statements[index];
    after_semicolon = after_semicolon || statement.follows_semicolon;
    lines.push_back(fmt::format("{}: {}: {}", input.place_of(index),
                                in_quotes(statement.labels + statement.text), message));
  }
  if (lines.empty()) lines.push_back("the assembler failed: " + output.messages.substr(0, 400));
  if (after_semicolon)
    lines.emplace_back("A ';' starts another instruction; '#' starts a comment.");
  throw Error(ExitStatus::bad_input, join(lines, "\n"));
}

// As in NASM. If what follows some ';' is an instruction, an error elsewhere is a typing mistake.
bool semicolons_start_comments(const AssemblerInput& input, const AssemblerOutput& output) {
  std::set<int> lines;
  std::set<int> with_semicolon;
  std::set<int> failing;
  for (std::size_t i = 0; i < input.first_of_init; ++i) {
    const SourceStatement& statement = input.statements[i];
    if (statement.line != 0) lines.insert(statement.line);
    if (!statement.follows_semicolon) continue;
    with_semicolon.insert(statement.line);
    if (output.errors.contains(i)) failing.insert(statement.line);
  }
  return lines.size() > 1 && !failing.empty() && failing == with_semicolon;
}

// Intel syntax takes a misspelt register for a variable.
void refuse_bare_symbols(const Program& program) {
  std::set<std::string, std::less<>> undefined;
  for (const LinkedSymbol& symbol : program.object.symbols) {
    if (!symbol.is_defined) undefined.insert(symbol.name);
  }
  for (const Statement& statement : program.statements) {
    if (undefined.empty() || statement.flow != Flow::next || contains(statement.text, "%"))
      continue;
    const std::string_view text = statement.text;
    for (const std::string_view operand :
         split(text.substr(std::min(text.find(' '), text.size())), ',')) {
      if (!undefined.contains(trim(operand))) continue;
      throw Error(ExitStatus::bad_input,
                  fmt::format("in {}, {} is not a register. For a variable, write [rip + {}].",
                              statement.cited(), in_quotes(trim(operand)), trim(operand)));
    }
  }
}

// A statement's index and its address.
using StatementMark = std::array<std::uint32_t, 2>;

// Removes their section from the program.
std::vector<StatementMark> take_marks(Program& program, const AssemblerInput& input) {
  auto& sections = program.object.sections;
  const auto section = std::ranges::find(sections, marks_section, &LinkedSection::name);
  std::vector<StatementMark> marks;
  if (section != sections.end() && section->bytes.size() >= sizeof(StatementMark)) {
    marks.resize(section->bytes.size() / sizeof(StatementMark));
    std::memcpy(marks.data(), section->bytes.data(), std::span(marks).size_bytes());
    sections.erase(section);
  }
  if (marks.empty() || std::ranges::max(marks)[0] != input.statements.size() - 1) {
    throw Error(ExitStatus::bad_input,
                fmt::format("the code ends the assembly early, or writes to the section {}",
                            marks_section));
  }
  return marks;
}

void attach_source(Program& program, const AssemblerInput& input, const SourceText& source) {
  std::map<std::size_t, std::uint32_t> addresses;
  std::map<std::uint32_t, std::size_t> written_at;
  for (const auto& [index, address] : take_marks(program, input)) {
    addresses[index] = address;
    // The last statement at an address is the one that made its bytes.
    if (!input.statements.at(index).text.empty()) written_at[address] = index;
  }
  for (Statement& statement : program.statements) {
    auto found = written_at.upper_bound(statement.address);
    if (found == written_at.begin()) continue;
    const SourceStatement& written = input.statements[(--found)->second];
    const auto next = std::next(found);
    const bool is_whole_statement =
        found->first == statement.address &&
        (next == written_at.end() || next->first >= statement.address + statement.bytes.size());
    statement.line = written.line;
    if (is_whole_statement && !written.is_directive()) statement.text = written.text;
  }
  const auto index_of = [&](std::size_t statement) {
    return std::min(
        program.code.end,
        program.index_at(addresses.lower_bound(statement + AssemblerInput::preamble)->second));
  };
  for (const SourceRegion& region : source.regions) {
    program.marked.push_back({region.name, index_of(region.begin), index_of(region.end)});
  }
}

}  // namespace

Program assemble_program(std::string_view text, std::string_view init) {
  if (text.size() + init.size() > max_source_bytes) {
    throw Error(ExitStatus::bad_input, fmt::format("the code is over {} MiB, which is the limit",
                                                   max_source_bytes >> 20U));
  }
  SourceText source = read_source(text);
  const SourceText init_source = read_source(init);
  AssemblerInput input(source, init_source);
  AssemblerOutput output = run_assembler(input);
  std::vector<std::string> notes;
  if (!output.object && semicolons_start_comments(input, output)) {
    for (SourceStatement& statement : source.statements) {
      if (statement.follows_semicolon) statement = {.line = statement.line};
    }
    input = AssemblerInput(source, init_source);
    output = run_assembler(input);
    notes.emplace_back("The text after each ';' is not an instruction, and was read as a comment.");
  }
  if (!output.object) throw_assembler_errors(input, output);
  for (const auto& [index, message] : output.warnings) {
    if (notes.size() == most_errors_shown) break;
    notes.push_back(fmt::format("The assembler warns of {}: {}.", input.place_of(index), message));
  }
  Program program = decode_program(link_object(*output.object));
  program.notes = std::move(notes);
  attach_source(program, input, source);
  refuse_bare_symbols(program);
  return program;
}

Program assemble_program(std::span<const std::uint8_t> code, std::string_view init) {
  if (init.empty() || code.empty()) return program_from_bytes(code);
  Program program = assemble_program(fmt::format(".byte {}", fmt::join(code, ",")), init);
  for (Statement& statement : program.statements) statement.line = 0;
  return program;
}

}  // namespace uopscope

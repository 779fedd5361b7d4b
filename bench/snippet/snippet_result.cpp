#include "bench/snippet/snippet_result.h"

#include <set>

namespace uopscope {

SnippetResult result_for(const Subject& subject) {
  SnippetResult result{.name = subject.region.name, .is_loop = subject.region.is_loop};
  for (std::size_t row = 0; row < subject.rows.size(); ++row) {
    const Statement& statement = subject.statement(row);
    result.rows.push_back(
        {statement.text.empty() ? disassemble(statement.bytes) : statement.text, statement.line});
  }
  result.notes = subject.program->notes;
  const Program& program = *subject.program;
  if (subject.region.is_loop || !program.marked.empty()) return result;
  for (std::size_t index = 0; index < program.code.end; ++index) {
    // Padding has no text of its own.
    const Statement& statement = program.statements[index];
    if (subject.row_of.contains(index) || index == subject.region.end || statement.text.empty())
      continue;
    result.notes.push_back(statement.cited() +
                           " cannot be reached from the first instruction, so it and any other "
                           "such code is left out.");
    break;
  }
  return result;
}

void add_resources(const Subject& subject, const ResourceLimits& resources, SnippetResult& result) {
  result.pressure = resources.pressure;
  std::set<std::string> names;
  for (const std::size_t row : resources.unknown_rows) {
    const Form* form = subject.instructions[row].form;
    names.insert(form != nullptr ? form->name : result.rows[row].text);
  }
  result.unknown_forms.assign(names.begin(), names.end());
}

}  // namespace uopscope

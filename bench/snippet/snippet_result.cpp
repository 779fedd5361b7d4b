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
  const std::size_t shown = subject.rows.size() + 1;
  if (!subject.region.is_loop && program.marked.empty() && shown < program.code.end) {
    result.notes.emplace_back(
        "Code that cannot be reached from the first instruction is left out.");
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

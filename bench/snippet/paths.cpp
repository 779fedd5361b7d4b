#include "bench/snippet/paths.h"

#include <algorithm>

namespace uopscope {
namespace {

// Half of them is a whole number of turns for chains that rotate through 2, 3 or 4 registers.
constexpr int path_iterations = 48;

int iterations_for(const Subject& subject) {
  constexpr std::size_t most_steps = 12'000;
  return static_cast<int>(
      std::clamp<std::size_t>(most_steps / subject.rows.size(), 4, path_iterations));
}

// The statements of one iteration.
std::vector<std::size_t> likely_route(const Subject& subject) {
  const Region& region = subject.region;
  const std::size_t most_steps = 4 * subject.rows.size();
  std::vector<std::size_t> route;
  std::vector<std::size_t> returns;
  for (std::optional<std::size_t> at = region.header;
       at && subject.row_of.contains(*at) && route.size() < most_steps;) {
    route.push_back(*at);
    const Statement& statement = subject.program->statements[*at];
    const std::size_t next = *at + 1;
    if (statement.flow == Flow::ret) {
      if (returns.empty()) break;
      at = returns.back();
      returns.pop_back();
    } else if (statement.flow == Flow::branch) {
      const bool can_fall = !returns.empty() || region.holds(next) || region.repeats_at(next);
      at = can_fall ? next : statement.target;
    } else {
      if (statement.flow == Flow::call) returns.push_back(next);
      at = statement.flow == Flow::next ? next : statement.target;
    }
    if (returns.empty() && region.repeats_at(at)) break;
  }
  return route;
}

// `next_row` is that of the step after the last.
void mark_taken(const Subject& subject, Path& path, std::size_t next_row) {
  for (std::size_t i = 0; i < path.steps.size(); ++i) {
    PathStep& step = path.steps[i];
    const std::size_t next =
        subject.rows[i + 1 < path.steps.size() ? path.steps[i + 1].row : next_row];
    const std::size_t after = subject.rows[step.row] + 1;
    const Flow flow = subject.statement(step.row).flow;
    const bool falls = next == after || (!subject.region.is_loop && after == subject.region.end);
    step.is_taken = flow == Flow::branch ? !falls : flow != Flow::next;
  }
}

}  // namespace

Path traced_path(const Subject& subject, const Trace& trace) {
  const std::size_t header = subject.row_of.at(subject.region.header);
  // A loop's last iteration leaves part of the way through.
  const std::int64_t whole = trace.passes[0].iterations - (subject.region.is_loop ? 1 : 0);
  Path path{
      .instructions = subject.instructions,
      .iterations = static_cast<int>(std::clamp<std::int64_t>(whole, 1, iterations_for(subject)))};
  int iteration = -1;
  for (const TraceStep& step : trace.steps) {
    if (step.row == header && ++iteration == path.iterations) break;
    path.steps.push_back({step.row, iteration, step.address});
  }
  mark_taken(subject, path, header);
  return path;
}

Path planned_path(const Subject& subject) {
  Path path{.instructions = subject.instructions, .iterations = iterations_for(subject)};
  const Scenario scenario =
      make_scenario(subject.flow, assign_roles(subject.flow, {}),
                    {.iterations = path.iterations, .should_leave = subject.region.is_loop});
  std::map<std::size_t, std::pair<std::int64_t, std::int64_t>> places;
  for (std::size_t i = 0; i < scenario.places.size(); ++i) {
    const Access& access = subject.flow.accesses[i];
    // Where the data decides the address, no two accesses are taken to meet.
    const bool is_planned = std::ranges::all_of(access.address.terms, [&](const auto& term) {
      return subject.flow.symbols[term.first].is_variable();
    });
    if (is_planned) places.emplace(access.statement, scenario.places[i]);
  }
  const std::vector<std::size_t> route = likely_route(subject);
  for (int iteration = 0; iteration < path.iterations; ++iteration) {
    for (const std::size_t index : route) {
      const auto [start, step] = places[index];
      path.steps.push_back({subject.row_of.at(index), iteration,
                            static_cast<std::uint64_t>(wrapping_add(start, step, iteration))});
    }
  }
  mark_taken(subject, path, subject.row_of.at(subject.region.header));
  return path;
}

std::vector<const Form*> forms_in(const Subject& subject) {
  std::vector<const Form*> forms;
  for (const Instruction& instruction : subject.instructions) {
    if (instruction.form != nullptr && std::ranges::count(forms, instruction.form) == 0) {
      forms.push_back(instruction.form);
    }
  }
  return forms;
}

}  // namespace uopscope

#include "jit/snippet/data_flow.h"

#include <algorithm>

#include "jit/snippet/symbolic_step.h"
#include "support/error.h"

namespace uopscope {
namespace {

// Follows every path of one iteration once, through calls too.
class IterationWalker {
 public:
  IterationWalker(const Program& program, SymbolicStepper& stepper, DataFlow& flow)
      : program_(&program), stepper_(&stepper), flow_(&flow) {}

  // Returns the state at the end of the iteration, or without a region at the callee's return.
  SymbolicState walk(std::size_t start, const Region* region, SymbolicState first, int depth = 0) {
    std::map<std::size_t, SymbolicState> waiting{{start, std::move(first)}};
    constexpr std::size_t finished = SIZE_MAX;
    const auto arrive = [&](std::size_t place, SymbolicState state) {
      if (const auto earlier = waiting.find(place); earlier != waiting.end()) {
        earlier->second = stepper_->joined(earlier->second, state);
      } else {
        waiting.emplace(place, std::move(state));
      }
    };
    for (const std::size_t index : flow_order(*program_, start, region)) {
      const Statement& statement = program_->statements[index];
      SymbolicState state = std::move(waiting[index]);
      if (statement.flow == Flow::ret && region != nullptr) {
        arrive(finished, std::move(state));
        continue;
      }
      const Linear tested = execute(index, state, depth);
      std::vector<std::size_t> places;
      if (statement.flow == Flow::ret) places.push_back(finished);
      for (const auto next : successors_of(*program_, index)) {
        if (region != nullptr && region->repeats_at(next)) {
          places.push_back(finished);
        } else if (region != nullptr ? region->holds(next) : next.has_value()) {
          places.push_back(*next);
        }
      }
      if (statement.flow == Flow::branch) {
        (places.size() == 2 ? flow_->branches : flow_->exits).push_back({index, tested});
      }
      if (places.size() == 2) arrive(places.front(), state);
      if (!places.empty()) arrive(places.back(), std::move(state));
    }
    return std::move(waiting[finished]);
  }

 private:
  Linear execute(std::size_t index, SymbolicState& state, int depth) {
    constexpr int deepest_call = 8;
    constexpr int most_steps = 50'000;
    const Statement& statement = program_->statements[index];
    if (depth > deepest_call || ++steps_ > most_steps) {
      throw Error(ExitStatus::bad_input, "the calls that lead to " + statement.cited() +
                                             " recurse or nest too deep to follow");
    }
    Linear tested = stepper_->execute(index, state);
    if (statement.flow == Flow::call && statement.target &&
        *statement.target < program_->statements.size()) {
      state = walk(*statement.target, nullptr, std::move(state), depth + 1);
    }
    return tested;
  }

  const Program* program_;
  SymbolicStepper* stepper_;
  DataFlow* flow_;
  int steps_ = 0;
};

// The few statements that run just before a loop; none if it has no single way in.
Region lead_in_of(const Program& program, const Region& loop) {
  constexpr std::size_t longest = 24;
  Region lead_in{.end = loop.header};
  const std::size_t first = loop.body.front();
  const bool enters =
      first > 0 && std::ranges::count(successors_of(program, first - 1), loop.header) > 0;
  // Padding may lie between a jump to the header and the loop's first statement.
  std::size_t last = first;
  if (!enters) {
    while (last > 0 && first - last < longest && program.statements[last - 1].flow == Flow::next)
      --last;
    if (last == 0 || program.statements[last - 1].target != loop.header) return lead_in;
  }
  for (std::size_t index = last; index-- > 0 && lead_in.body.size() < longest;) {
    const Statement& statement = program.statements[index];
    const bool goes_on = statement.flow == Flow::next || index + 1 == last ||
                         (statement.flow == Flow::branch && statement.target > index);
    if (!goes_on || statement.flow == Flow::call || !statement.refusal.empty()) break;
    lead_in.body.insert(lead_in.body.begin(), lead_in.header = index);
  }
  return lead_in;
}

}  // namespace

std::set<SymbolId> DataFlow::sources_of(const std::vector<Linear>& values,
                                        const std::function<bool(SymbolId)>& stops) const {
  std::set<SymbolId> sources;
  std::vector<SymbolId> open;
  const auto add = [&](SymbolId symbol) {
    if (sources.insert(symbol).second) open.push_back(symbol);
  };
  for (const Linear& value : values) {
    for (const auto& term : value.terms) add(term.first);
  }
  while (!open.empty()) {
    const SymbolId symbol = open.back();
    open.pop_back();
    if (stops && stops(symbol)) continue;
    std::ranges::for_each(symbols[symbol].inputs, add);
    if (const auto end = ends.find(symbol); end != ends.end()) {
      for (const auto& term : end->second.terms) add(term.first);
    }
  }
  return sources;
}

DataFlow data_flow_of(const Program& program, const Region& region) {
  DataFlow flow;
  SymbolicStepper stepper(program, flow);
  if (region.body.empty()) return flow;
  // Which addresses are fixed depends on which variables change, and the other way round.
  constexpr int most_passes = 6;
  std::set<SymbolId> varying;
  for (int pass = 0; pass < most_passes; ++pass) {
    stepper.start_pass(varying);
    flow.ends = IterationWalker(program, stepper, flow).walk(region.header, &region, {});
    std::erase_if(flow.ends, [](const auto& end) { return end.second == Linear::of(end.first); });
    const std::size_t known = varying.size();
    for (const auto& end : flow.ends) varying.insert(end.first);
    if (varying.size() == known) break;
  }
  stepper.finish_pass();
  if (!region.is_loop) return flow;
  for (const auto& [symbol, value] : data_flow_of(program, lead_in_of(program, region)).ends) {
    const bool is_plain =
        value.terms.empty() || (value.terms.size() == 1 && value.terms.begin()->first < gpr_count &&
                                value.terms.begin()->second == 1);
    if (symbol < gpr_count && is_plain) flow.entry_offsets[symbol] = value.constant;
  }
  return flow;
}

}  // namespace uopscope

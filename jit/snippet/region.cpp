#include "jit/snippet/region.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>

#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

using Nodes = std::vector<std::size_t>;
using Neighbours = std::function<Nodes(std::size_t)>;

constexpr std::size_t max_region_instructions = 10'000;
constexpr int max_loop_depth = 32;

// Appends, in post-order, what can be reached from `start` and is not yet in `seen`.
void search_from(std::size_t start, const Neighbours& neighbours,
                 std::unordered_set<std::size_t>& seen, Nodes& finished) {
  if (!seen.insert(start).second) return;
  std::vector<std::pair<std::size_t, Nodes>> path{{start, neighbours(start)}};
  while (!path.empty()) {
    Nodes& left = path.back().second;
    if (left.empty()) {
      finished.push_back(path.back().first);
      path.pop_back();
      continue;
    }
    const std::size_t next = left.back();
    left.pop_back();
    if (seen.insert(next).second) path.emplace_back(next, neighbours(next));
  }
}

// A loop is a strongly connected set of statements. Without the edges into its entry, any cycles
// that remain are the loops within it.
class LoopFinder {
 public:
  LoopFinder(const Program& program, const StatementRange& range) {
    Nodes all;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      all.push_back(i);
      for (const auto next : successors_of(program, i)) {
        if (!next || !range.holds(*next)) continue;
        after_[i].push_back(*next);
        before_[*next].push_back(i);
      }
    }
    for (const Nodes& cycle : cycles_in(all, std::nullopt)) descend(cycle, 0);
    std::ranges::sort(loops_, {}, &Region::header);
  }

  std::vector<Region> loops() && { return std::move(loops_); }

 private:
  // Kosaraju's algorithm.
  std::vector<Nodes> cycles_in(const Nodes& nodes, std::optional<std::size_t> without) {
    const auto among = [&](std::map<std::size_t, Nodes>& edges) -> Neighbours {
      return [&](std::size_t node) {
        Nodes kept = edges[node];
        std::erase_if(kept, [&](std::size_t other) {
          return other == without || node == without || !std::ranges::binary_search(nodes, other);
        });
        return kept;
      };
    };
    const Neighbours forwards = among(after_);
    const Neighbours backwards = among(before_);
    std::unordered_set<std::size_t> seen;
    Nodes finished;
    for (const std::size_t node : nodes) search_from(node, forwards, seen, finished);
    seen.clear();
    std::vector<Nodes> cycles;
    for (const std::size_t node : std::views::reverse(finished)) {
      Nodes component;
      search_from(node, backwards, seen, component);
      if (component.empty() ||
          (component.size() == 1 && std::ranges::count(forwards(node), node) == 0)) {
        continue;
      }
      std::ranges::sort(component);
      cycles.push_back(std::move(component));
    }
    return cycles;
  }

  void descend(const Nodes& cycle, int depth) {
    if (depth == max_loop_depth) {
      throw Error(ExitStatus::bad_input, fmt::format("loops nest over {} deep", max_loop_depth));
    }
    Nodes entries;
    std::ranges::copy_if(cycle, std::back_inserter(entries), [&](std::size_t node) {
      return std::ranges::any_of(before_[node], [&](std::size_t from) {
        return !std::ranges::binary_search(cycle, from);
      });
    });
    if (entries.empty()) entries.push_back(cycle.front());
    constexpr std::size_t most_entries_tried = 8;
    for (const std::size_t entry : entries | std::views::take(most_entries_tried)) {
      if (!cycles_in(cycle, entry).empty()) continue;
      loops_.push_back({.is_loop = true, .header = entry, .body = cycle});
      return;
    }
    for (const Nodes& inner : cycles_in(cycle, entries.front())) descend(inner, depth + 1);
  }

  std::map<std::size_t, Nodes> after_;
  std::map<std::size_t, Nodes> before_;
  std::vector<Region> loops_;
};

Nodes callees_of(const Program& program, const Nodes& body) {
  const Neighbours onwards = [&](std::size_t node) {
    Nodes next;
    for (const auto index : successors_of(program, node)) {
      if (index && *index < program.statements.size()) next.push_back(*index);
    }
    const Statement& statement = program.statements[node];
    if (statement.flow == Flow::call && statement.target < program.statements.size() &&
        statement.target) {
      next.push_back(*statement.target);
    }
    return next;
  };
  std::unordered_set<std::size_t> seen;
  Nodes callees;
  for (const std::size_t index : body) {
    const Statement& statement = program.statements[index];
    if (statement.flow == Flow::call && statement.target &&
        *statement.target < program.statements.size()) {
      search_from(*statement.target, onwards, seen, callees);
    }
  }
  std::ranges::sort(callees);
  return callees;
}

Region straight_region(const Program& program, const StatementRange& range) {
  Region region{.name = range.name, .header = range.begin, .end = range.end};
  for (std::size_t i = range.begin; i < range.end; ++i) region.body.push_back(i);
  if (region.body.empty()) return region;
  Nodes reached = flow_order(program, range.begin, &region);
  std::ranges::sort(reached);
  region.body = std::move(reached);
  // A function's last return only says where the iteration ends.
  if (region.body.size() > 1 && program.statements[region.body.back()].flow == Flow::ret) {
    region.end = region.body.back();
    region.body.pop_back();
  }
  region.callees = callees_of(program, region.body);
  return region;
}

bool is_local_label(std::string_view label) {
  return label.starts_with('.') || label.starts_with("LBB");
}

// "sum .L3": the function, if there is one, and the loop's first label.
std::string name_of_loop(const Program& program, const Region& loop) {
  std::string label = fmt::format("line {}", program.statements[loop.body.front()].line);
  if (program.statements[loop.body.front()].line == 0) label = "loop";
  for (const std::size_t index : loop.body) {
    const std::vector<std::string>& labels = program.statements[index].labels;
    if (labels.empty()) continue;
    // Debugging information adds labels that nothing jumps to.
    const auto used = std::ranges::find_if(labels, [&](const std::string& each) {
      return std::ranges::any_of(loop.body, [&](std::size_t jump) {
        return program.statements[jump].target == index &&
               program.statements[jump].text.ends_with(each);
      });
    });
    label = used != labels.end() ? *used : labels.back();
    break;
  }
  for (std::size_t i = loop.body.front() + 1; i-- > 0 && is_local_label(label);) {
    const auto& labels = program.statements[i].labels;
    const auto function = std::ranges::find_if_not(labels, is_local_label);
    if (function != labels.end()) return *function + ' ' + label;
  }
  return label;
}

bool is_named(const Program& program, const Region& region, std::string_view label) {
  if (region.name == label || region.name.starts_with(std::string(label) + ' ')) return true;
  return region.is_loop && std::ranges::any_of(region.body, [&](std::size_t index) {
           return std::ranges::any_of(program.statements[index].labels,
                                      [&](const std::string& own) {
                                        return own == label || own == '.' + std::string(label);
                                      });
         });
}

void keep_named(const Program& program, std::vector<Region>& regions, std::string_view label) {
  if (label.ends_with(':')) label.remove_suffix(1);
  std::vector<std::string> names;
  for (const Region& region : regions | std::views::take(20)) {
    if (!region.name.empty()) names.push_back(in_quotes(region.name));
  }
  std::erase_if(regions, [&](const Region& region) { return !is_named(program, region, label); });
  if (!regions.empty()) return;
  throw Error(ExitStatus::bad_input,
              fmt::format("no inner loop has the label {}. {}", in_quotes(label),
                          names.empty() ? "The code has no loop."
                                        : "The code has " + join(names, ", ") + '.'));
}

}  // namespace

bool Region::holds(std::optional<std::size_t> index) const {
  return index && std::ranges::binary_search(body, *index);
}

std::vector<std::optional<std::size_t>> successors_of(const Program& program, std::size_t index) {
  const Statement& statement = program.statements[index];
  switch (statement.flow) {
    case Flow::branch:
      return {index + 1, statement.target};
    case Flow::jump:
      return {statement.target};
    case Flow::ret:
      return {};
    case Flow::next:
    case Flow::call:
      break;
  }
  return {index + 1};
}

std::vector<std::size_t> flow_order(const Program& program, std::size_t start,
                                    const Region* within) {
  const Neighbours onwards = [&](std::size_t node) {
    Nodes next;
    for (const auto index : successors_of(program, node)) {
      const bool stays =
          within != nullptr ? within->holds(index) : index && *index < program.statements.size();
      if (stays) next.push_back(*index);
    }
    return next;
  };
  std::unordered_set<std::size_t> seen;
  Nodes order;
  search_from(start, onwards, seen, order);
  std::ranges::reverse(order);
  return order;
}

std::vector<Region> find_regions(const Program& program, std::string_view label) {
  std::vector<Region> regions;
  for (const StatementRange& range :
       program.marked.empty() ? std::vector{program.code} : program.marked) {
    if (range.begin >= range.end) {
      throw Error(ExitStatus::bad_input, "there is no instruction between the LLVM-MCA markers");
    }
    std::vector<Region> loops = LoopFinder(program, range).loops();
    if (loops.empty()) regions.push_back(straight_region(program, range));
    for (Region& loop : loops) {
      loop.name = name_of_loop(program, loop);
      if (!range.name.empty()) loop.name = range.name + ' ' + loop.name;
      loop.callees = callees_of(program, loop.body);
      regions.push_back(std::move(loop));
    }
  }
  if (!label.empty()) keep_named(program, regions, label);
  return regions;
}

Region init_region(const Program& program) {
  return straight_region(program, program.init);
}

void check_runnable(const Program& program, const Region& region) {
  if (region.body.size() + region.callees.size() > max_region_instructions) {
    throw Error(ExitStatus::bad_input,
                fmt::format("an iteration has over {} instructions, which is the limit",
                            max_region_instructions));
  }
  if (region.body.size() == 1 && program.statements[region.header].flow == Flow::ret) {
    throw Error(ExitStatus::bad_input, "the code returns at once, so there is nothing to measure");
  }
  for (const Nodes* nodes : {&region.body, &region.callees}) {
    for (const std::size_t index : *nodes) {
      const Statement& statement = program.statements[index];
      if (!statement.refusal.empty()) {
        throw Error(ExitStatus::bad_input,
                    fmt::format("{} {}, so nothing was run", statement.cited(), statement.refusal));
      }
      const bool is_call = statement.flow == Flow::call ||
                           (nodes == &region.callees && statement.flow == Flow::jump);
      if (is_call && !statement.undefined_target.empty()) {
        throw Error(ExitStatus::bad_input,
                    fmt::format("{} calls {}, which is not defined here. Add its code, or take the "
                                "call out.",
                                statement.cited(), in_quotes(statement.undefined_target)));
      }
    }
  }
}

}  // namespace uopscope

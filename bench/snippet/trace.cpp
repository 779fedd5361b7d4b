#include "bench/snippet/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "jit/snippet/snippet_layout.h"

namespace uopscope {
namespace {

// The second shows whether the first left memory as it needs it.
constexpr std::int64_t traced_passes = 2;
constexpr std::uint64_t x87_stack_fault = 1U << 6U;

bool fits_in_l1(std::span<const TraceStep> steps) {
  constexpr std::size_t sets = 64;
  constexpr std::size_t ways = 8;
  std::array<std::vector<std::uint64_t>, sets> held;
  for (const TraceStep& step : steps) {
    if (step.address == 0) continue;
    const std::uint64_t line = step.address / layout::line_bytes;
    std::vector<std::uint64_t>& set = held.at(line % sets);
    if (std::ranges::count(set, line) > 0) continue;
    if (set.size() == ways) return false;
    set.push_back(line);
  }
  return true;
}

std::vector<std::size_t> mixed_branches(const Subject& subject, std::span<const TraceStep> steps) {
  std::vector<std::array<std::int64_t, 2>> directions(subject.rows.size());
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    const std::size_t row = steps[i].row;
    if (subject.statement(row).flow != Flow::branch) continue;
    const bool falls_through =
        subject.rows[steps[i + 1].row] == subject.rows[row] + 1 ||
        (!subject.region.is_loop && subject.rows[row] + 1 == subject.region.end);
    ++directions[row].at(falls_through ? 0 : 1);
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < directions.size(); ++row) {
    if (std::ranges::min(directions[row]) > 1) rows.push_back(row);
  }
  return rows;
}

void read_log(const Subject& subject, std::span<const std::uint64_t> log, Trace& trace) {
  std::ranges::copy(log.first(gpr_count), trace.registers.begin());
  const std::size_t header = subject.row_of.at(subject.region.header);
  Trace::Pass pass;
  for (const std::uint64_t word : log.subspan(gpr_count)) {
    const std::size_t row = word >> 48U;
    if (row == end_of_pass) {
      trace.passes.push_back(std::exchange(pass, {}));
      if (subject.flow.uses_x87 && (word & x87_stack_fault) != 0) {
        trace.failure =
            Error(ExitStatus::failed,
                  fmt::format(
                      "the x87 stack overflows or runs out. It starts with {} values, which --init "
                      "can change, and an iteration must leave it as deep as it found it.",
                      x87_values_at_start));
      }
      continue;
    }
    pass = {pass.iterations + (row == header ? 1 : 0), row};
    if (trace.passes.empty()) trace.steps.push_back({row, word & ((1ULL << 48U) - 1)});
  }
  if (std::ssize(trace.passes) < traced_passes) {
    trace.ran_away = pass.iterations;
    return;
  }
  trace.mixed_branches = mixed_branches(subject, trace.steps);
  trace.fits_in_l1 = fits_in_l1(trace.steps);
}

}  // namespace

Error error_of(const Fault& fault, const SnippetKernel& kernel, const Subject& subject) {
  // A breakpoint is reported after its instruction.
  const bool is_after = fault.offset && fault.cause.starts_with("SIGTRAP");
  const CodeMark mark = kernel.mark_at(is_after ? *fault.offset - 1 : fault.offset);
  if (!mark.statement) return {ExitStatus::failed, "the code stopped: " + fault.cause};
  const Statement& statement = subject.program->statements[*mark.statement];
  if (!mark.is_exit_trap) {
    return {ExitStatus::failed,
            fmt::format("the code stopped at {}: {}", statement.cited(), fault.cause)};
  }
  const bool may_lack_label = !subject.region.is_loop && !statement.undefined_target.empty();
  return {
      ExitStatus::failed,
      fmt::format("the {} leaves early at {}, so there is no figure. {}",
                  subject.region.is_loop ? "loop" : "code", statement.cited(),
                  may_lack_label ? fmt::format("If that is a loop's back edge, put `{}:` before "
                                               "the first instruction.",
                                               statement.undefined_target)
                                 : "--set, --init or --fill can keep it going.")};
}

Trace trace_passes(Machine& machine, const Subject& subject, const PassShape& pass,
                   std::int64_t expected_iterations) {
  constexpr std::int64_t leeway = 128;
  // A callee may have loops of its own.
  const std::int64_t steps =
      subject.region.callees.empty()
          ? std::min((2 * expected_iterations + leeway) * std::ssize(subject.rows),
                     most_traced_steps)
          : most_traced_steps;
  const SnippetKernel traced =
      emit_traced_snippet(subject, pass, static_cast<std::size_t>(traced_passes * steps + leeway),
                          machine.cpu().features);
  const Duration start = machine.now();
  const JobResult result = std::move(machine.run(
      std::array{Job{.kernel = &traced.kernel, .trips = traced_passes, .traces = true}})[0]);
  Trace trace{.time = machine.now() - start};
  if (result.fault) {
    trace.failure = error_of(*result.fault, traced, subject);
    trace.timed_out = result.fault->cause.starts_with("did not finish");
  } else if (result.log.size() < gpr_count ||
             std::ranges::any_of(std::span(result.log).subspan(gpr_count), [&](std::uint64_t word) {
               return word >> 48U != end_of_pass && word >> 48U >= subject.rows.size();
             })) {
    trace.failure = Error(ExitStatus::failed, "the code wrote over the record of its own run");
  } else {
    read_log(subject, result.log, trace);
  }
  return trace;
}

}  // namespace uopscope

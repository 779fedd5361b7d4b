#include "bench/snippet/staging.h"

#include <fmt/format.h>

#include <algorithm>

#include "jit/snippet/snippet_layout.h"

namespace uopscope {
namespace {

using namespace std::chrono_literals;

constexpr double l1_bytes = 32 * 1024;
// Leaves room for tables, the stack and uneven sets.
constexpr double l1_budget = 20 * 1024;
// Shorter passes would not get beyond filling the pipeline.
constexpr std::int64_t fewest_iterations = 16;
constexpr std::int64_t most_loop_iterations = 2048;
constexpr std::int64_t loop_pass_steps = 16'384;
constexpr std::int64_t straight_pass_steps = 4096;
constexpr std::int64_t window_steps = 100'000;
constexpr Duration slow_step = 1us;
constexpr Duration search_time_limit = 2s;

Contents number_everywhere(double number) {
  return {Contents::Kind::number, number};
}

class Stager {
 public:
  Stager(Machine& machine, const Subject& subject, const SnippetOptions& options)
      : machine_(&machine),
        subject_(&subject),
        options_(&options),
        deadline_(machine.now() + search_time_limit),
        base_{.should_leave = subject.region.is_loop,
              .given = options.registers,
              .misalign = options.misalign} {
    assign();
    if (!subject.init.body.empty()) learn_from_init();
  }

  Staging stage() {
    for (const std::int64_t iterations : lengths_to_try()) {
      base_.iterations = iterations;
      if (search(false) || (is_loop() && !roles_.loads_at_exits.empty() && search(true))) break;
    }
    if (!found_ && is_loop() && roles_.counted_exits.empty()) search_by_values();
    if (!found_) throw Error(failure_->status(), failure_->what());
    return std::move(*found_);
  }

 private:
  [[nodiscard]] bool is_loop() const { return subject_->region.is_loop; }
  [[nodiscard]] Scenario scenario_for(const Choices& choices) const {
    return make_scenario(subject_->flow, roles_, choices);
  }

  void assign() {
    std::set<SymbolId> given;
    for (const auto& value : base_.given) given.insert(value.first);
    roles_ = assign_roles(subject_->flow, given);
  }

  // What --init reads must keep the value that it had, and what it makes must be seen once.
  void learn_from_init() {
    const DataFlow& init = subject_->init_flow;
    const Roles init_roles = assign_roles(init, {});
    Choices first = base_;
    first.iterations = fewest_iterations;
    Scenario scenario = scenario_for(first);
    for (SymbolId id = 0; id < gpr_count; ++id) {
      if (!init.read_registers.contains(id)) continue;
      const bool is_free = roles_.of(id) == Role::data || roles_.of(id) == Role::key;
      if (is_free && init_roles.of(id) == Role::pointer) scenario.values[id].value = home_of(id);
      if (is_free && init_roles.of(id) == Role::index) scenario.values[id].value = 0;
      base_.before_init[id] = scenario.values[id].value;
    }
    const Trace trace = trace_passes(*machine_, *subject_, {scenario, 0}, 0);
    if (trace.failure) throw Error(trace.failure->status(), trace.failure->what());
    for (SymbolId id = 0; id < gpr_count; ++id) {
      if (init.read_registers.contains(id) || init.ends.contains(id)) {
        base_.given[id] = trace.registers.at(id);
      }
    }
    assign();
  }

  // The trips that a loop with a constant bound would make from 0.
  [[nodiscard]] std::optional<std::int64_t> natural_length() const {
    if (roles_.counted_exits.empty()) return std::nullopt;
    const auto [exit, counter] = roles_.counted_exits.front();
    const DataFlow& flow = subject_->flow;
    if (!flow.ends.contains(counter) || flow.ends.at(counter).constant <= 0) return std::nullopt;
    Choices one = base_;
    one.iterations = 1;
    for (const StartingValue& last : scenario_for(one).values) {
      if (last.symbol == counter) return last.value / flow.ends.at(counter).constant + 1;
    }
    return std::nullopt;
  }

  // Sets the method too.
  std::int64_t planned_length() {
    const Scenario first = scenario_for(base_);
    const Advance advance = advance_of(roles_, first);
    const auto within = [](double bytes, double each) {
      return static_cast<std::int64_t>(std::min(bytes / std::max(each, 1e-9), 1e9));
    };
    const std::int64_t length = std::ssize(subject_->rows);
    const auto working_set = static_cast<double>(options_->working_set);
    if (working_set > l1_budget) {
      method_ = Staging::Method::stream;
      base_.working_set = options_->working_set;
      if (advance.span == 0 && scenario_for(base_).chasers.empty()) {
        throw Error(
            ExitStatus::bad_input,
            "--working-set needs a pointer that moves or is loaded, and this code has none");
      }
      const std::int64_t steps = advance.span == 0 || !scenario_for(base_).chasers.empty()
                                     ? straight_pass_steps / 16
                                     : window_steps;
      return std::max<std::int64_t>(std::min(within(working_set, advance.span), steps / length), 2);
    }
    const std::int64_t in_reach = within(buffer_reach, advance.span);
    if (options_->trips) {
      // Two lengths in different caches would give a slope that is true of neither.
      if (2 * *options_->trips > within(l1_bytes, advance.cached))
        method_ = Staging::Method::stream;
      return checked_trips(*options_->trips, in_reach);
    }
    std::int64_t wanted = is_loop() ? std::clamp(loop_pass_steps / length, 2 * fewest_iterations,
                                                 most_loop_iterations)
                                    : std::max<std::int64_t>(straight_pass_steps / length, 4);
    // Pointers that move opposite ways come to the same place in a page once every 4 KiB.
    if (advance.goes_both_ways && std::ranges::any_of(subject_->flow.accesses, &Access::writes)) {
      wanted =
          std::min(wanted, std::max(within(layout::page_bytes, advance.span), fewest_iterations));
    }
    const std::int64_t in_cache = within(working_set > 0 ? working_set : l1_budget, advance.cached);
    if (in_cache >= std::min(wanted, fewest_iterations))
      return std::min({wanted, in_cache, in_reach});
    method_ = Staging::Method::stream;
    return std::max<std::int64_t>(std::min(wanted, in_reach), 2);
  }

  [[nodiscard]] std::int64_t checked_trips(std::int64_t trips, std::int64_t in_reach) const {
    const std::int64_t most =
        std::min(in_reach, most_traced_steps / std::ssize(subject_->rows)) / 2;
    if (trips <= most) return 2 * trips;
    throw Error(ExitStatus::bad_input,
                fmt::format("--trips can be at most {} for this code. For more data, use "
                            "--working-set.",
                            most));
  }

  std::vector<std::int64_t> lengths_to_try() {
    constexpr std::int64_t fits_in_a_byte = 96;
    std::vector<std::int64_t> lengths{planned_length()};
    if (!is_loop() || options_->trips || roles_.counted_exits.empty()) return lengths;
    const auto natural = natural_length();
    if (natural && *natural >= 4 && *natural < lengths[0]) {
      // Starting below 0 works in most loops, and is worth it only if the loop is short.
      lengths.insert(*natural >= 8 * fewest_iterations ? lengths.begin() : lengths.end(), *natural);
    }
    if (lengths[0] > fits_in_a_byte && method_ == Staging::Method::slope)
      lengths.push_back(fits_in_a_byte);
    return lengths;
  }

  [[nodiscard]] std::vector<Contents> contents_to_try() const {
    if (options_->contents) return {*options_->contents};
    std::vector<Contents> contents{number_everywhere(1), number_everywhere(0)};
    if (!roles_.loads_at_exits.empty()) {
      contents.insert(contents.end(),
                      {{Contents::Kind::text}, {Contents::Kind::ascending}, number_everywhere(-1)});
    } else if (!roles_.branches_on_memory) {
      contents.insert(contents.begin(), Contents{});
    }
    return contents;
  }

  [[nodiscard]] std::vector<std::optional<std::int64_t>> keys_to_try() const {
    const bool has_key = std::ranges::any_of(
        roles_.roles, [](const auto& role) { return role.second == Role::key; });
    if (!has_key) return {std::nullopt};
    return {std::nullopt, 0, 1};
  }

  [[nodiscard]] std::vector<std::optional<Sentinel>> sentinels_for(const Choices& choices) const {
    std::set<std::int64_t> keys;
    for (const StartingValue& value : scenario_for(choices).values) {
      const Role role = roles_.of(value.symbol);
      if (role == Role::key || role == Role::given) keys.insert(value.value);
    }
    std::vector<std::int64_t> values{0, -1, 0x7f7f'7f7f'7f7f'7f7f};
    values.insert(values.end(), keys.begin(), keys.end());
    std::vector<std::optional<Sentinel>> sentinels;
    for (const std::int64_t value : values) {
      sentinels.emplace_back(Sentinel{value});
      if (roles_.loads_at_exits.size() > 1) sentinels.emplace_back(Sentinel{value, false});
    }
    return sentinels;
  }

  enum class Outcome : std::uint8_t { good, too_long, hopeless };

  // Returns whether the search is over.
  bool search(bool with_sentinel) {
    if (is_loop() && !with_sentinel && roles_.counted_exits.empty()) return false;
    for (const Contents& contents : contents_to_try()) {
      for (const auto key : keys_to_try()) {
        Choices choices = base_;
        choices.contents = contents;
        choices.key = key;
        for (const auto& sentinel :
             with_sentinel ? sentinels_for(choices) : std::vector<std::optional<Sentinel>>(1)) {
          choices.sentinel = sentinel;
          Choices shorter = choices;
          shorter.capacity = choices.iterations;
          shorter.iterations /= 2;
          if (attempt(choices, shorter, shorter.iterations / 2) != Outcome::too_long) break;
        }
        if (found_ && (found_->trace.fits_in_l1 || method_ != Staging::Method::slope)) return true;
        if (failure_ && machine_->now() > deadline_) return true;
      }
    }
    return found_.has_value();
  }

  // A loop that uses up the bits of a register runs for as long as it has bits.
  void search_by_values() {
    constexpr std::int64_t least_difference = 8;
    Choices choices = base_;
    choices.contents = contents_to_try().front();
    if (keys_to_try().size() > 1 && method_ == Staging::Method::slope) {
      for (const unsigned bits : {63U, 31U}) {
        Choices shorter = choices;
        choices.key = static_cast<std::int64_t>((1ULL << bits) - 1);
        shorter.key = *choices.key >> (bits / 2 + 1);
        attempt(choices, shorter, least_difference);
        if (found_ && !found_->trace.has_mixed_branch()) return;
        found_.reset();
      }
    }
    const bool is_user_made = std::ranges::any_of(
        base_.given, [&](const auto& value) { return roles_.control.contains(value.first); });
    if (is_user_made || !failure_) {
      method_ = Staging::Method::whole_pass;
      choices.key.reset();
      choices.iterations = std::min(choices.iterations, most_loop_iterations);
      attempt(choices, choices, fewest_iterations);
    }
    if (!found_ && !failure_)
      fail(left_early(subject_->flow.exits.front().statement, std::nullopt));
  }

  void fail(const Error& error) {
    if (!failure_) failure_ = error;
  }

  [[nodiscard]] Error left_early(std::size_t exit, std::optional<std::int64_t> trips) const {
    const std::string after =
        trips ? fmt::format(" after {} {}", *trips, *trips == 1 ? "trip" : "trips") : "";
    return {
        ExitStatus::failed,
        fmt::format("the loop leaves early at {}{}, so there is no figure. No values were found "
                    "that keep it going for a chosen number of trips; --set, --init or --fill "
                    "can supply them.",
                    subject_->program->statements[exit].cited(), after)};
  }

  [[nodiscard]] Error endless(std::int64_t iterations) const {
    const auto& exits = subject_->flow.exits;
    std::string cause =
        is_loop() ? "the loop has no exit" : "a function that it calls runs too long";
    if (is_loop() && !exits.empty()) {
      cause = fmt::format("nothing made {} leave",
                          subject_->program->statements[exits.back().statement].cited());
    }
    return {ExitStatus::failed,
            fmt::format(
                "the code did not finish, and was stopped at the limit, after {} iterations: {}",
                iterations, cause)};
  }

  Outcome run(const Scenario& scenario, std::int64_t iterations, Trace& trace) {
    const std::int64_t expected =
        method_ == Staging::Method::whole_pass ? most_traced_steps : iterations;
    trace = trace_passes(*machine_, *subject_, {scenario, 1, is_loop() ? 1 : iterations}, expected);
    if (trace.timed_out) throw Error(trace.failure->status(), trace.failure->what());
    if (trace.failure) {
      fail(*trace.failure);
      return Outcome::hopeless;
    }
    if (trace.ran_away) {
      fail(endless(*trace.ran_away));
      return Outcome::too_long;
    }
    if (!is_loop() || trace.passes[0] == trace.passes[1]) return Outcome::good;
    fail(
        Error(ExitStatus::failed,
              fmt::format("the loop changes the data that decides when {} leaves, so no two passes "
                          "are alike and there is no figure",
                          subject_->statement(trace.passes[1].last_row).cited())));
    return Outcome::hopeless;
  }

  // Instructions such as cpuid, which a hypervisor runs, would take seconds in a usual pass.
  bool is_slow(const Choices& choices) {
    if (is_loop() || is_slow_) return is_slow_.value_or(false);
    const Scenario scenario = scenario_for(choices);
    const auto time_of = [&](std::int64_t trips) {
      return trace_passes(*machine_, *subject_, {scenario, 1, trips}, trips).time;
    };
    const std::int64_t trips =
        std::clamp<std::int64_t>(256 / std::ssize(subject_->rows), 1, choices.iterations);
    const Duration limit = 500us + 2 * trips * std::ssize(subject_->rows) * slow_step;
    is_slow_ = time_of(trips) > limit && time_of(trips) > limit && time_of(trips) > limit;
    return *is_slow_;
  }

  Outcome attempt(Choices choices, const Choices& shorter, std::int64_t least_difference) {
    Staging staging{.method = method_,
                    .is_slow = method_ == Staging::Method::slope && is_slow(choices)};
    if (staging.is_slow) choices.iterations = std::min(choices.iterations, fewest_iterations);
    staging.long_scenario = staging.short_scenario = scenario_for(choices);
    const Outcome outcome = run(staging.long_scenario, choices.iterations, staging.trace);
    if (outcome != Outcome::good) return outcome;
    const Trace::Pass pass = staging.trace.passes[0];
    staging.long_iterations = pass.iterations;
    bool leaves_alike = true;
    if (is_loop() && method_ == Staging::Method::slope && pass.iterations >= least_difference) {
      staging.short_scenario = scenario_for(shorter);
      Trace trace;
      if (run(staging.short_scenario, shorter.iterations, trace) != Outcome::good)
        return Outcome::hopeless;
      staging.short_iterations = trace.passes[0].iterations;
      leaves_alike = trace.passes[0].last_row == pass.last_row;
    }
    if (is_loop() && (!leaves_alike || staging.long_iterations - staging.short_iterations <
                                           std::max<std::int64_t>(least_difference, 1))) {
      fail(left_early(subject_->rows[pass.last_row], pass.iterations));
      return Outcome::hopeless;
    }
    staging.roles = roles_;
    staging.choices = choices;
    if (!found_ || staging.trace.fits_in_l1) found_ = std::move(staging);
    return Outcome::good;
  }

  Machine* machine_;
  const Subject* subject_;
  const SnippetOptions* options_;
  Duration deadline_;
  Choices base_;
  Roles roles_;
  Staging::Method method_ = Staging::Method::slope;
  std::optional<bool> is_slow_;
  std::optional<Staging> found_;
  std::optional<Error> failure_;  // The first, which comes from the likeliest values.
};

}  // namespace

Staging stage(Machine& machine, const Subject& subject, const SnippetOptions& options) {
  return Stager(machine, subject, options).stage();
}

}  // namespace uopscope

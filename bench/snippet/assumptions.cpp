#include "bench/snippet/assumptions.h"

#include <fmt/format.h>

#include <algorithm>

#include "jit/memory_layout.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string value_text(std::int64_t value) {
  constexpr std::int64_t largest_decimal = 0xfffff;
  return value >= -largest_decimal && value <= largest_decimal
             ? std::to_string(value)
             : fmt::format("{:#x}", static_cast<std::uint64_t>(value));
}

std::string variable_name(const Subject& subject, SymbolId id) {
  if (id < gpr_count)
    return std::string(name_of(Register{RegisterClass::r64, static_cast<std::uint8_t>(id)}));
  const Access& access = subject.flow.accesses[subject.flow.symbols[id].access];
  return "the memory operand of " + subject.program->statements[access.statement].cited();
}

// A follower is a pointer if what it follows is one.
Role role_shown(const Subject& subject, const Roles& roles, SymbolId id) {
  if (!roles.followers.contains(id)) return roles.of(id);
  const bool points =
      std::ranges::any_of(roles.flattened(subject.flow, Linear::of(id)).terms,
                          [&](const auto& term) { return roles.of(term.first) == Role::pointer; });
  return points ? Role::pointer : Role::data;
}

std::string registers_sentence(const Subject& subject, const Staging& staging) {
  constexpr std::size_t most_shown = 24;
  std::map<Role, std::vector<std::string>> names;
  std::size_t shown = 0;
  for (const StartingValue& start : staging.long_scenario.values) {
    const SymbolId id = start.symbol;
    if (id < gpr_count && !subject.flow.read_registers.contains(id)) continue;
    if (++shown > most_shown) break;
    Role role = role_shown(subject, staging.roles, id);
    std::string name = variable_name(subject, id);
    const bool is_arbitrary = role == Role::data || (role == Role::key && !staging.choices.key);
    const bool is_address = role == Role::pointer || role == Role::offset ||
                            (role == Role::bound && start.value >= layout::arena);
    if (!is_arbitrary && !is_address) {
      name += " = " + value_text(role == Role::given ? staging.choices.given.at(id) : start.value);
    }
    if (role == Role::key || role == Role::limit) role = Role::data;
    names[role].push_back(std::move(name));
  }
  std::vector<std::string> groups;
  groups.reserve(names.size());
  for (const auto& [role, its_names] : names) {
    groups.push_back(fmt::format("{} {}", name_of(role), join(its_names, ", ")));
  }
  std::ranges::rotate(groups, groups.begin() + (names.contains(Role::data) ? 1 : 0));
  return groups.empty() ? "" : fmt::format("Registers: {}.", join(groups, "; "));
}

std::string memory_sentence(const Subject& subject, const Staging& staging,
                            const SnippetOptions& options) {
  if (subject.flow.accesses.empty()) return {};
  const Scenario& scenario = staging.long_scenario;
  if (!scenario.chasers.empty()) {
    return fmt::format(
        "Memory: loaded pointers lead through {} KiB of cache lines in random order.",
        options.working_set / 1024);
  }
  const bool loads_pointers = std::ranges::any_of(staging.roles.roles, [&](const auto& role) {
    return role.second == Role::pointer && !subject.flow.symbols[role.first].is_variable();
  });
  std::string text = "Memory: " + describe(staging.choices.contents);
  if (loads_pointers) {
    text += subject.region.is_loop
                ? ", and pointers to objects in address order where they are loaded"
                : ", and pointers where they are loaded";
  }
  if (const auto& sentinel = staging.choices.sentinel) {
    text += fmt::format(", with {} where the loop is to end", value_text(sentinel->value));
  }
  const bool is_skewed = std::ranges::any_of(staging.roles.streams, [&](const Stream& stream) {
    const std::size_t access = stream.accesses.front();
    return scenario.places[access].first % subject.flow.accesses[access].bytes != 0;
  });
  if (is_skewed && options.misalign == 0) text += ". The code's own offsets misalign some accesses";
  text += options.misalign == 0
              ? ". Each pointer has its own aligned buffer"
              : fmt::format(". Each pointer has its own buffer, {} bytes out of line",
                            options.misalign);
  if (staging.choices.working_set != 0) {
    return text + fmt::format(", {} KiB in all.", options.working_set / 1024);
  }
  return text + (staging.trace.fits_in_l1 ? ", all in the L1 cache."
                                          : ", but the accesses do not all fit in the L1 cache.");
}

std::string method_sentence(const Subject& subject, const Staging& staging,
                            const SnippetOptions& options) {
  if (!subject.region.is_loop) return {};
  const std::string place =
      fmt::format("The loop starts {} bytes into a cache line.", options.code_offset);
  switch (staging.method) {
    case Staging::Method::slope:
      return fmt::format("The figure is the slope between {} and {} trips. {}",
                         staging.short_iterations, staging.long_iterations, place);
    case Staging::Method::stream:
      return fmt::format("The loop runs {} trips at a time. {}", staging.long_iterations, place);
    case Staging::Method::whole_pass:
      break;
  }
  return fmt::format(
      "The given values fix the loop at {} trips, so the figure includes their share "
      "of entering and leaving it. {}",
      staging.long_iterations, place);
}

std::string storage_sentence(const Subject& subject) {
  std::vector<std::string> names;
  for (const LinkedSymbol& symbol : subject.program->object.symbols) {
    constexpr std::int64_t near = 0x1'0000;
    const bool is_used =
        !symbol.is_defined && std::ranges::any_of(subject.flow.accesses, [&](const Access& access) {
          return access.address.constant > symbol.address - near &&
                 access.address.constant < symbol.address + near;
        });
    if (is_used) names.push_back(symbol.name);
  }
  return names.empty() ? "" : fmt::format("Undefined, and given storage: {}.", join(names, ", "));
}

}  // namespace

std::vector<std::string> assumptions_of(const Subject& subject, const Staging& staging,
                                        const SnippetOptions& options) {
  const bool reads_vectors = subject.flow.read_registers.lower_bound(first_vector_symbol) !=
                             subject.flow.read_registers.lower_bound(flags_symbol);
  std::vector<std::string> sentences{
      registers_sentence(subject, staging),
      reads_vectors ? fmt::format("Vectors start as {}1.0, or as all ones if they hold integers or "
                                  "masks{}.",
                                  subject.flow.has_vector_masks ? "-" : "",
                                  subject.init.body.empty() ? "" : ", before --init")
                    : "",
      memory_sentence(subject, staging, options), storage_sentence(subject),
      method_sentence(subject, staging, options)};
  const DataFlow& flow = subject.flow;
  if (flow.small_counts.contains(rcx.index) && flow.ends.contains(rcx.index) &&
      flow.ends.at(rcx.index) == Linear{}) {
    sentences.emplace_back(
        "A repeated string instruction leaves rcx at 0, so later iterations move nothing. Set rcx "
        "in the code itself.");
  }
  std::erase(sentences, "");
  return sentences;
}

}  // namespace uopscope

#include "bench/ports/port_experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "bench/ports/blocker_candidates.h"
#include "instr_db/pmu_events.h"
#include "jit/branch_plan.h"
#include "jit/operand_values.h"
#include "jit/quirks.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Decoders make at most four uops of an instruction; more come from the microcode sequencer.
constexpr double most_decoded_slots = 4.5;
// Hiding a slower form would take more copies than the core can look ahead through.
constexpr double slowest_blockable_cycles = 12;

bool accesses_memory(const Form& form, bool Operand::* access) {
  return form.mnemonic != "nop" && std::ranges::any_of(form.operands, [&](const Operand& operand) {
           return operand.is_memory() && operand.*access;
         });
}

// Counts of uops are whole numbers, so one that is near enough is taken for that number.
double whole_if_near(double count) {
  return std::abs(count - std::round(count)) < 0.35 ? std::round(count) : count;
}

std::optional<double> counted(const EventCounts& counts, PmuRole role, const CoreDesign& core) {
  const PmuEvent* event = pmu_of(core).find(role);
  const auto count = event == nullptr ? counts.end() : counts.find(std::string(event->name));
  return count == counts.end() ? std::nullopt : std::optional(count->second);
}

// The ports of a vector unit that only carry values out of it, to memory or the integer side.
PortMask outward_ports_of(const ExecutionUnit& unit) {
  if (unit.kind != ExecutionUnit::Kind::vector) return 0;
  PortMask outward = 0;
  PortMask computing = 0;
  for (const Blocker& blocker : unit.blockers)
    (crosses_to_integer(*blocker.form) ? outward : computing) |= blocker.ports;
  return outward & ~computing;
}

}  // namespace

PortExperiment::PortExperiment(Stream stream, const PortMap& map, const Machine& machine)
    : stream_(std::move(stream)), map_(&map), machine_(&machine) {
  // A reset before every instance is the easiest to subtract.
  stream_.options = {.reset_period = std::min(stream_.options.reset_period, 1)};
}

std::optional<double> PortExperiment::slots() const {
  if (stream_.includes_helpers) return std::nullopt;
  if (const auto slots = counted(stream_.counts, PmuRole::slots, machine_->cpu().uarch.core)) {
    return whole_if_near(*slots - (stream_.instructions - 1));
  }
  if (padded_.empty()) return std::nullopt;
  const BlockingTrial& last = padded_.back();
  if (last.trial().fault || last.trial().estimate.doubt == Doubt::contended) return std::nullopt;
  // A slot that is wasted beside the form adds a fraction; nothing but noise takes one away.
  constexpr double noise = 0.3;
  // Microcode may stall the fillers for longer than it stalls its own kind.
  const double most = std::ceil(stream_.cycles * map_->width - noise);
  return std::max(std::min(std::floor(last.added_time() - last.helpers() + noise), most), 1.0);
}

bool PortExperiment::is_microcoded() const {
  if (const auto uops = counted(stream_.counts, PmuRole::ms, machine_->cpu().uarch.core))
    return *uops > 0.5;
  return slots() > most_decoded_slots;
}

bool PortExperiment::may_use(const ExecutionUnit& unit) const {
  const Form& form = *stream_.form;
  if (unit.kind == ExecutionUnit::Kind::vector) return needs_vector_unit(form);
  if (unit.kind != ExecutionUnit::Kind::integer || !needs_vector_unit(form)) return true;
  // A result on its way to an integer register takes turns on the ALUs' buses, but no ALU.
  return has_integer_register(form) && !crosses_to_integer(form);
}

// Loads and stores slow each other in many ways besides their ports, so only the blockers for the
// form's own kinds of access are asked.
bool PortExperiment::is_worth_asking(const ExecutionUnit& unit, std::size_t blocker) const {
  const Form& form = *stream_.form;
  const Blocker& asked = unit.blockers[blocker];
  if ((asked.ports & outward_ports_of(unit)) != 0)
    return crosses_to_integer(form) || accesses_memory(form, &Operand::written);
  if (unit.kind != ExecutionUnit::Kind::memory) {
    return (!asked.is_front_end_bound || machine_->has_counters()) &&
           (has_register_of(form, RegisterClass::zmm) ||
            !has_register_of(*asked.form, RegisterClass::zmm)) &&
           keeps_its_ports_beside(*asked.form, asked.size(), form, machine_->cpu());
  }
  const auto stores = [](const Blocker& each) {
    return accesses_memory(*each.form, &Operand::written);
  };
  if (stores(asked)) return accesses_memory(form, &Operand::written);
  // Where stores use the loads' ports, a read-modify-write is one operation there.
  const auto store = std::ranges::find_if(unit.blockers, stores);
  const bool merges_with_store = store != unit.blockers.end() && store->signature[0] > 0.5;
  const bool loads = std::ranges::any_of(form.operands, [&](const Operand& operand) {
    return operand.is_memory() && operand.read && !(operand.written && merges_with_store);
  });
  const std::string_view wanted = needs_vector_unit(form) ? "vector load" : "load";
  return loads && form.mnemonic != "nop" && std::ranges::count(asked.classes, wanted) != 0;
}

void PortExperiment::block(std::size_t unit, bool longer, std::vector<Trial*>& trials) {
  const Form& form = *stream_.form;
  const CpuIdentity& cpu = machine_->cpu();
  const std::vector<Blocker>& blockers = map_->units[unit].blockers;
  const double all_slots = slots().value_or(1) + padded_.front().helpers();
  for (std::size_t i = 0; i < blockers.size(); ++i) {
    const Blocker& blocker = blockers[i];
    if (!is_worth_asking(map_->units[unit], i)) continue;
    int copies = copies_to_block(blocker, stream_.cycles, all_slots, map_->width);
    if (longer) copies = other_ratio(blocker, copies);
    Trial& trial =
        blockings_
            .emplace_back(Blocking{
                unit,
                i,
                {form, {blocker.form, blocker.cycles, copies}, cpu.features, stream_.options}})
            .trial.trial();
    trial.count_events = true;
    trials.push_back(&trial);
  }
}

void PortExperiment::pad(int fillers, std::vector<Trial*>& trials) {
  // Enough that the form's own time hides behind them, within what a trip can hold.
  const double needed = std::min(1.4 * stream_.cycles * map_->width, 400.0) + fillers;
  // One short of whole dispatch groups. At other counts the form can fall into a place in the group
  // where it wastes a slot every time.
  const double width = std::round(map_->width);
  const int count = static_cast<int>(std::ceil(std::floor(needed + 1) / width) * width) - 1;
  Trial& trial = padded_
                     .emplace_back(*stream_.form,
                                   BlockingTrial::Background{map_->filler, 1 / map_->width, count},
                                   machine_->cpu().features, stream_.options)
                     .trial();
  // The second look has long samples, since a hundredth of their time can be a third of a slot.
  trial.is_restless = padded_.size() > 1;
  trials.push_back(&trial);
}

// Each stage adds trials or has nothing to ask.
void PortExperiment::run_stage(Stage stage, std::vector<Trial*>& trials) {
  if (stage == Stage::pad) {
    pad(least_fillers - 4, trials);
    return;
  }
  if (stage == Stage::pad_again) {
    // A form of several slots may not fit beside the fillers in every dispatch group.
    const double reading = padded_.front().added_time() - padded_.front().helpers();
    const bool is_clear = std::abs(reading - 1) <= 0.2 || std::abs(reading - 2.1) <= 0.2;
    if (!is_clear && reading < 2 * most_decoded_slots) pad(2 * least_fillers - 4, trials);
    return;
  }
  if (!slots() || is_microcoded() || stream_.cycles > slowest_blockable_cycles) return;
  if (stage != Stage::block) fit();
  for (std::size_t unit = 0; stage != Stage::conclude && unit < map_->units.size(); ++unit) {
    const bool again = stage == Stage::block_again;
    if (again ? !fits_[unit].is_close() : may_use(map_->units[unit])) block(unit, again, trials);
  }
}

void PortExperiment::advance(std::vector<Trial*>& trials) {
  if (stream_.includes_helpers || is_branch(*stream_.form)) return;
  std::vector<Trial*> added;
  try {
    for (; added.empty() && next_stage_ <= static_cast<int>(Stage::conclude); ++next_stage_) {
      run_stage(static_cast<Stage>(next_stage_), added);
    }
  } catch (const Error& error) {
    if (error.status() != ExitStatus::unsupported) throw;
    note_ = fmt::format("it cannot be mixed with blockers: {}", error.what());
    fits_.clear();
    next_stage_ = static_cast<int>(Stage::conclude) + 1;
    return;
  }
  trials.insert(trials.end(), added.begin(), added.end());
}

Signature PortExperiment::signature_on(std::size_t unit) const {
  const ExecutionUnit& ports = map_->units[unit];
  const auto widest = std::ranges::max_element(ports.blockers, {}, &Blocker::size);
  const bool runs_integers = ports.kind == ExecutionUnit::Kind::integer ||
                             ports.kind == ExecutionUnit::Kind::integer_and_vector;
  Signature signature(ports.blockers.size());
  for (const auto& [its_unit, blocker, trial] : blockings_) {
    std::optional<double> uops =
        its_unit == unit ? trial.uops_on(ports, ports.blockers[blocker], machine_->cpu().uarch.core)
                         : std::nullopt;
    if (!uops) continue;
    if (runs_integers) *uops -= trial.integer_helpers() * widest->signature[blocker];
    if (ports.kind == ExecutionUnit::Kind::memory)
      *uops = std::min(*uops, passes_through(ports) * ports.blockers[blocker].signature[blocker]);
    signature[blocker] = std::min(signature[blocker].value_or(*uops), *uops);
  }
  return signature;
}

// Where the front end cannot outrun the ALUs, a uop that may use any of them shows only as a slot.
void PortExperiment::add_uops_hidden_by_front_end(std::size_t unit, int slots_left) {
  const Form& form = *stream_.form;
  const std::vector<Blocker>& blockers = map_->units[unit].blockers;
  const auto hidden = std::ranges::find(blockers, true, &Blocker::is_front_end_bound);
  if (hidden == blockers.end() || signature_on(unit)[hidden - blockers.begin()]) return;
  const bool loads = accesses_memory(form, &Operand::read);
  const bool only_moves = form.category == "DATAXFER" || form.category == "BROADCAST" ||
                          form.category == "POP" || form.category == "PUSH" ||
                          form.category == "PREFETCH";
  const int count = slots_left - static_cast<int>(accesses_memory(form, &Operand::written)) -
                    static_cast<int>(loads && only_moves);
  if (count <= 0 || form.mnemonic == "nop" ||
      (needs_vector_unit(form) && !has_integer_register(form)))
    return;
  fits_[unit].best.uops.push_back({hidden->ports, count});
  note_ =
      fmt::format("uops on {} are inferred from the slots; an eliminated one would look the same",
                  to_string(map_->units[unit].name_of(hidden->ports)));
}

// A store's data must leave the vector unit. If no one port for that is its own, any may take it.
void PortExperiment::add_store_data_uop(std::size_t unit) {
  const PortMask outward = outward_ports_of(map_->units[unit]);
  std::vector<UopsOnSet>& uops = fits_[unit].best.uops;
  if (outward == 0 || !accesses_memory(*stream_.form, &Operand::written) ||
      std::ranges::any_of(uops, [&](const UopsOnSet& set) { return (set.ports & outward) != 0; })) {
    return;
  }
  uops.push_back({outward, 1});
  if (fits_[unit].rival) fits_[unit].rival->uops.push_back({outward, 1});
  note_ = fmt::format("the uop on {} is inferred, since no other port carries the data out",
                      to_string(map_->units[unit].name_of(outward)));
}

int PortExperiment::passes_through(const ExecutionUnit& unit) const {
  const bool is_memory = unit.kind == ExecutionUnit::Kind::memory;
  if (!is_memory && unit.kind != ExecutionUnit::Kind::vector) return 1;
  const Form& form = *stream_.form;
  const bool is_512_bits =
      form.isa_set.ends_with("_512") &&
      (!is_memory || std::ranges::any_of(form.operands, [](const Operand& operand) {
        return operand.is_memory() && operand.bits == 512;
      }));
  const Microarchitecture& uarch = machine_->cpu().uarch;
  return is_512_bits && uarch.is_known() && uarch.vector_datapath_bits < 512 ? 2 : 1;
}

void PortExperiment::fit() {
  const int all_slots = static_cast<int>(std::lround(slots().value_or(0)));
  // A slot holds at most one computing uop, and a load or a store beside it.
  int slots_left = all_slots;
  // Between separate units, a value takes a turn on each side.
  const bool has_separate_units = map_->units.front().kind == ExecutionUnit::Kind::vector;
  if (has_separate_units && may_use(map_->units[0]) && may_use(map_->units[1])) ++slots_left;
  fits_.clear();
  for (std::size_t unit = 0; unit < map_->units.size(); ++unit) {
    const ExecutionUnit& ports = map_->units[unit];
    const bool is_memory = ports.kind == ExecutionUnit::Kind::memory;
    // Counters see one uop however many passes it takes.
    const bool is_counted = !is_memory && machine_->has_counters();
    fits_.push_back(fit_unit(ports, signature_on(unit),
                             {.max_uops = is_memory ? 2 : slots_left,
                              .cycles = stream_.cycles,
                              .passes = is_counted ? 1 : passes_through(ports)}));
    if (is_counted) fits_.back().best.hold *= passes_through(ports);
    if (is_memory || !may_use(ports)) continue;
    slots_left -= fits_.back().best.count();
    add_uops_hidden_by_front_end(unit, slots_left);
    add_store_data_uop(unit);
  }
}

PortUsage PortExperiment::usage(bool prefer_rivals) const {
  PortUsage usage;
  for (std::size_t unit = 0; unit < fits_.size(); ++unit) {
    const UnitFit& fit = fits_[unit];
    for (const auto& [ports, count] :
         (prefer_rivals ? fit.rival.value_or(fit.best) : fit.best).uops) {
      usage.push_back({count, map_->units[unit].name_of(ports)});
    }
  }
  if (map_->store_address && accesses_memory(*stream_.form, &Operand::written))
    usage.push_back({1, *map_->store_address});
  return normalised(std::move(usage));
}

std::string PortExperiment::signatures_in_words() const {
  std::vector<std::string> parts;
  for (std::size_t unit = 0; unit < fits_.size(); ++unit) {
    const ExecutionUnit& ports = map_->units[unit];
    const Signature signature = signature_on(unit);
    for (std::size_t i = 0; i < signature.size(); ++i) {
      if (const double uops = signature[i].value_or(0); uops > 0.3) {
        parts.push_back(
            fmt::format("{} {:.1f}", to_string(ports.name_of(ports.blockers[i].ports)), uops));
      }
    }
  }
  return join(parts, ", ");
}

void PortExperiment::add_ports(Figures& figures) const {
  const PortUsage best = usage();
  // A divider holds its port for a varying time, which no sum of blockers matches closely.
  const bool is_float_divider = quirk_of(*stream_.form).rule == ValueRule::float_division;
  if (std::ranges::any_of(blockings_, [](const Blocking& each) {
        return each.trial.trial().estimate.doubt == Doubt::contended;
      })) {
    figures.ports_note = fmt::format("unknown, because {}", describe(Doubt::contended));
  } else if (const PortUsage rival = usage(true); rival != best) {
    figures.ports_note =
        fmt::format("undecided between {} and {}", to_string(best), to_string(rival));
  } else if (!std::ranges::all_of(fits_, &UnitFit::is_decided) && !is_float_divider) {
    figures.ports_note =
        "no usage fits the blocking. The time that it takes from each set, in uops: " +
        signatures_in_words();
  } else {
    figures.ports = to_string(best);
    if (!best.empty()) figures.throughput.from_ports = implied_throughput(best);
  }
}

std::string PortExperiment::reason_for_no_ports() const {
  if (is_microcoded()) return "microcoded, so blocking cannot tell its ports";
  if (stream_.includes_helpers || is_branch(*stream_.form))
    return "it runs only with helpers, which hide its ports";
  return slots() ? "too slow for blocking to tell its ports" : "its slots did not settle";
}

void PortExperiment::add_port_limit(StreamLimits& limits, Figures& figures) const {
  for (std::size_t unit = 0; unit < fits_.size(); ++unit) {
    const UnitUsage& used = fits_[unit].best;
    if (used.hold > 1 && !used.uops.empty()) figures.occupancy = used.hold;
    const PortLoad busiest = busiest_ports(used.loads());
    if (busiest.cycles <= limits.port_cycles.value_or(0)) continue;
    limits.port_cycles = busiest.cycles;
    const PortSet name = map_->units[unit].name_of(busiest.ports);
    limits.busiest_ports =
        (name.size() > std::popcount(busiest.ports) ? "one of " : "") + to_string(name);
  }
}

void PortExperiment::add_bottleneck(Figures& figures) const {
  const Form& form = *stream_.form;
  StreamLimits limits{.cycles = stream_.cycles,
                      .is_microcoded = is_microcoded(),
                      .is_ordered = form.prefix == Prefix::lock ||
                                    is_listed(form, "xchg m*|lfence|mfence|sfence|serialize"),
                      .is_branch = is_branch(form)};
  if (const auto own = slots())
    limits.front_end_cycles = (*own + stream_.instructions - 1) / map_->width;
  if (!figures.ports.empty()) add_port_limit(limits, figures);
  figures.bottleneck = bottleneck_of(limits);
  if (has_slow_values(form) && figures.bottleneck.kind == "non-pipelined" &&
      figures.throughput.from_ports) {
    figures.occupancy = stream_.cycles / *figures.throughput.from_ports;
  }
}

void PortExperiment::add_to(Figures& figures) const {
  // Helpers' uops would be counted too.
  const auto own_count = [&](PmuRole role) {
    const auto count = counted(stream_.counts, role, machine_->cpu().uarch.core);
    return count && stream_.instructions < 1.01 ? std::optional(whole_if_near(*count))
                                                : std::nullopt;
  };
  figures.uops = {slots(), own_count(PmuRole::executed), own_count(PmuRole::mite),
                  own_count(PmuRole::ms)};
  figures.ports_note = fits_.empty() && note_.empty() ? reason_for_no_ports() : note_;
  if (!fits_.empty()) add_ports(figures);
  add_bottleneck(figures);
}

std::vector<Evidence> PortExperiment::evidence() const {
  const auto title_of = [](const BlockingTrial& trial) {
    return fmt::format("Beside {} x {}", trial.background().count, trial.background().form->name);
  };
  const auto sum_of = [](const BlockingTrial& trial) {
    return fmt::format("{:.3f} / {:.3f} - {} = {:.2f}", trial.trial().cycles(),
                       trial.background().cycles, trial.background().count, trial.added_time());
  };
  std::vector<Evidence> all;
  if (padded_.empty()) return all;
  all.push_back({.figure = "slots"});
  for (const BlockingTrial& padded : padded_) {
    all.back().add_run(title_of(padded), padded.trial());
    all.back().arithmetic +=
        fmt::format("{}, of which {:.2f} are helpers\n", sum_of(padded), padded.helpers());
  }
  if (blockings_.empty()) return all;
  Evidence& ports = all.emplace_back(Evidence{.figure = "ports"});
  for (const auto& [unit, blocker, trial] : blockings_) {
    const ExecutionUnit& its_unit = map_->units[unit];
    ports.add_run(title_of(trial), trial.trial());
    ports.arithmetic +=
        fmt::format("Uops confined to {}: {}\n",
                    to_string(its_unit.name_of(its_unit.blockers[blocker].ports)), sum_of(trial));
  }
  ports.arithmetic += "The nearest sum of the blockers' own such figures is " + to_string(usage());
  return all;
}

}  // namespace uopscope

#include "analysis/snippet/resource_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "instr_db/table_entries.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr int ports_in_unit = 16;

bool has_operand(const Form& form, RegisterClass kind) {
  return std::ranges::count(form.operands, kind, &Operand::register_class) > 0;
}

bool has_vector_operand(const Form& form) {
  return std::ranges::count(form.operands, RegisterFile::vector, &Operand::file) > 0;
}

bool fuses_with_branch(const Form& form, const Microarchitecture& uarch) {
  const auto has = [&](OperandKind kind) {
    return std::ranges::count(form.operands, kind, &Operand::kind) > 0;
  };
  if (has(OperandKind::memory) && ((uarch.vendor == Vendor::intel && has(OperandKind::immediate)) ||
                                   form.operands[0].written)) {
    return false;
  }
  const std::string_view design = uarch.core.name;
  std::string_view mnemonics = " cmp test ";
  if (uarch.vendor == Vendor::intel) mnemonics = " cmp test add sub and inc dec ";
  if (uarch.vendor == Vendor::amd && design != "zen1" && design != "zen2") {
    mnemonics = " cmp test add sub and or xor inc dec ";
  }
  return contains(mnemonics, ' ' + form.mnemonic + ' ');
}

bool is_microcoded(const Figures& figures) {
  constexpr double most_decoded_slots = 8;
  return figures.bottleneck.kind == "microcode" || figures.uops.slots > most_decoded_slots;
}

// Work of one kind, and the rows that it comes from.
struct Tally {
  double amount = 0;
  std::vector<std::size_t> rows;

  void add(std::size_t row, double more) {
    if (more <= 0) return;
    amount += more;
    if (rows.empty() || rows.back() != row) rows.push_back(row);
  }
};

struct RowLoad {
  std::size_t row = 0;
  PortLoad load;
};

using PortShares = std::array<double, ports_in_unit>;

// Takes a load's `share` off the ports and pours it back, filling the least busy to one level.
void spread_again(const PortLoad& load, PortShares& share, PortShares& busy) {
  std::vector<double> levels;
  for (int port = 0; port < ports_in_unit; ++port) {
    busy.at(port) -= share.at(port);
    if ((load.ports >> port & 1U) != 0) levels.push_back(busy.at(port));
  }
  std::ranges::sort(levels);
  double level = INFINITY;
  double sum = load.cycles;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    sum += levels[i];
    level = std::min(level, sum / static_cast<double>(i + 1));
  }
  for (int port = 0; port < ports_in_unit; ++port) {
    share.at(port) = (load.ports >> port & 1U) != 0 ? std::max(level - busy.at(port), 0.0) : 0;
    busy.at(port) += share.at(port);
  }
}

class ResourceCounter {
 public:
  ResourceCounter(const Path& path, const FormCosts& costs, const Microarchitecture& uarch)
      : path_(&path),
        costs_(&costs),
        uarch_(&uarch),
        runs_(path.instructions.size()),
        taken_(path.instructions.size()),
        closes_port_1_(uarch.vendor == Vendor::intel && uses_512_bits(path)) {
    for (const PathStep& step : path.steps) {
      runs_[step.row] += 1.0 / path.iterations;
      if (step.is_taken) taken_[step.row] += 1.0 / path.iterations;
    }
  }

  ResourceLimits count() && {
    for (std::size_t row = 0; row < runs_.size(); ++row) {
      if (runs_[row] > 0) count_row(row);
    }
    result_.pressure.cycles.resize(runs_.size());
    for (const auto& [unit, loads] : loads_) add_unit(unit, loads);
    add_memory_limits();
    for (const auto& [name, unit] : own_units_) {
      result_.limits.push_back({.kind = unit.kind,
                                .cycles = unit.time.amount,
                                .what = name,
                                .rows = unit.time.rows,
                                .most_cycles = unit.most_cycles});
    }
    add_front_end_limit();
    return std::move(result_);
  }

 private:
  struct OwnUnit {
    LimitKind kind = LimitKind::ports;
    Tally time;
    double most_cycles = 0;
  };

  [[nodiscard]] bool is_fused(std::size_t row) const {
    if (row + 1 >= runs_.size()) return false;
    const Form* next = path_->instructions[row + 1].form;
    return next != nullptr && next->category == "COND_BR" && next->flags_read != 0 &&
           fuses_with_branch(*path_->instructions[row].form, *uarch_);
  }

  // Intel's tables often give only unfused uops, of which each load and store address rides free.
  static double slots_of(const Form& form, const Figures& figures) {
    if (figures.uops.slots) return std::max(*figures.uops.slots, 1.0);
    double slots = figures.uops.executed.value_or(1);
    for (const Operand& operand : form.operands) {
      if (operand.is_memory())
        slots -= static_cast<int>(operand.read) + static_cast<int>(operand.written);
    }
    return std::max(slots, 1.0);
  }

  void count_row(std::size_t row) {
    const Instruction& instruction = path_->instructions[row];
    const Entry* entry = entry_for(instruction, *costs_);
    if (instruction.form != nullptr) count_memory(row, *instruction.form);
    const Figures* taken = entry != nullptr ? variant_of(*entry, "taken") : nullptr;
    if (taken == nullptr && entry != nullptr && instruction.form->category != "COND_BR")
      taken = &entry->figures;
    const double each_taken = 1.0 / uarch_->core.taken_branches;
    taken_time_.add(
        row,
        taken_[row] * (taken != nullptr ? std::max(each_taken, taken->throughput.loop.value_or(0))
                                        : each_taken));
    if (entry == nullptr) {
      slots_.add(row, runs_[row]);
      result_.unknown_rows.push_back(row);
      return;
    }
    const Form& form = *instruction.form;
    // The pair takes the branch's slot and port.
    if (is_fused(row)) return;
    if (form.mnemonic == "nop" && std::exchange(has_room_for_nop_, false)) return;
    const double slots = slots_of(form, entry->figures);
    slots_.add(row, runs_[row] * slots);
    has_room_for_nop_ = uarch_->core.fuses_nops && slots == 1 && !has_vector_operand(form) &&
                        !contains(form.category, "_BR");
    if (is_microcoded(entry->figures)) microcode_[form.name] += runs_[row] * slots;
    if (is_idiom(instruction, *costs_) && !contains(form.mnemonic, "cmpeq")) return;
    const double port_cycles = count_ports(row, form, entry->figures);
    count_own_unit(row, *entry, std::max(port_cycles, slots / uarch_->core.dispatch_width));
  }

  // Returns the cycles that its ports alone would allow it.
  double count_ports(std::size_t row, const Form& form, const Figures& figures) {
    PortUsage usage = parse_port_usage(figures.ports).value_or(PortUsage{});
    const int passes = vector_passes_of(form, figures, implied_throughput(usage));
    for (PortTerm& term : usage) {
      if (term.set.unit == "FP") term.uops *= passes;
      constexpr std::uint16_t port_1 = 2;
      const bool is_vector_set = has_vector_operand(form) && (term.set.ports & ~0b10'0011U) == 0;
      if (closes_port_1_ && is_vector_set && term.set.size() > 1) term.set.ports &= ~port_1;
      loads_[term.set.unit].push_back({row, {term.set.ports, runs_[row] * term.uops}});
    }
    return std::max(implied_throughput(usage), passes * figures.throughput.from_ports.value_or(0));
  }

  // Tables list a 512-bit uop once although it passes twice through a pipe of half that width.
  [[nodiscard]] int vector_passes_of(const Form& form, const Figures& figures,
                                     double from_ports) const {
    if (uarch_->vector_datapath_bits != 256) return 1;
    const bool is_twice_as_slow =
        cycles_per_instruction(figures.throughput).value_or(0) > 1.8 * from_ports;
    return figures.occupancy == 2 || (form.isa_set.ends_with("_512") && is_twice_as_slow) ? 2 : 1;
  }

  // For a form that is slower than its ports and slots explain.
  void count_own_unit(std::size_t row, const Entry& entry, double explained) {
    const Form& form = *path_->instructions[row].form;
    const Figures& figures = entry.figures;
    const double cycles = cycles_per_instruction(figures.throughput).value_or(0);
    const bool jumps =
        contains(form.category, "_BR") || form.category == "CALL" || form.category == "RET";
    const bool divides = contains(form.mnemonic, "div") || contains(form.mnemonic, "sqrt");
    if (jumps ||
        (!divides && (cycles * explaining_share <= explained || figures.throughput.upper_bound ||
                      figures.bottleneck.kind == "dependency"))) {
      return;
    }
    std::string name = fmt::format("the throughput of `{}`", form.name);
    if (divides && !contains(form.mnemonic, "rsqrt")) {
      name = form.mnemonic.ends_with("div") && !form.mnemonic.starts_with('f')
                 ? "the integer divider"
                 : "the floating-point divider";
    }
    OwnUnit& unit = own_units_[name];
    if (is_microcoded(figures) && !divides) unit.kind = LimitKind::front_end;
    const Figures* slow = variant_of(entry, "slow values");
    unit.time.add(row, runs_[row] * cycles);
    unit.most_cycles +=
        runs_[row] * std::max(cycles, slow != nullptr ? slow->throughput.loop.value_or(0) : 0);
  }

  // An access wider than a port takes it more than once.
  void count_memory(std::size_t row, const Form& form) {
    const CoreDesign& core = uarch_->core;
    for (const Operand& operand : form.operands) {
      if (!operand.is_memory() || form.mnemonic == "nop") continue;
      const auto passes = [&](int bytes_each) {
        return runs_[row] * std::ceil(operand.bits / 8.0 /
                                      std::min(bytes_each, uarch_->vector_datapath_bits / 8));
      };
      if (operand.read) {
        const double count = passes(core.load_bytes / std::min(core.vector_loads, 2));
        all_loads_.add(row, count);
        if (has_vector_operand(form)) vector_loads_.add(row, count);
      }
      if (operand.written) {
        const double count = passes(core.store_bytes / core.vector_stores);
        all_stores_.add(row, count);
        if (has_vector_operand(form)) vector_stores_.add(row, count);
      }
      accesses_.add(row, runs_[row]);
    }
  }

  void add_memory_limit(const Tally& tally, int each_cycle, std::string_view noun) {
    const double cycles = tally.amount / each_cycle;
    if (cycles <= 0) return;
    const auto known = std::ranges::find_if(result_.limits, [&](const Limit& limit) {
      return limit.cycles > cycles - 1e-6 && std::ranges::includes(limit.rows, tally.rows);
    });
    if (known != result_.limits.end()) {
      // The table's own ports say the same, and get a name that says what they are for.
      if (known->what.starts_with("port") && known->rows == tally.rows &&
          known->cycles < cycles + 1e-6) {
        known->what = fmt::format("{} {}", noun, known->what);
      }
      return;
    }
    result_.limits.push_back({.cycles = cycles,
                              .what = fmt::format("{} ports, {} a cycle", noun, each_cycle),
                              .rows = tally.rows});
  }

  void add_memory_limits() {
    const CoreDesign& core = uarch_->core;
    add_memory_limit(vector_loads_, core.vector_loads, "vector load");
    add_memory_limit(all_loads_, core.loads, "load");
    add_memory_limit(vector_stores_, core.vector_stores, "vector store");
    add_memory_limit(all_stores_, core.stores, "store");
    // Zen's loads and stores share their address units.
    if (uarch_->vendor == Vendor::amd)
      add_memory_limit(accesses_, std::max(core.loads, 3), "load and store");
  }

  // Each load in turn is spread again over its ports, towards the less busy, until that settles.
  void add_pressure(const std::string& unit, const std::vector<RowLoad>& loads) {
    constexpr int rounds = 200;
    std::map<PortMask, double> totals;
    for (const RowLoad& each : loads) totals[each.load.ports] += each.load.cycles;
    std::map<PortMask, PortShares> shares;
    PortShares busy{};
    PortMask used = 0;
    for (int round = 0; round < rounds; ++round) {
      for (const auto& [ports, total] : totals) {
        used |= ports;
        spread_again({ports, total}, shares[ports], busy);
      }
    }
    PortPressure& pressure = result_.pressure;
    for (int port = 0; port < ports_in_unit; ++port) {
      if ((used >> port & 1U) == 0) continue;
      pressure.ports.push_back(to_string(PortSet{unit, static_cast<std::uint16_t>(1U << port)}));
      for (std::vector<double>& row : pressure.cycles) row.push_back(0);
      for (const auto& [row, load] : loads) {
        pressure.cycles[row].back() +=
            shares[load.ports].at(port) * load.cycles / totals[load.ports];
      }
    }
  }

  void add_unit(const std::string& unit, const std::vector<RowLoad>& loads) {
    std::vector<PortLoad> plain;
    plain.reserve(loads.size());
    for (const RowLoad& each : loads) plain.push_back(each.load);
    const PortLoad busiest = busiest_ports(plain);
    const PortSet ports{unit, static_cast<std::uint16_t>(busiest.ports)};
    Tally confined;
    for (const auto& [row, load] : loads) {
      if ((load.ports & ~busiest.ports) == 0) confined.add(row, load.cycles);
    }
    result_.limits.push_back({.cycles = busiest.cycles,
                              .what = (ports.size() == 1 ? "port " : "ports ") + to_string(ports),
                              .rows = confined.rows,
                              .ports = ports});
    add_pressure(unit, loads);
  }

  void add_front_end_limit() {
    const int width = uarch_->core.dispatch_width;
    result_.limits.push_back(
        {.kind = LimitKind::front_end,
         .cycles = slots_.amount / width,
         .what = fmt::format("dispatch, {:.4g} {} at {} a cycle", slots_.amount,
                             std::abs(slots_.amount - 1) < 1e-6 ? "slot" : "slots", width)});
    // Microcode holds the front end for a time, which only looks like a number of slots.
    for (const auto& [form, slots] : microcode_) {
      if (slots > slots_.amount / 2)
        result_.limits.back().what = fmt::format("the microcode of `{}`", form);
    }
    if (taken_time_.amount <= 0) return;
    result_.limits.push_back({.kind = LimitKind::front_end,
                              .cycles = taken_time_.amount,
                              .what = "taken branches",
                              .rows = taken_time_.rows});
  }

  const Path* path_;
  const FormCosts* costs_;
  const Microarchitecture* uarch_;
  // By row, for an iteration.
  std::vector<double> runs_;
  std::vector<double> taken_;
  bool closes_port_1_;
  bool has_room_for_nop_ = false;  // In the slot of the last row counted.
  Tally slots_;
  std::map<std::string, double> microcode_;  // Slots, by form.
  Tally taken_time_;
  Tally all_loads_;
  Tally vector_loads_;
  Tally all_stores_;
  Tally vector_stores_;
  Tally accesses_;
  std::map<std::string, std::vector<RowLoad>> loads_;  // By unit.
  std::map<std::string, OwnUnit> own_units_;
  ResourceLimits result_;
};

}  // namespace

bool uses_512_bits(const Path& path) {
  return std::ranges::any_of(path.instructions, [](const Instruction& instruction) {
    return instruction.form != nullptr && has_operand(*instruction.form, RegisterClass::zmm);
  });
}

ResourceLimits resource_limits_of(const Path& path, const FormCosts& costs,
                                  const Microarchitecture& uarch) {
  return ResourceCounter(path, costs, uarch).count();
}

void add_chain_limits(const std::array<CriticalChain, 2>& chains, std::vector<Limit>& limits) {
  const auto add = [&](const CriticalChain& chain, std::string what) {
    if (chain.has_store || chain.has_load)
      what += chain.has_store ? " through memory" : " through the load";
    limits.push_back({LimitKind::dependency, chain.cycles, std::move(what), chain.rows});
    // Forwarding a store takes longer where the core guesses wrongly which store a load needs.
    constexpr double slowest_forwarding = 1.5;
    if (chain.has_store && !chain.link)
      limits.back().most_cycles = chain.cycles * slowest_forwarding;
  };
  add(chains[1], "a shorter chain");
  add(chains[0], "the chain");
}

}  // namespace uopscope

#include "analysis/self_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "instr_db/catalogue.h"
#include "instr_db/microarchitecture.h"
#include "instr_db/port_usage.h"
#include "support/text.h"

namespace uopscope {
namespace {

std::string figure_text(double value) {
  return to_string(FigureRange{value});
}

int widest_vector_bits(const Form& form) {
  int bits = 0;
  for (const Operand& operand : form.operands) {
    if (operand.is_memory()) {
      bits = std::max<int>(bits, operand.bits);
    }
    if (operand.register_class == RegisterClass::ymm) {
      bits = std::max(bits, 256);
    }
    if (operand.register_class == RegisterClass::zmm) {
      bits = std::max(bits, 512);
    }
  }
  return form.encoding == Encoding::legacy ? 0 : bits;
}

// Whether ports and the core's width are all that can limit a stream of this form. They are not
// for dividers, for state that chains one instance to the next, or for memory, microcode,
// jumps and immediates that slow the decoders.
bool only_ports_can_limit(const Form& form, const Figures& figures, const PortUsage& usage) {
  const bool has_other_operand = std::ranges::any_of(form.operands, [](const Operand& operand) {
    return operand.implicit || operand.fixed.exists() || operand.is_memory() ||
           operand.kind == OperandKind::relative || operand.register_class == RegisterClass::r8h ||
           operand.file() == RegisterFile::x87 ||
           (operand.kind == OperandKind::immediate && (operand.bits == 16 || operand.bits == 64));
  });
  const bool is_one_uop = uop_count(usage) == 1 && figures.uops.executed.value_or(1) < 1.5 &&
                          figures.uops.slots.value_or(1) < 1.5;
  const std::string& stated_limit = figures.bottleneck.kind;
  return is_one_uop && !has_other_operand && !form.operands.empty() && form.mnemonic != "jmp" &&
         form.flags_read == 0 && !contains(form.mnemonic, "div") &&
         !contains(form.mnemonic, "sqrt") && !figures.occupancy &&
         (stated_limit.empty() || stated_limit == "ports");
}

class EntryCheck {
 public:
  EntryCheck(const SourcedEntry& sourced, const Microarchitecture* uarch,
             const FeatureSet& features, const Margins& margins, std::vector<Discrepancy>& found)
      : entry_(*sourced.entry),
        figures_(entry_.figures),
        is_model_(sourced.table->source.kind == SourceKind::model),
        form_(find_form(entry_.form)),
        uarch_(uarch),
        features_(features),
        margins_(margins),
        found_(found) {}

  void run() {
    if (form_ == nullptr) {
      report(Aspect::entry, "this name", "one that `list` prints", "no such form");
    }
    if (!has_possible_values()) {
      return;
    }
    const auto usage = parse_port_usage(figures_.ports);
    if (usage) {
      check_uops(*usage);
      check_stated_port_throughput(*usage);
    }
    const Throughput& throughput = figures_.throughput;
    if (!cycles_per_instruction(throughput) || !throughput.unstable.empty()) {
      return;
    }
    const double fastest = std::min(throughput.loop.value_or(largest_possible_figure),
                                    throughput.unrolled.value_or(largest_possible_figure));
    check_width(fastest);
    if (usage && !usage->empty()) {
      check_ports(fastest, *usage);
    }
  }

 private:
  Discrepancy& report(Aspect aspect, std::string stated, std::string expected, std::string cause) {
    Discrepancy& item = found_.emplace_back(Discrepancy{.form = entry_.form,
                                                        .aspect = aspect,
                                                        .stated = std::move(stated),
                                                        .expected = std::move(expected),
                                                        .cause = std::move(cause)});
    if (entry_.about.contains("llvm_opcode")) {
      item.opcode = entry_.about.at("llvm_opcode");
    }
    return item;
  }

  void check_value(Aspect aspect, std::optional<double> value, bool may_be_zero) {
    if (!value ||
        ((*value > 0 || (*value == 0 && may_be_zero)) && *value <= largest_possible_figure)) {
      return;
    }
    report(aspect, fmt::to_string(*value),
           fmt::format("{} 0, up to {:g}", may_be_zero ? "from" : "over", largest_possible_figure),
           "an impossible value");
  }

  void check_values(const Figures& figures) {
    for (const Latency& latency : figures.latency) {
      check_value(Aspect::latency, latency.cycles, true);
      if ((latency.independent || latency.eliminated) && latency.cycles > 0) {
        report(Aspect::latency, figure_text(latency.cycles.value_or(0)), "0",
               "an independent or eliminated pair takes no time");
      }
    }
    check_value(Aspect::throughput, figures.throughput.loop, false);
    check_value(Aspect::throughput, figures.throughput.unrolled, false);
    check_value(Aspect::throughput, figures.throughput.from_ports, true);
    for (const auto count : {&Uops::slots, &Uops::executed, &Uops::mite, &Uops::ms}) {
      check_value(Aspect::uops, figures.uops.*count, true);
    }
    check_value(Aspect::ports, figures.occupancy, false);
    if (!figures.ports.empty() && !parse_port_usage(figures.ports)) {
      report(Aspect::ports, in_quotes(figures.ports), "a usage such as 1*p01+1*p5",
             "not port notation");
    }
  }

  bool has_possible_values() {
    const std::size_t before = found_.size();
    check_values(figures_);
    for (const Variant& variant : entry_.variants) {
      check_values(variant.figures);
    }
    return found_.size() == before;
  }

  // A model's count on a set of ports is the cycles that it holds them, which may exceed its uops.
  // It also counts uops that need no port, as of an eliminated move.
  void check_uops(const PortUsage& usage) {
    const auto executed = figures_.uops.executed;
    const int on_ports = uop_count(usage);
    if (!executed || margins_.uops.covers(*executed, on_ports)) {
      return;
    }
    if (is_model_ && (on_ports > *executed || on_ports == 0)) {
      return;
    }
    report(Aspect::uops, figure_text(*executed) + " executed",
           fmt::format("{} from {}", on_ports, figures_.ports),
           on_ports < *executed ? "more uops than the ports account for"
                                : "fewer uops than the ports account for");
  }

  void check_stated_port_throughput(const PortUsage& usage) {
    const auto stated = figures_.throughput.from_ports;
    const double implied = implied_throughput(usage);
    const FigureRange possible{implied, implied * std::max(figures_.occupancy.value_or(1), 1.0)};
    if (!stated || margins_.throughput.covers(FigureRange{*stated}, possible)) {
      return;
    }
    report(Aspect::throughput, figure_text(*stated) + " from ports",
           figure_text(implied) + " from " + figures_.ports,
           "the throughput from ports is not what the ports imply");
  }

  void check_width(double cycles) {
    if (uarch_ == nullptr) {
      return;
    }
    // Some cores are wider in uops than in instructions, so a form's further slots prove little.
    const double width = uarch_->core.dispatch_width;
    const double least = std::max(1 / width, figures_.uops.slots.value_or(1) / (width + 1));
    if (cycles > least || margins_.throughput.covers(cycles, least)) {
      return;
    }
    // Hints such as endbr64 are NOPs to the core.
    const bool does_nothing = uarch_->core.fuses_nops && figures_.ports == "none" &&
                              form_ != nullptr &&
                              std::ranges::none_of(form_->operands, &Operand::written);
    const bool is_nop = does_nothing || (form_ != nullptr && form_->mnemonic == "nop" &&
                                         uarch_->vendor == Vendor::amd);
    report(Aspect::throughput, figure_text(cycles), "at least " + figure_text(least),
           is_nop ? "Zen cores fuse a NOP with its neighbour, so NOPs outrun the dispatch width"
                  : fmt::format("faster than a core that dispatches {} uops a cycle", width))
        .explained = is_nop;
  }

  void check_ports(double cycles, const PortUsage& usage) {
    constexpr double beyond_scheduling_slack = 1.45;
    const double implied = implied_throughput(usage);
    if (margins_.throughput.covers(cycles, implied)) {
      return;
    }
    const auto gap = [&](std::string cause) -> Discrepancy& {
      return report(Aspect::throughput, figure_text(cycles),
                    figure_text(implied) + " from " + figures_.ports, std::move(cause));
    };
    if (cycles < implied) {
      gap("faster than its ports allow");
      return;
    }
    if (form_ == nullptr || uarch_ == nullptr || figures_.throughput.upper_bound) {
      return;
    }
    const int bits = widest_vector_bits(*form_);
    // A model's ports already count the cycles. Alder Lake's figures for AVX-512, which it does not
    // officially have, are for pipes that are as wide as the vectors.
    const bool is_split =
        bits > uarch_->vector_datapath_bits && !is_model_ && features_.supports(form_->isa_set);
    const int passes = is_split ? bits / uarch_->vector_datapath_bits : 1;
    const double limit = std::max(implied * passes, 1.0 / uarch_->core.dispatch_width);
    if (passes > 1 && margins_.throughput.covers(cycles, limit)) {
      gap(fmt::format("{} has {}-bit pipes, so a {}-bit uop holds its pipe for {} cycles",
                      uarch_->display_name, uarch_->vector_datapath_bits, bits, passes))
          .explained = true;
    } else if (cycles > beyond_scheduling_slack * limit &&
               only_ports_can_limit(*form_, figures_, usage)) {
      gap("one uop that is slower than its ports explain: it holds its port, or a figure is wrong");
    }
  }

  const Entry& entry_;
  const Figures& figures_;
  bool is_model_;
  const Form* form_;
  const Microarchitecture* uarch_;
  const FeatureSet& features_;
  const Margins& margins_;
  std::vector<Discrepancy>& found_;
};

void add_repeated_forms(const Table& table, std::vector<Discrepancy>& found) {
  std::unordered_set<std::string_view> seen;
  for (const Entry& entry : table.forms) {
    if (seen.insert(entry.form).second) {
      continue;
    }
    found.push_back({.form = entry.form,
                     .stated = "a second entry",
                     .expected = "one",
                     .cause = "listed more than once; the first entry is used"});
  }
}

}  // namespace

CrossCheck check_against_itself(std::span<const Table> tables, const Margins& margins) {
  const std::vector<SourcedEntry> entries = best_entries(tables);
  CrossCheck check{entries.size()};
  const Microarchitecture* uarch =
      tables.empty() ? nullptr : find_microarchitecture(tables.front().uarch);
  const FeatureSet features = uarch != nullptr ? uarch->features() : FeatureSet();
  for (const SourcedEntry& entry : entries) {
    EntryCheck(entry, uarch, features, margins, check.discrepancies).run();
  }
  for (const Table& table : tables) {
    add_repeated_forms(table, check.discrepancies);
  }
  return check;
}

}  // namespace uopscope

#include "analysis/snippet/critical_chain.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "instr_db/table_entries.h"

namespace uopscope {
namespace {

// What a table's one latency for a whole form includes for the load, if it does not say.
constexpr double usual_integer_load = 5;
constexpr double usual_vector_load = 7;

// A register, a group of flags that are renamed together, or the instruction's memory operand.
using Location = int;
constexpr Location carry_location = 1000;
constexpr Location other_flags_location = 1001;
constexpr Location memory_location = 1002;

struct ChainEnd {
  std::string name;
  Location location = 0;
  Register reg;
  bool is_address = false;
  // The instruction does not read it, though a core may wait for it.
  bool is_false_input = false;
};

struct ChainEdge {
  ChainEnd from;
  double cycles = 0;
};

struct ChainOutput {
  ChainEnd to;
  std::vector<ChainEdge> edges;
};

ChainEnd register_end(std::string name, Register reg) {
  constexpr int file_size = 32;
  return {std::move(name), static_cast<int>(file_of(reg.kind)) * file_size + reg.index, reg};
}

void add_flag_ends(FlagSet flags, std::vector<ChainEnd>& ends) {
  if ((flags & carry_flag) != 0) ends.push_back({"flags", carry_location});
  if ((flags & ~carry_flag) != 0) ends.push_back({"flags", other_flags_location});
}

// The stack engine tracks rsp for push, pop, call and ret.
bool is_stack_pointer(const Operand& operand) {
  return operand.implicit && operand.is_register() && operand.fixed == rsp;
}

std::vector<ChainEnd> inputs_of(const Instruction& instruction) {
  std::vector<ChainEnd> inputs;
  const Form& form = *instruction.form;
  for (std::size_t i = 0; i < form.operands.size() && form.mnemonic != "nop"; ++i) {
    const Operand& operand = form.operands[i];
    const Argument& argument = instruction.arguments.at(i);
    if (operand.is_register() && !is_stack_pointer(operand)) {
      const bool keeps_part = operand.file() == RegisterFile::gpr && operand.bits < 32;
      inputs.push_back(register_end(operand.name, argument.reg));
      inputs.back().is_false_input = !operand.read && !keeps_part;
    } else if (operand.is_memory() || operand.kind == OperandKind::address) {
      for (const auto& [part, reg] :
           {std::pair{".base", argument.reg}, {".index", argument.index}}) {
        if (!reg.exists()) continue;
        inputs.push_back(register_end(operand.name + part, reg));
        inputs.back().is_address = operand.is_memory();
      }
      if (operand.is_memory() && operand.read) inputs.push_back({operand.name, memory_location});
    }
  }
  add_flag_ends(form.flags_read, inputs);
  return inputs;
}

std::vector<ChainEnd> outputs_of(const Instruction& instruction) {
  std::vector<ChainEnd> outputs;
  const Form& form = *instruction.form;
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    const Operand& operand = form.operands[i];
    if (!operand.written || is_stack_pointer(operand)) continue;
    outputs.push_back(operand.is_memory()
                          ? ChainEnd{operand.name, memory_location}
                          : register_end(operand.name, instruction.arguments.at(i).reg));
  }
  add_flag_ends(form.flags_written, outputs);
  return outputs;
}

const Latency* pair_in(const Figures& figures, std::string_view from, std::string_view to) {
  const auto pair = std::ranges::find_if(figures.latency, [&](const Latency& latency) {
    return latency.from == from && latency.to == to && latency.cycles;
  });
  return pair == figures.latency.end() ? nullptr : &*pair;
}

class EdgeCosts {
 public:
  EdgeCosts(const Form& form, const Entry* entry, bool renames_memory)
      : form_(&form),
        renames_memory_(renames_memory),
        figures_(entry != nullptr ? entry->figures : Figures{}) {}

  // Nothing if the output does not wait for the input.
  [[nodiscard]] std::optional<double> between(const ChainEnd& from, const ChainEnd& to) const {
    const bool stores = to.location == memory_location;
    const bool loads = from.location == memory_location;
    if (from.is_address && stores) return std::nullopt;
    if (loads && renames_memory_) return without_load() - (only_moves() ? 1 : 0);
    const Latency* pair = pair_in(figures_, from.name, to.name);
    if (pair != nullptr && pair->independent) return std::nullopt;
    if (from.is_false_input && (pair == nullptr || from.name != to.name)) return std::nullopt;
    // A store's own figure is a round trip, whose time is counted at the load.
    if (stores && !loads) return only_moves() ? 0 : 1;
    if (pair != nullptr && (!loads || stores)) return pair->cycles;
    if (!loads && !from.is_address) return without_load();
    return with_load(to);
  }

 private:
  [[nodiscard]] bool only_moves() const {
    return std::ranges::none_of(form_->operands,
                                [](const Operand& operand) {
                                  return operand.read && operand.written &&
                                         !is_stack_pointer(operand);
                                }) &&
           (form_->mnemonic.find("mov") != std::string::npos || form_->mnemonic == "push" ||
            form_->mnemonic == "pop");
  }

  [[nodiscard]] double usual_load() const {
    const bool is_vector = std::ranges::any_of(form_->operands, [](const Operand& operand) {
      return operand.file() == RegisterFile::vector;
    });
    return is_vector ? usual_vector_load : usual_integer_load;
  }

  [[nodiscard]] double with_load(const ChainEnd& to) const {
    for (const Latency& latency : figures_.latency) {
      if (latency.from.ends_with(".base") && latency.to == to.name && latency.cycles)
        return *latency.cycles;
    }
    const Latency* slowest = slowest_latency(figures_);
    return slowest != nullptr ? *slowest->cycles : usual_load();
  }

  [[nodiscard]] double without_load() const {
    if (const Latency* pair = pair_in(figures_, "registers", "result")) return *pair->cycles;
    const Latency* slowest = slowest_latency(figures_);
    if (slowest == nullptr) return 1;
    const bool has_memory = std::ranges::any_of(form_->operands, &Operand::is_memory);
    return has_memory ? std::max(*slowest->cycles - usual_load(), 1.0) : *slowest->cycles;
  }

  const Form* form_;
  bool renames_memory_;
  Figures figures_;
};

std::vector<ChainOutput> edges_of(const Instruction& instruction, const FormCosts& costs,
                                  bool renames_memory) {
  if (instruction.form == nullptr) return {};
  const EdgeCosts edge_costs(*instruction.form, entry_for(instruction, costs), renames_memory);
  const std::vector<ChainEnd> inputs =
      is_idiom(instruction, costs) ? std::vector<ChainEnd>{} : inputs_of(instruction);
  std::vector<ChainOutput> outputs;
  for (const ChainEnd& to : outputs_of(instruction)) {
    outputs.push_back({to});
    for (const ChainEnd& from : inputs) {
      if (const auto cycles = edge_costs.between(from, to))
        outputs.back().edges.push_back({from, *cycles});
    }
  }
  return outputs;
}

// One result, and the input that it waited for longest.
struct ChainValue {
  double ready = 0;
  const PathStep* step = nullptr;
  const ChainOutput* output = nullptr;
  const ChainEdge* edge = nullptr;
  std::size_t source = 0;  // Value 0 stands for all that were there at the start.
};

// Every value made so far, and which of them each register and address holds.
struct ChainState {
  std::vector<ChainValue> values = std::vector<ChainValue>(1);
  std::vector<std::size_t> registers = std::vector<std::size_t>(memory_location);
  std::unordered_map<std::uint64_t, std::size_t> memory;

  [[nodiscard]] ChainValue result_of(const PathStep& step, const ChainOutput& output) const {
    ChainValue value{.step = &step, .output = &output};
    for (const ChainEdge& edge : output.edges) {
      const bool is_load = edge.from.location == memory_location;
      if (is_load && !memory.contains(step.address)) continue;
      const std::size_t source = is_load ? memory.at(step.address) : registers[edge.from.location];
      if (value.edge != nullptr && values[source].ready + edge.cycles <= value.ready) continue;
      value = {values[source].ready + edge.cycles, &step, &output, &edge, source};
    }
    return value;
  }
};

std::vector<ChainValue> run_path(const Path& path,
                                 const std::vector<std::vector<ChainOutput>>& rows) {
  ChainState state;
  for (const PathStep& step : path.steps) {
    const std::size_t first = state.values.size();
    for (const ChainOutput& output : rows[step.row])
      state.values.push_back(state.result_of(step, output));
    for (std::size_t i = first; i < state.values.size(); ++i) {
      const Location location = state.values[i].output->to.location;
      if (location != memory_location) {
        state.registers[location] = i;
      } else if (step.address != 0) {
        state.memory[step.address] = i;
      }
    }
  }
  return std::move(state.values);
}

// For each output, how fast its time grows from the middle of the path on, and its last value.
std::multimap<double, std::size_t, std::greater<>> growth_rates(
    const std::vector<ChainValue>& values, int iterations) {
  std::map<std::pair<std::size_t, Location>, std::pair<std::size_t, std::size_t>> spans;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i].step->iteration < iterations / 2 - 1) continue;
    spans.try_emplace({values[i].step->row, values[i].output->to.location}, i, i)
        .first->second.second = i;
  }
  std::multimap<double, std::size_t, std::greater<>> rates;
  for (const auto& [output, span] : spans) {
    const auto [first, last] = span;
    const int apart = values[last].step->iteration - values[first].step->iteration;
    if (apart >= std::max(iterations / 3, 1))
      rates.emplace((values[last].ready - values[first].ready) / apart, last);
  }
  return rates;
}

// Follows each value back through what it waited for. Only a chain itself recurs on the way; what
// leads into it and out of it is passed once.
CriticalChain chain_behind(const std::vector<ChainValue>& values,
                           const std::vector<std::size_t>& ends) {
  std::set<std::size_t> passed;
  std::map<const ChainOutput*, int> visits;
  for (std::size_t at : ends) {
    for (; at != 0 && passed.insert(at).second; at = values[at].source) ++visits[values[at].output];
  }
  CriticalChain chain;
  std::set<std::size_t> rows;
  int most_visits = 0;
  for (const std::size_t at : passed) {
    const ChainValue& value = values[at];
    if (visits[value.output] < 3 || value.source == 0) continue;
    rows.insert(value.step->row);
    chain.has_load = chain.has_load || value.edge->from.is_address;
    chain.has_store = chain.has_store || value.edge->from.location == memory_location;
    const Register reg = value.output->to.reg;
    const bool can_link = reg.exists() && (file_of(reg.kind) == RegisterFile::gpr ||
                                           file_of(reg.kind) == RegisterFile::vector);
    if (can_link && visits[value.output] > most_visits) {
      most_visits = visits[value.output];
      chain.link = {value.step->row, reg};
    }
  }
  chain.rows.assign(rows.begin(), rows.end());
  return chain;
}

}  // namespace

std::array<CriticalChain, 2> critical_chains_of(const Path& path, const FormCosts& costs,
                                                bool renames_memory) {
  std::vector<std::vector<ChainOutput>> edges;
  edges.reserve(path.instructions.size());
  for (const Instruction& instruction : path.instructions) {
    edges.push_back(edges_of(instruction, costs, renames_memory));
  }
  const std::vector<ChainValue> values = run_path(path, edges);
  const auto rates = growth_rates(values, path.iterations);
  std::array<CriticalChain, 2> chains;
  auto rate = rates.begin();
  for (CriticalChain& chain : chains) {
    if (rate == rates.end() || rate->first <= 0) break;
    constexpr double tied = 0.96;
    const double cycles = rate->first;
    std::vector<std::size_t> ends;
    for (; rate != rates.end() && rate->first >= tied * cycles; ++rate)
      ends.push_back(rate->second);
    chain = chain_behind(values, ends);
    chain.cycles = cycles;
  }
  // A result that is still catching up with the slowest chain is no chain of its own.
  if (std::ranges::includes(chains[0].rows, chains[1].rows)) chains[1] = {};
  return chains;
}

}  // namespace uopscope

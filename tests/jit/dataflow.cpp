#include "tests/jit/dataflow.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

namespace uopscope {
namespace {

// A register, a flag or an address, as one number.
using Place = std::int64_t;
constexpr Place first_flag = 1000;
constexpr Place first_x87_slot = 2000;
constexpr int no_path = -1'000'000;

struct Access {
  Place place;
  std::string end;  // Its name as the end of a latency.
};

struct Effects {
  std::vector<Access> reads;
  std::vector<Access> writes;
  // Destinations that the architecture does not read, but that a core might wait for.
  std::vector<Access> overwritten;
};

Place place_of(ZydisRegister reg) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
  return whole == ZYDIS_REGISTER_NONE ? reg : whole;
}

bool holds_data(ZydisRegister reg) {
  const ZydisRegisterClass kind = ZydisRegisterGetClass(reg);
  return (kind >= ZYDIS_REGCLASS_GPR8 && kind <= ZYDIS_REGCLASS_ZMM) || kind == ZYDIS_REGCLASS_MASK;
}

int pushes_on_x87(std::string_view name) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
  };
  if (!name.starts_with('f') ||
      is_one_of({"fldcw", "fldenv", "fnop", "fincstp", "fdecstp", "ffreep"}) ||
      name.ends_with("_nop"))
    return 0;
  if (name.starts_with("fld") || is_one_of({"fild", "fbld", "fptan", "fsincos", "fxtract"}))
    return 1;
  if (name.ends_with("pp")) return -2;
  return name.ends_with('p') || is_one_of({"fstpnce", "fpatan", "fyl2x", "fyl2xp1"}) ? -1 : 0;
}

bool is_zero_idiom(const DecodedLine& line) {
  return line.instruction.mnemonic == ZYDIS_MNEMONIC_XOR &&
         line.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
         line.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
         line.operands[0].reg.value == line.operands[1].reg.value;
}

// Knows enough of the machine's state to tell which place an operand is.
class PlaceTracker {
 public:
  // Kernels keep their pointers as set-up left them, and only the stack pointer moves.
  void note_constants(const DecodedLine& line, bool is_setup) {
    const auto& [first, second] = std::tie(line.operands[0], line.operands[1]);
    if (line.instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
        first.type == ZYDIS_OPERAND_TYPE_REGISTER && second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
        (is_setup || first.reg.value == ZYDIS_REGISTER_ESP)) {
      values_[place_of(first.reg.value)] = second.imm.value.s;
    }
  }

  Effects effects_of(const DecodedLine& line) {
    const std::string_view mnemonic = ZydisMnemonicGetString(line.instruction.mnemonic);
    const int pushed = pushes_on_x87(mnemonic);
    Effects effects;
    int number = 0;
    for (const ZydisDecodedOperand& operand :
         std::span(line.operands).first(line.instruction.operand_count)) {
      const bool is_mask = operand.encoding == ZYDIS_OPERAND_ENCODING_MASK;
      const bool is_hidden = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
      std::string name = is_mask ? "mask" : "";
      if (!is_mask && !is_hidden) name = "op" + std::to_string(++number);
      if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && mnemonic != "nop")
        add_memory(effects, line, operand, name);
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && holds_data(operand.reg.value) &&
          mnemonic != "nop") {
        add_register(effects, line, operand,
                     name.empty() ? ZydisRegisterGetString(operand.reg.value) : name, pushed);
      }
    }
    add_flags(effects, line);
    x87_top_ -= pushed;
    if (is_zero_idiom(line)) effects.reads.clear();
    return effects;
  }

  // An exchange renames; it makes neither value depend on the other.
  [[nodiscard]] Place x87_slot(int position) const {
    return first_x87_slot + ((x87_top_ + position) & 7);
  }

 private:
  void add_register(Effects& effects, const DecodedLine& line, const ZydisDecodedOperand& operand,
                    const std::string& name, int pushed) const {
    const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
    const auto place = [&](int shift) {
      return kind == ZYDIS_REGCLASS_X87 ? x87_slot(operand.reg.value - ZYDIS_REGISTER_ST0 - shift)
                                        : place_of(operand.reg.value);
    };
    const bool writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    const bool merges = (operand.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0 ||
                        kind == ZYDIS_REGCLASS_GPR8 || kind == ZYDIS_REGCLASS_GPR16 ||
                        (kind == ZYDIS_REGCLASS_XMM && operand.size < 128 &&
                         line.instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY);
    const bool reads =
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 || (writes && merges);
    // The stack engine keeps rsp off the chains.
    if (place(0) == ZYDIS_REGISTER_RSP) return;
    // cbw's ax holds its input al, and is no second input.
    const bool holds_an_input =
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) == 0 &&
        operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
        std::ranges::any_of(
            std::span(line.operands).first(line.instruction.operand_count), [&](const auto& other) {
              return &other != &operand && other.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                     place_of(other.reg.value) == place(0);
            });
    if (!holds_an_input) (reads ? effects.reads : effects.overwritten).push_back({place(0), name});
    if (writes) effects.writes.push_back({place(std::max(pushed, 0)), name});
  }

  void add_memory(Effects& effects, const DecodedLine& line, const ZydisDecodedOperand& operand,
                  std::string name) {
    const ZydisRegister base = operand.mem.base;
    const bool is_hidden = name.empty();
    if (is_hidden) name = std::string("[") + ZydisRegisterGetString(base) + "]";
    if (holds_data(base) && base != ZYDIS_REGISTER_RSP) {
      effects.reads.push_back(
          {place_of(base), is_hidden ? ZydisRegisterGetString(base) : name + ".base"});
      // Zydis does not list the pointers of cmps and scas as written.
      if (line.instruction.meta.category == ZYDIS_CATEGORY_STRINGOP)
        effects.writes.push_back(effects.reads.back());
    }
    if (holds_data(operand.mem.index)) {
      effects.reads.push_back(
          {place_of(operand.mem.index),
           is_hidden ? ZydisRegisterGetString(operand.mem.index) : name + ".index"});
    }
    const bool writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    const bool is_stack = is_hidden && base == ZYDIS_REGISTER_RSP;
    if (is_stack && writes) values_[base] -= operand.size / 8;
    const Place address = (holds_data(base) ? values_[place_of(base)] : 0) + operand.mem.disp.value;
    if (is_stack && !writes) values_[base] += operand.size / 8;
    if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0)
      effects.reads.push_back({address + first_address, name});
    if (writes) effects.writes.push_back({address + first_address, name});
  }

  static void add_flags(Effects& effects, const DecodedLine& line) {
    const ZydisAccessedFlags* flags = line.instruction.cpu_flags;
    if (flags == nullptr) return;
    const bool is_conditional = std::ranges::any_of(
        std::span(line.operands).first(line.instruction.operand_count), [](const auto& operand) {
          return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                 operand.reg.value == ZYDIS_REGISTER_RFLAGS &&
                 (operand.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0;
        });
    const auto written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    const auto read = flags->tested | (is_conditional ? flags->modified : 0);
    for (const unsigned bit : {0U, 2U, 6U, 7U, 11U}) {
      if (((read >> bit) & 1U) != 0) effects.reads.push_back({first_flag + bit, "flags"});
      if (((written >> bit) & 1U) != 0) effects.writes.push_back({first_flag + bit, "flags"});
    }
  }

  static constexpr Place first_address = 10'000;

  std::map<Place, std::int64_t> values_{{ZYDIS_REGISTER_RSP, 0x700f'0000}};
  int x87_top_ = 0;
};

// Gives each output the length of the longest path to it, and returns the longest of all.
template <typename Weight>
int propagate(std::unordered_map<Place, int>& depth, const Effects& effects, const Weight& weight,
              std::size_t line) {
  std::vector<std::pair<int, Place>> results;
  for (const Access& write : effects.writes) {
    int longest = 0;
    for (const Access& read : effects.reads) {
      longest = std::max(longest, depth[read.place] + weight(line, read.end, write.end, true));
    }
    for (const Access& old : effects.overwritten) {
      longest = std::max(longest, depth[old.place] + weight(line, old.end, write.end, false));
    }
    results.emplace_back(longest, write.place);
  }
  // Where two outputs share a register, the longer path counts.
  std::ranges::sort(results);
  for (const auto& [longest, place] : results) depth[place] = longest;
  return results.empty() ? 0 : results.back().first;
}

}  // namespace

std::vector<DecodedLine> decode_lines(std::span<const std::uint8_t> code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::vector<DecodedLine> lines;
  while (!code.empty()) {
    DecodedLine& line = lines.emplace_back();
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &line.instruction,
                                           line.operands.data()))) {
      throw std::runtime_error("the kernel holds bytes that are no instruction");
    }
    code = code.subspan(line.instruction.length);
  }
  return lines;
}

Dataflow::Dataflow(const Kernel& kernel)
    : setup_(decode_lines(std::span(kernel.code).first(kernel.body_begin))),
      body_(decode_lines(
          std::span(kernel.code).subspan(kernel.body_begin, kernel.body_end - kernel.body_begin))) {
}

// `weight(line, read, write, is_architectural)` gives an edge's length, or no_path.
template <typename Weight>
double Dataflow::growth(Weight weight, bool loop_writes_flags) const {
  constexpr int trips = 8;
  PlaceTracker tracker;
  for (const DecodedLine& line : setup_) {
    tracker.note_constants(line, true);
    (void)tracker.effects_of(line);
  }
  std::unordered_map<Place, int> depth;
  std::array<int, trips> deepest{};
  for (int& deepest_in_trip : deepest) {
    for (std::size_t i = 0; i < body_.size(); ++i) {
      const DecodedLine& line = body_[i];
      tracker.note_constants(line, false);
      const Effects effects = tracker.effects_of(line);
      if (line.instruction.mnemonic == ZYDIS_MNEMONIC_FXCH && !weight.is_subject(i)) {
        std::swap(depth[tracker.x87_slot(0)], depth[tracker.x87_slot(1)]);
        continue;
      }
      deepest_in_trip = std::max(deepest_in_trip, propagate(depth, effects, weight, i));
    }
    for (const unsigned bit : {2U, 6U, 7U, 11U}) {
      if (loop_writes_flags) depth[first_flag + bit] = 0;
    }
  }
  return 2.0 * (deepest.back() - deepest[trips / 2 - 1]) / trips;
}

namespace {

struct PairWeight {
  Dataflow::Subject subject;
  const Dataflow::Pair* pair;
  // Of the named pair's edge, and of the subject's others and the helpers'.
  int named;
  int other_subject;
  int helper;

  [[nodiscard]] bool is_subject(std::size_t line) const {
    return line % subject.period == subject.position;
  }

  int operator()(std::size_t line, const std::string& from, const std::string& to,
                 bool is_architectural) const {
    if (is_subject(line) && from == pair->from && to == pair->to) return named;
    if (!is_architectural) return no_path;
    return is_subject(line) ? other_subject : helper;
  }
};

struct MnemonicWeight {
  const std::vector<DecodedLine>* body;
  ZydisMnemonic mnemonic;

  [[nodiscard]] static bool is_subject(std::size_t /*line*/) { return false; }

  int operator()(std::size_t line, const std::string& /*from*/, const std::string& /*to*/,
                 bool is_architectural) const {
    return is_architectural ? static_cast<int>((*body)[line].instruction.mnemonic == mnemonic)
                            : no_path;
  }
};

}  // namespace

double Dataflow::passes_through(const Subject& subject, const Pair& pair) const {
  return growth(PairWeight{subject, &pair, 1, no_path, 0}, true);
}

double Dataflow::longest_other_chain(const Subject& subject, const Pair& pair) const {
  return growth(PairWeight{subject, &pair, no_path, 1, 1}, false);
}

double Dataflow::longest_chain_of(ZydisMnemonic mnemonic) const {
  return growth(MnemonicWeight{&body_, mnemonic}, false);
}

}  // namespace uopscope

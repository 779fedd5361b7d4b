#include "instr_db/written_instruction.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "instr_db/reader_limits.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

using Synonyms = std::map<std::string_view, std::string_view>;

const std::map<std::string_view, Prefix> prefix_by_word{
    {"lock", Prefix::lock}, {"rep", Prefix::rep},     {"repe", Prefix::repe},
    {"repz", Prefix::repe}, {"repne", Prefix::repne}, {"repnz", Prefix::repne}};

const Synonyms condition_synonyms{{"e", "z"},   {"ne", "nz"}, {"c", "b"},   {"nae", "b"},
                                  {"ae", "nb"}, {"nc", "nb"}, {"na", "be"}, {"a", "nbe"},
                                  {"pe", "p"},  {"po", "np"}, {"nge", "l"}, {"ge", "nl"},
                                  {"ng", "le"}, {"g", "nle"}};

const Synonyms mnemonic_synonyms{{"sal", "shl"},
                                 {"loopz", "loope"},
                                 {"loopnz", "loopne"},
                                 {"wait", "fwait"},
                                 {"xlatb", "xlat"},
                                 {"movabs", "mov"},
                                 {"retn", "ret"},
                                 {"fcompi", "fcomip"},
                                 {"fucompi", "fucomip"},
                                 {"pushf", "pushfq"},
                                 {"popf", "popfq"},
                                 {"pcmpestri64", "pcmpestriq"},
                                 {"pcmpestrm64", "pcmpestrmq"},
                                 {"vpcmpestri64", "vpcmpestriq"},
                                 {"vpcmpestrm64", "vpcmpestrmq"}};

const Synonyms uops_info_mnemonics{{"pushf", "pushfw"}, {"popf", "popfw"}};

// Parts of uops.info's names that the form's name does not repeat, and what they add to it.
const Synonyms uops_info_tags{{"near", ""},
                              {"sse4", ""},
                              {"cr", ""},
                              {"dr", ""},
                              {"exclusive", ""},
                              {"r0", ""},
                              {"r4", "REX prefix"},
                              {"rex64", "REX.W prefix"},
                              {"norex", "no REX prefix"},
                              {"w", "16-bit operand size"},
                              {"er", "embedded rounding"},
                              {"sae", "exceptions suppressed"}};

const Synonyms lea_shape_tags{{"b", "b"},    {"r", "rip"}, {"i", "i"},
                              {"is", "i*s"}, {"d8", "d8"}, {"d32", "d32"}};

// Assemblers fold an immediate into these mnemonics: vcmpltps is vcmpps with 1.
struct ImmediateInMnemonic {
  std::string_view stem;
  std::string_view infixes;
  std::string_view endings;
};
constexpr std::string_view float_predicates = "eq lt le unord neq nlt nle ord nge ngt ge gt";
constexpr std::array<ImmediateInMnemonic, 6> immediates_in_mnemonics{{
    {"cmp", float_predicates, "ps pd ss sd"},
    {"vcmp", float_predicates, "ps pd ph ss sd sh"},
    {"vpcmp", "lt le neq nlt nle", "b w d q ub uw ud uq"},
    {"vpcmp", "eq", "ub uw ud uq"},
    {"pclmul", "lql hql lqh hqh", "qdq"},
    {"vpclmul", "lql hql lqh hqh", "qdq"},
}};

std::string_view synonym_in(const Synonyms& synonyms, std::string_view word) {
  const auto found = synonyms.find(word);
  return found == synonyms.end() ? word : found->second;
}

std::string standard_mnemonic(std::string_view mnemonic, Dialect dialect) {
  if (dialect == Dialect::uops_info) {
    mnemonic = synonym_in(uops_info_mnemonics, mnemonic);
  }
  for (const std::string_view stem : {"j", "cmov", "set"}) {
    if (!mnemonic.starts_with(stem)) {
      continue;
    }
    return std::string(stem).append(synonym_in(condition_synonyms, mnemonic.substr(stem.size())));
  }
  return std::string(synonym_in(mnemonic_synonyms, mnemonic));
}

void unfold_immediate(WrittenInstruction& written) {
  for (const auto& [stem, infixes, endings] : immediates_in_mnemonics) {
    if (!written.mnemonic.starts_with(stem)) {
      continue;
    }
    const std::string_view rest = std::string_view(written.mnemonic).substr(stem.size());
    for (const std::string_view infix : split_words(infixes)) {
      if (!rest.starts_with(infix)) {
        continue;
      }
      for (const std::string_view ending : split_words(endings)) {
        if (rest.substr(infix.size()) != ending) {
          continue;
        }
        written.mnemonic = std::string(stem).append(ending);
        if (!written.operands.empty()) {
          written.operands.push_back(parse_written_operand("i8"));
        }
        return;
      }
    }
  }
}

// uops.info tells two encodings of one form apart by opcode. Assemblers emit the one whose first
// operand is in ModRM.rm for integer instructions, and the load for vector moves.
bool is_second_encoding(std::string_view mnemonic, std::int64_t opcode) {
  const bool is_vector = mnemonic.size() > 3;
  const std::int64_t last = opcode & 0xFF;
  if (!is_vector) {
    return (last & 2) != 0;
  }
  return last == 0x11 || last == 0x29 || last == 0x7F || last == 0xD6;
}

// False if `tag` is not one of uops.info's.
bool read_uops_info_tag(std::string_view tag, WrittenInstruction& written) {
  if (const auto prefix = prefix_by_word.find(tag); prefix != prefix_by_word.end()) {
    written.prefix = prefix->second;
  } else if (tag == "evex" || tag == "vex") {
    written.encoding = tag == "evex" ? Encoding::evex : Encoding::vex;
  } else if (tag == "z") {
    written.zeroing = true;
  } else if (const auto known = uops_info_tags.find(tag); known != uops_info_tags.end()) {
    if (!known->second.empty()) {
      written.peculiarities.emplace_back(known->second);
    }
  } else if (const auto opcode = parse_integer(tag, 16); opcode && tag.size() % 2 == 0) {
    if (is_second_encoding(written.mnemonic, *opcode)) {
      written.peculiarities.push_back("opcode " + to_upper(tag));
    }
  } else {
    return false;
  }
  return true;
}

// Reads "vaddps_evex_z", or with operands too, "vaddps_z_zmm_k_zmm_m32_1to16". Returns the address
// that a name such as "lea_b_i_d8" describes.
std::string read_underscored_name(std::string_view name, WrittenInstruction& written,
                                  std::vector<std::string>& operands) {
  const std::vector<std::string_view> parts = split(name, '_');
  written.mnemonic = parts[0];
  // MOVSD_XMM and CMPSD_XMM are the SSE namesakes of two string instructions.
  const std::size_t sse_operands = parts[0] == "movsd" ? 2 : 3;
  const bool has_xmm_tag = (parts[0] == "movsd" || parts[0] == "cmpsd") && parts.size() > 1 &&
                           parts[1] == "xmm" && parts.size() - 1 + operands.size() > sse_operands;
  std::vector<std::string_view> address;
  std::size_t next = has_xmm_tag ? 2 : 1;
  for (; next < parts.size(); ++next) {
    if (parts[0] == "lea" && lea_shape_tags.contains(parts[next])) {
      address.push_back(lea_shape_tags.at(parts[next]));
    } else if (!read_uops_info_tag(parts[next], written)) {
      break;
    }
  }
  for (; next < parts.size(); ++next) {
    if (!operands.empty() && (operands.back() == "vsib" || parts[next].starts_with("1to"))) {
      operands.back().append("_").append(parts[next]);
    } else {
      operands.emplace_back(parts[next]);
    }
  }
  return address.empty() ? "" : "[" + join(address, "+") + "]";
}

// Takes out each "{...}" but a broadcast's, and notes what it says.
std::optional<std::string> without_decorations(std::string_view text, WrittenInstruction& written) {
  std::string plain;
  while (contains(text, "{")) {
    const std::size_t open = text.find('{');
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) {
      return std::nullopt;
    }
    const std::string_view word = trim(text.substr(open + 1, close - open - 1));
    plain += text.substr(0, open);
    if (word == "z") {
      written.zeroing = true;
    } else if (word == "k" || (word.size() == 2 && word[0] == 'k' && is_digit(word[1]))) {
      written.masked = word != "k0";
    } else if (word.ends_with("sae")) {
      written.encoding = Encoding::evex;
      read_uops_info_tag(word == "sae" ? "sae" : "er", written);
    } else if (word == "evex" || word == "vex") {
      read_uops_info_tag(word, written);
    } else if (word.starts_with("1to")) {
      plain = std::string(trim(plain)).append("{").append(word).append("}");
    } else {
      return std::nullopt;
    }
    text.remove_prefix(close + 1);
  }
  return plain.append(text);
}

std::string_view take_name_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t("));
  text = trim(text.substr(word.size()));
  return word;
}

std::vector<std::string> split_written_operands(std::string_view list) {
  if (list.starts_with('(') && list.ends_with(')')) {
    list = list.substr(1, list.size() - 2);
  }
  const bool spaces_separate = list.find_first_of(",[") == std::string_view::npos;
  std::vector<std::string> operands;
  for (const std::string_view operand : spaces_separate ? split_words(list) : split(list, ',')) {
    if (!trim(operand).empty()) {
      operands.emplace_back(operand);
    }
  }
  return operands;
}

// "r8" is a kind of register in "add r8, i8", and one register in "add r8, rax" or "add r8, 5".
void settle_r8(WrittenInstruction& written) {
  const bool has_form_by_one =
      contains(" rcl rcr rol ror sar shl shr ", " " + written.mnemonic + " ");
  const auto is_r8 = [](const WrittenOperand& operand) { return operand.text == "r8"; };
  const auto is_concrete = [&](const WrittenOperand& operand) {
    if (operand.register_class == RegisterClass::r8) {
      return false;
    }
    return operand.is_concrete() && !(operand.value == 1 && has_form_by_one);
  };
  if (std::ranges::none_of(written.operands, is_concrete)) {
    return;
  }
  for (WrittenOperand& operand : written.operands) {
    if (is_r8(operand)) {
      operand = {"", OperandKind::reg, RegisterClass::r64, 8};
    }
  }
}

}  // namespace

std::optional<WrittenInstruction> parse_written_instruction(std::string_view text,
                                                            Dialect dialect) {
  text = text.substr(0, text.find_first_of(";#"));
  if (text.size() > name_length_limit.most) {
    return std::nullopt;
  }
  WrittenInstruction written;
  std::string lower = to_lower(text);
  while (contains(lower, no_break_space)) {
    lower.replace(lower.find(no_break_space), no_break_space.size(), " ");
  }
  const auto plain = without_decorations(lower, written);
  if (!plain) {
    return std::nullopt;
  }
  std::string_view rest = *plain;
  std::string_view name = take_name_word(rest);
  if (const auto prefix = prefix_by_word.find(name); prefix != prefix_by_word.end()) {
    written.prefix = prefix->second;
    name = take_name_word(rest);
  }
  std::vector<std::string> operands = split_written_operands(rest);
  const std::string address = read_underscored_name(name, written, operands);
  if (!address.empty()) {
    operands.push_back(address);
  }
  for (const std::string& operand : operands) {
    written.operands.push_back(parse_written_operand(operand));
  }
  written.mnemonic = standard_mnemonic(written.mnemonic, dialect);
  unfold_immediate(written);
  settle_r8(written);
  return written;
}

}  // namespace uopscope

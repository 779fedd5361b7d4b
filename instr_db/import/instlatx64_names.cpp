#include "instr_db/import/instlatx64_names.h"

#include <algorithm>
#include <map>
#include <vector>

#include "support/text.h"

namespace uopscope {
namespace {

// AIDA64 shortens operands to fit its column.
const std::map<std::string_view, std::string_view> aida_abbreviations{
    {"x", "xmm"},  {"xm", "xmm"}, {"y", "ymm"},  {"ym", "ymm"},     {"z", "zmm"},
    {"zm", "zmm"}, {"im8", "i8"}, {"r8", "r8l"}, {"r32/r64", "r64"}};

bool is_upper_case(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_sequence(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    depth += (c == '[' ? 1 : 0) - (c == ']' ? 1 : 0);
    if (c == '+' && depth == 0) {
      return true;
    }
  }
  const auto mnemonics = std::ranges::count_if(split_words(text), [](std::string_view word) {
    return word.size() > 3 && word != "LOCK" && !word.starts_with("REP") &&
           std::ranges::all_of(word.substr(0, 4), is_upper_case);
  });
  return mnemonics > 1 || text.ends_with("pair") || text.starts_with("4x");
}

class AidaNameParser {
 public:
  AidaName parse(std::string_view text) {
    read_mnemonic(text);
    // "(x/1.0f)" is a remark, and "st(i)" is not.
    const std::size_t remark = text.starts_with('(') ? 0 : text.find(" (");
    const std::string_view operands = text.substr(0, remark);
    if (contains(" div idiv mul imul ", " " + name_.mnemonic + " ") && !contains(text, ",")) {
      const std::size_t space = std::min(text.find(' '), text.size());
      read_operand(text.substr(0, space));
      note(text.substr(space));
    } else {
      const bool has_commas = operands.find_first_of(",[{") != std::string_view::npos;
      for (const auto operand : has_commas ? split(operands, ',') : split_words(operands)) {
        read_operand(trim(operand));
      }
      note(text.substr(operands.size()));
    }
    name_.instruction += name_.mnemonic + " " + join(operands_, ", ");
    name_.special_case = join(cases_, ", ");
    if (numbers_.size() > 1) {
      const bool same = numbers_.back() == numbers_[numbers_.size() - 2];
      name_.registers = same ? RegisterChoice::same : RegisterChoice::distinct;
      name_.destination_is_apart = numbers_.rfind(numbers_[0]) == 0;
    }
    return name_;
  }

 private:
  void note(std::string_view remark) {
    remark = trim(remark);
    if (remark.starts_with('(') && remark.ends_with(')')) {
      remark = remark.substr(1, remark.size() - 2);
    }
    if (!remark.empty()) {
      cases_.push_back(join(split_words(remark), " "));
    }
  }

  // Takes the prefixes and the mnemonic off the front.
  void read_mnemonic(std::string_view& text) {
    while (name_.mnemonic.empty() && !text.empty()) {
      const std::string word = to_lower(text.substr(0, text.find(' ')));
      text = trim(text.substr(word.size()));
      if (word == "lock" || word.starts_with("rep")) {
        name_.instruction += word + " ";
      } else if (word == "asp") {
        note("32-bit address");
      } else if (is_digit(word[0])) {
        note(word);  // Repeated prefixes, as in "2x 0x66 NOP".
      } else {
        name_.mnemonic = word;
      }
    }
    // An x87 mnemonic ends in the precision, of which 80 bits is the default.
    for (const std::string_view precision : {"32", "64", "80"}) {
      if (!name_.mnemonic.starts_with('f') || !name_.mnemonic.ends_with(precision)) {
        continue;
      }
      name_.mnemonic.resize(name_.mnemonic.size() - 2);
      if (precision != "80") {
        note(std::string(precision) + "-bit precision");
      }
    }
    if (name_.mnemonic.starts_with("lnop")) {
      note(name_.mnemonic.substr(4) + " bytes");
      name_.mnemonic = "nop";
      operands_.emplace_back(text.ends_with("eax") ? "m32" : "m16");
      text = {};
    }
  }

  // "[m32 + 2]", "[mem16]", "[ym32]", "[r64 + r64 * 8 + disp8]"
  std::string memory_operand(std::string inside) {
    std::erase(inside, ' ');
    std::vector<std::string> terms;
    for (const std::string_view term : split(inside, '+')) {
      terms.emplace_back(term);
    }
    if (name_.mnemonic == "lea") {
      for (std::string& term : terms) {
        if (term.starts_with("disp")) {
          term.replace(0, 4, "d");
        }
        if (term.starts_with('r')) {
          term.replace(0, 3, &term == terms.data() ? "b" : "i");
        }
      }
      return "[" + join(terms, "+") + "]";
    }
    if (terms.size() > 1) {
      note("at offset " + terms[1]);
    }
    if (terms[0].starts_with("mem")) {
      return terms[0].replace(0, 3, "m");
    }
    return terms[0].starts_with('m') ? terms[0] : "vsib_" + terms[0].substr(0, 1) + "mm";
  }

  // "r1_32" is r32, and "xmm2" is xmm.
  std::string without_number(std::string word) {
    if (word.size() > 3 && word[0] == 'r' && word[2] == '_') {
      numbers_ += word[1];
      return word.erase(1, 2);
    }
    const bool is_numbered = word.size() > 1 && contains("kmxyz", word.substr(0, 1)) &&
                             contains("123", word.substr(word.size() - 1)) &&
                             !is_digit(word[word.size() - 2]);
    if (is_numbered) {
      numbers_ += word.back();
      word.pop_back();
    }
    return word;
  }

  void read_operand(std::string_view text) {
    // "<xmm0>" and "<edx:eax, ecx>" are implicit.
    if (text.empty() || text.starts_with('<') || text.ends_with('>')) {
      return;
    }
    const std::string mask(text.substr(std::min(text.find('{'), text.size())));
    std::string word = to_lower(trim(text.substr(0, text.size() - mask.size())));
    if (word.starts_with('[') && word.ends_with(']')) {
      word = memory_operand(word.substr(1, word.size() - 2));
    } else if (word.ends_with("_0")) {
      note("zero immediate");
      word.resize(word.size() - 2);
    } else if (word.starts_with("0x")) {
      note("immediate " + word);
    } else if (word == "al" || word == "ax" || word == "eax" || word == "rax") {
      note("with " + word);
    } else {
      word = without_number(word);
    }
    const auto full = aida_abbreviations.find(word);
    operands_.push_back(std::string(full == aida_abbreviations.end() ? word : full->second) + mask);
  }

  AidaName name_;
  std::vector<std::string> operands_;
  std::vector<std::string> cases_;
  std::string numbers_;
};

}  // namespace

std::optional<AidaName> parse_aida_name(std::string_view text) {
  if (is_sequence(text)) {
    return std::nullopt;
  }
  // The tag strays into the mnemonic in places: "V{EVEX} PMOVZXBW".
  constexpr std::string_view evex = "{EVEX}";
  const std::size_t tag = text.find(evex);
  if (tag == std::string_view::npos) {
    return AidaNameParser().parse(text);
  }
  AidaName name = AidaNameParser().parse(
      std::string(text.substr(0, tag)).append(trim(text.substr(tag + evex.size()))));
  name.instruction.insert(0, "{evex} ");
  return name;
}

}  // namespace uopscope

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "instr_db/catalogue.h"
#include "instr_db/form_names.h"
#include "instr_db/reader_limits.h"
#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

using FormList = std::vector<const Form*>;

// What people call some groups of ISA sets, as globs over their simplified names.
const std::map<std::string_view, std::string_view> isa_group_globs{
    {"avx512", "avx512*"}, {"bmi", "bmi[12]"},     {"sse41", "sse4"},    {"amx", "amx*"},
    {"aesni", "aes"},      {"shani", "sha"},       {"fma3", "fma"},      {"adx", "adoxadcx"},
    {"mmx", "*mmx"},       {"clmul", "pclmulqdq"}, {"3dnow", "amd3dnow"}};

bool glob_matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

// Brackets are LEA's, not a glob's, and spaces are as the catalogue writes them.
std::string form_glob(std::string_view argument) {
  std::string pattern;
  for (const char c : to_lower(argument)) {
    if (c == '[' || c == ']' || c == '\\') {
      pattern += '\\';
    }
    pattern += c;
  }
  std::vector<std::string> operands;
  for (const std::string_view operand : split(pattern, ',')) {
    operands.push_back(join(split_words(operand), " "));
  }
  return join(operands, ", ");
}

FormList forms_matching_glob(std::string_view argument) {
  const std::string pattern = form_glob(argument);
  FormList forms = all_forms();
  std::erase_if(forms, [&](const Form* form) {
    const std::string without_prefix = form->name.substr(form->name.find(form->mnemonic));
    return !glob_matches(pattern, form->name) && !glob_matches(pattern, without_prefix) &&
           !glob_matches(pattern, form->mnemonic);
  });
  return forms;
}

// "add", or "lock add".
FormList forms_of_bare_mnemonic(const WrittenInstruction& written) {
  FormList forms;
  for (const Form& form : forms_of(written.mnemonic)) {
    if (written.prefix != Prefix::none && written.prefix != form.prefix) {
      continue;
    }
    if (written.encoding.value_or(form.encoding) == form.encoding) {
      forms.push_back(&form);
    }
  }
  return forms;
}

std::vector<std::string> forms_nearest_to(const WrittenInstruction& written,
                                          std::string_view mnemonic) {
  constexpr std::size_t shown = 3;
  std::vector<std::string_view> operands;
  operands.reserve(written.operands.size());
  for (const WrittenOperand& operand : written.operands) {
    operands.push_back(operand.register_number ? name_of(operand.register_class) : operand.text);
  }
  const std::string typed = fmt::format("{} {}", mnemonic, join(operands, ", "));
  std::multimap<std::size_t, std::string_view> by_distance;
  for (const Form& form : forms_of(mnemonic)) {
    by_distance.emplace(edit_distance(typed, form.name), form.name);
  }
  std::vector<std::string> nearest;
  for (const auto& [distance, name] : by_distance) {
    if (nearest.size() < shown) {
      nearest.push_back(in_quotes(name));
    }
  }
  return nearest;
}

std::string advice_on_form_name(std::string_view argument,
                                const std::optional<WrittenInstruction>& written) {
  constexpr std::string_view see_list = " `uopscope list` shows every form.";
  if (contains(argument, "%")) {
    return " Forms are in Intel syntax, such as 'add rax, rbx'.";
  }
  if (!written) {
    return std::string(see_list);
  }
  std::string mnemonic = written->mnemonic;
  if (forms_of(mnemonic).empty()) {
    const std::vector<std::string> near = nearest_names(mnemonic, all_mnemonics());
    if (near.empty()) {
      return std::string(see_list);
    }
    if (near[0] == mnemonic) {
      return " It has no form in 64-bit mode.";
    }
    if (written->operands.empty()) {
      return did_you_mean(mnemonic, all_mnemonics());
    }
    mnemonic = near[0];
  }
  return fmt::format(" Did you mean {}? `uopscope list {}` shows its forms.",
                     join(forms_nearest_to(*written, mnemonic), " or "), mnemonic);
}

// "AVX-512_BW" gives "avx512bw".
std::string simplified_label(std::string_view label) {
  std::string simple = to_lower(label);
  std::erase_if(simple, [](char c) { return c == '-' || c == '_' || c == '.' || is_space(c); });
  return simple;
}

// The catalogue's ISA sets, extensions or categories that a user's word stands for.
class LabelFilter {
 public:
  using Labels = std::vector<std::string_view> (*)(const Form&);

  LabelFilter(std::string_view noun, Labels labels_of) : noun_(noun), labels_of_(labels_of) {}

  void keep(const std::vector<std::string>& words, FormList& forms) const {
    if (words.empty()) {
      return;
    }
    std::set<std::string_view> known;
    for (const Form* form : all_forms()) {
      for (const std::string_view label : labels_of_(*form)) {
        known.insert(label);
      }
    }
    std::set<std::string_view> wanted;
    for (const std::string& word : words) {
      wanted.merge(labels_meant_by(word, known));
    }
    std::erase_if(forms, [&](const Form* form) {
      return std::ranges::none_of(labels_of_(*form),
                                  [&](std::string_view label) { return wanted.contains(label); });
    });
  }

 private:
  [[nodiscard]] std::set<std::string_view> labels_meant_by(
      std::string_view word, const std::set<std::string_view>& known) const {
    name_length_limit.enforce(word.size());
    std::string pattern = simplified_label(word);
    std::set<std::string_view> meant;
    const auto group = isa_group_globs.find(pattern);
    if (noun_ != "category" && group != isa_group_globs.end()) {
      pattern = group->second;
    }
    for (const std::string_view label : known) {
      if (glob_matches(pattern, simplified_label(label))) {
        meant.insert(label);
      }
    }
    if (meant.empty()) {
      const std::vector<std::string_view> names(known.begin(), known.end());
      throw Error(ExitStatus::bad_input,
                  fmt::format("there is no {} {}.{} `uopscope list --summary` shows them all.",
                              noun_, in_quotes(word), did_you_mean(to_upper(word), names)));
    }
    return meant;
  }

  std::string_view noun_;
  Labels labels_of_;
};

std::vector<std::string_view> isa_labels_of(const Form& form) {
  // The extension SSE4 holds SSE4.2 too, and the ISA set of that name does not.
  if (form.extension == "SSE4") {
    return {form.isa_set};
  }
  return {form.isa_set, isa_family(form.isa_set), form.extension};
}

std::vector<std::string_view> category_labels_of(const Form& form) {
  return {form.category};
}

}  // namespace

std::vector<const Form*> forms_matching(std::string_view argument) {
  FormList forms = match_form_name(argument).forms;
  if (!forms.empty()) {
    return forms;
  }
  const auto written = parse_written_instruction(argument, Dialect::assembly);
  const bool is_glob = argument.find_first_of("*?") != std::string_view::npos;
  if (is_glob || !written) {
    name_length_limit.enforce(argument.size());
  }
  if (is_glob) {
    forms = forms_matching_glob(argument);
  } else if (written && written->operands.empty()) {
    forms = forms_of_bare_mnemonic(*written);
  }
  if (!forms.empty()) {
    return forms;
  }
  throw Error(ExitStatus::bad_input, fmt::format("no form matches {}.{}", in_quotes(argument),
                                                 advice_on_form_name(argument, written)));
}

std::vector<std::string> rejoin_form_names(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    const std::string first = to_lower(word.substr(0, word.find_first_of(",{ ")));
    const bool is_operand = parse_written_operand(first).kind != OperandKind::relative ||
                            first.starts_with("rel") || word.starts_with(',');
    if (!names.empty() && (is_operand || names.back().ends_with(',') || names.back() == "lock" ||
                           names.back() == "rep")) {
      names.back() += " " + word;
    } else {
      names.push_back(word);
    }
  }
  return names;
}

std::vector<const Form*> select_forms(const FormQuery& query) {
  FormList forms = query.names.empty() ? all_forms() : FormList();
  std::unordered_set<const Form*> seen;
  for (const std::string& name : rejoin_form_names(query.names)) {
    for (const Form* form : forms_matching(name)) {
      if (seen.insert(form).second) {
        forms.push_back(form);
      }
    }
  }
  LabelFilter("ISA set or extension", isa_labels_of).keep(query.isa, forms);
  LabelFilter("category", category_labels_of).keep(query.categories, forms);
  if (forms.empty()) {
    throw Error(ExitStatus::bad_input,
                "no form matches the names, ISA sets and categories all at once");
  }
  return forms;
}

std::string_view isa_family(std::string_view isa_set) {
  for (const std::string_view length : {"_128", "_128N", "_256", "_512", "_SCALAR", "_KOP"}) {
    if (isa_set.ends_with(length)) {
      return isa_set.substr(0, isa_set.size() - length.size());
    }
  }
  return isa_set;
}

}  // namespace uopscope

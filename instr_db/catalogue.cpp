#include "instr_db/catalogue.h"

#include <Zydis/Mnemonic.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "instr_db/form_builder.h"
#include "instr_db/form_sources.h"
#include "support/error.h"

namespace uopscope {
namespace {

class LazyCatalogue {
 public:
  LazyCatalogue() {
    std::map<std::string_view, std::uint16_t> ids;
    for (std::uint16_t id = ZYDIS_MNEMONIC_INVALID + 1; id <= ZYDIS_MNEMONIC_MAX_VALUE; ++id) {
      ids[ZydisMnemonicGetString(static_cast<ZydisMnemonic>(id))] = id;
    }
    for (const SizedMnemonic& sized : sized_mnemonics()) {
      ids[sized.name] = ids.at(sized.base);
      // Zydis's `pushf` is only ever the 16-bit form, which assemblers call pushfw.
      if (sized.operand_bits == 16) ids.erase(sized.base);
    }
    slots_ = std::vector<Slot>(ids.size());
    for (const auto& [name, id] : ids) {
      slots_[names_.size()].zydis_mnemonic = id;
      names_.push_back(name);
    }
  }

  [[nodiscard]] std::span<const std::string_view> mnemonics() const { return names_; }

  std::span<const Form> forms(std::string_view mnemonic) {
    const auto name = std::ranges::lower_bound(names_, mnemonic);
    if (name == names_.end() || *name != mnemonic) return {};
    Slot& slot = slots_[name - names_.begin()];
    std::call_once(slot.built, [&] { slot.forms = build_forms(*name, slot.zydis_mnemonic); });
    return slot.forms;
  }

 private:
  struct Slot {
    std::uint16_t zydis_mnemonic = 0;
    std::once_flag built;
    std::vector<Form> forms;
  };

  std::vector<std::string_view> names_;
  std::vector<Slot> slots_;
};

LazyCatalogue& lazy_catalogue() {
  static LazyCatalogue catalogue;
  return catalogue;
}

std::string_view first_word_of(std::string_view text) {
  return text.substr(0, text.find(' '));
}

}  // namespace

std::span<const std::string_view> all_mnemonics() {
  return lazy_catalogue().mnemonics();
}

std::span<const Form> forms_of(std::string_view mnemonic) {
  return lazy_catalogue().forms(mnemonic);
}

const Form* find_form(std::string_view name) {
  if (name == "fucomp st0, st") name = "fucomp st";  // Stored tables may have the former name.
  std::span<const Form> forms = forms_of(first_word_of(name));
  // Otherwise the first word is a prefix.
  if (forms.empty()) forms = forms_of(first_word_of(name.substr(name.find(' ') + 1)));
  const auto form = std::ranges::find(forms, name, &Form::name);
  return form == forms.end() ? nullptr : &*form;
}

const Form& form_named(std::string_view name) {
  const Form* form = find_form(name);
  if (form == nullptr) throw Error(ExitStatus::failed, "no form is named " + std::string(name));
  return *form;
}

std::vector<const Form*> all_forms() {
  std::vector<const Form*> forms;
  for (const std::string_view mnemonic : all_mnemonics()) {
    for (const Form& form : forms_of(mnemonic)) forms.push_back(&form);
  }
  return forms;
}

}  // namespace uopscope

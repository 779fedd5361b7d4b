#include "instr_db/microarchitecture.h"

#include "support/error.h"
#include "support/text.h"

namespace uopscope {
namespace {

// "Zen+" and "zen-plus" both become "zenplus".
std::string microarchitecture_key(std::string_view name) {
  std::string key = to_lower(join(split(name, '+'), "plus"));
  std::erase_if(key, [](char c) { return is_space(c) || c == '-' || c == '_'; });
  return key;
}

std::vector<std::string_view> names_and_aliases(const Microarchitecture& uarch) {
  std::vector<std::string_view> names = split_words(uarch.aliases);
  names.emplace_back(uarch.name);
  return names;
}

}  // namespace

const Microarchitecture* find_microarchitecture(std::string_view name) {
  const std::string key = microarchitecture_key(name);
  const Microarchitecture* by_llvm_name = nullptr;
  for (const Microarchitecture& uarch : all_microarchitectures()) {
    for (const std::string_view spelling : names_and_aliases(uarch)) {
      if (microarchitecture_key(spelling) == key) {
        return &uarch;
      }
    }
    // Several may share one LLVM model; the first is the one that it is named after.
    if (by_llvm_name == nullptr && microarchitecture_key(uarch.llvm_cpu) == key) {
      by_llvm_name = &uarch;
    }
  }
  return by_llvm_name;
}

const Microarchitecture& microarchitecture_named(std::string_view name) {
  if (const Microarchitecture* found = find_microarchitecture(name)) {
    return *found;
  }
  std::vector<std::string_view> names;
  for (const Microarchitecture& uarch : all_microarchitectures()) {
    names.emplace_back(uarch.name);
  }
  const std::string hint = did_you_mean(name, names);
  throw Error(ExitStatus::bad_input,
              "unknown microarchitecture " + in_quotes(name) + "." +
                  (hint.empty() ? " The known ones are " + join(names, ", ") + "." : hint));
}

const Microarchitecture* hybrid_partner(const Microarchitecture& uarch, CoreKind kind) {
  if (uarch.kind == CoreKind::uniform || kind == CoreKind::uniform) {
    return nullptr;
  }
  // Their names differ only in a final "p" or "e".
  std::string name = uarch.name;
  name.back() = kind == CoreKind::performance ? 'p' : 'e';
  return find_microarchitecture(name);
}

}  // namespace uopscope

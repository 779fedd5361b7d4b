#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "instr_db/form.h"
#include "instr_db/written_instruction.h"

// The one name parser, for the command line and every importer. See docs/form-names.md.
namespace uopscope {

struct NameMatch {
  // Several if the name leaves something open, as "inc [rax]" does; none if nothing fits.
  std::vector<const Form*> forms;
  // Set if the name is a special case of its form: "zero immediate", "opcode 03".
  std::string variant;
};

// The forms that fit one instruction's name in any spelling. It builds only that mnemonic's forms.
[[nodiscard]] NameMatch match_form_name(std::string_view name, Dialect dialect = Dialect::assembly);

// What a user means by one argument: a name, a mnemonic or a glob. Never empty: it throws with the
// nearest names instead.
[[nodiscard]] std::vector<const Form*> forms_matching(std::string_view argument);

// Joins what a shell split: {"add", "rax,", "rbx", "nop"} gives {"add rax, rbx", "nop"}.
[[nodiscard]] std::vector<std::string> rejoin_form_names(const std::vector<std::string>& words);

struct FormQuery {
  // As for forms_matching. None means the whole catalogue.
  std::vector<std::string> names;
  // ISA sets, extensions or families in any case: "avx2", "avx512", "AVX512BW", "sse4.1".
  std::vector<std::string> isa;
  std::vector<std::string> categories;

  [[nodiscard]] bool empty() const { return names.empty() && isa.empty() && categories.empty(); }
};

// The named forms that are in one of the ISA sets and one of the categories, each once, in the
// order named. Never empty: it throws for an unknown name, and if no form passes.
[[nodiscard]] std::vector<const Form*> select_forms(const FormQuery& query);

// An ISA set without its vector length: AVX512BW for AVX512BW_512.
[[nodiscard]] std::string_view isa_family(std::string_view isa_set);

}  // namespace uopscope

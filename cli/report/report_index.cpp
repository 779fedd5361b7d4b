#include "cli/report/report_index.h"

#include <algorithm>

#include "instr_db/catalogue.h"

namespace uopscope {

ReportIndex::ReportIndex(const ReportContents& contents) {
  for (const ReportColumn& column : contents.columns) {
    for (const Table& table : column.tables) {
      number_of_table[&table] = static_cast<int>(tables.size());
      tables.push_back(&table);
      for (const Entry& entry : table.forms) number_of_form.try_emplace(entry.form);
      for (const SkippedForm& skipped : table.skipped) number_of_form.try_emplace(skipped.form);
    }
  }
  for (const Form* form : all_forms()) {
    if (number_of_form.contains(form->name)) forms.push_back(form->name);
  }
  const auto known = std::ssize(forms);
  for (const auto& [name, number] : number_of_form) {
    if (find_form(name) == nullptr) forms.push_back(name);
  }
  std::sort(forms.begin() + known, forms.end());
  for (int number = 0; const std::string_view name : forms) number_of_form[name] = number++;
}

}  // namespace uopscope

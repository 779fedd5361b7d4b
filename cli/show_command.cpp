#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "cli/commands.h"
#include "cli/figure_view.h"
#include "cli/form_options.h"
#include "cli/form_view.h"
#include "cli/json_text.h"
#include "cli/memory_summary.h"
#include "cli/output.h"
#include "cli/overwrite_guard.h"
#include "instr_db/table_store.h"

namespace uopscope {
namespace {

constexpr std::size_t most_pages_shown = 2;

// Everything stored about one form.
struct FormPage {
  const Form* form = nullptr;
  std::vector<SourcedEntry> entries;
  std::vector<std::pair<const Table*, std::string>> skipped;

  [[nodiscard]] bool reads_memory() const {
    return std::ranges::any_of(
        form->operands, [](const Operand& operand) { return operand.is_memory() && operand.read; });
  }

  // From the first source that has it.
  [[nodiscard]] std::string about(const std::string& key) const {
    for (const SourcedEntry& sourced : entries) {
      if (sourced.entry->about.contains(key)) {
        return sourced.entry->about.at(key);
      }
    }
    return "";
  }
};

constexpr auto description_keys = {"summary", "iform", "url", "reference"};

std::vector<Table> tables_to_show(const Arguments& arguments, const FormFilter& wanted) {
  const TableStore store(print_warning);
  if (!arguments.has("--table")) {
    return store.load_all(wanted);
  }
  std::vector<Table> tables;
  for (const std::string& name : arguments.all("--table")) {
    for (Table& table : store.load(name, wanted)) {
      // `--table zen4,zen4:llvm` names one twice.
      if (std::ranges::count(tables, table) == 0) tables.push_back(std::move(table));
    }
  }
  return tables;
}

std::vector<FormPage> form_pages(const std::vector<const Form*>& forms,
                                 const std::vector<Table>& tables) {
  std::vector<FormPage> pages;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const Form* form : forms) {
    positions.emplace(form->name, pages.size());
    pages.push_back({form});
  }
  for (const Table& table : tables) {
    for (const Entry& entry : table.forms) {
      pages[positions.at(entry.form)].entries.push_back({&entry, &table});
    }
    for (const auto& [form, reason] : table.skipped) {
      const auto position = positions.find(form);
      if (position != positions.end()) {
        pages[position->second].skipped.emplace_back(&table, reason);
      }
    }
  }
  return pages;
}

void add_form_page(View& view, const FormPage& page) {
  const Form& form = *page.form;
  view.heading(form.name);
  Facts facts{{{"extension", std::string(form.extension)},
               {"ISA set", std::string(form.isa_set)},
               {"category", std::string(form.category)},
               {"privilege", fmt::format("CPL {}", privilege_level(form))}}};
  for (const char* key : description_keys) {
    if (!page.about(key).empty()) {
      facts.add(key, page.about(key));
    }
  }
  view.add(std::move(facts));
  if (Grid operands = operand_grid(form); !operands.rows.empty()) {
    view.add(std::move(operands));
  }
  for (const auto& [entry, table] : page.entries) {
    view.heading(fmt::format("{} ({})", label_of(*table), name_of(table->source.kind)), 2);
    view.add(figure_facts(*entry));
  }
  Facts skipped;
  for (const auto& [table, reason] : page.skipped) {
    skipped.add(label_of(*table), reason);
  }
  if (!skipped.items.empty()) {
    view.heading("No figures", 2);
  }
  view.add(std::move(skipped));
}

nlohmann::ordered_json form_page_as_json(const FormPage& page) {
  nlohmann::ordered_json form = form_as_json(*page.form);
  for (const char* key : description_keys) {
    if (!page.about(key).empty()) {
      form[key] = page.about(key);
    }
  }
  auto results = nlohmann::ordered_json::array();
  for (const auto& [entry, table] : page.entries) {
    results.emplace_back(table_as_reference(*table))
        .update(nlohmann::ordered_json::parse(to_json(*entry)));
  }
  form["skipped"] = nlohmann::ordered_json::array();
  for (const auto& [table, reason] : page.skipped) {
    form["skipped"].push_back({{"table", label_of(*table)}, {"reason", reason}});
  }
  form["results"] = std::move(results);
  return form;
}

View form_pages_view(const std::vector<FormPage>& pages, Format format, bool always_pages) {
  if (format == Format::json) {
    JsonLines json;
    json.add_array("forms", pages.size(),
                   [&](std::size_t i) { return form_page_as_json(pages[i]); });
    return {.json = std::move(json).finish()};
  }
  std::vector<SourcedEntry> entries;
  for (const FormPage& page : pages) {
    std::ranges::copy(page.entries, std::back_inserter(entries));
  }
  if (format == Format::csv) {
    return {.csv = figure_spreadsheet(entries)};
  }
  View view;
  if (always_pages || pages.size() <= most_pages_shown) {
    for (const FormPage& page : pages) {
      add_form_page(view, page);
    }
  } else if (!entries.empty()) {
    add_figure_grid(view, entries, true);
    view.paragraph("Name one form, or add --pages, for everything stored about it.");
  }
  if (entries.empty()) {
    view.paragraph("No stored table has figures for this. `uopscope measure` measures it here.");
  } else {
    if (pages.size() <= most_pages_shown && std::ranges::any_of(pages, &FormPage::reads_memory)) {
      add_memory_summary(view, TableStore(print_warning), tables_of(entries));
    }
    add_sources(view, tables_of(entries));
  }
  return view;
}

ExitStatus show_forms(const Arguments& arguments) {
  const Output output(arguments);
  refuse_to_overwrite(arguments, {"--table"});
  const FormQuery query = form_query_of(arguments);
  if (query.empty() && !arguments.has("--table")) {
    throw Error(ExitStatus::bad_input, "name a form, as in: uopscope show 'vpsadbw zmm, zmm, zmm'");
  }
  const std::vector<const Form*> forms = select_forms(query);
  const std::vector<Table> tables = tables_to_show(arguments, filter_for(forms));
  std::vector<FormPage> pages = form_pages(forms, tables);
  if (query.empty()) {
    std::erase_if(pages, [](const FormPage& page) { return page.entries.empty(); });
  }
  output.write(form_pages_view(pages, output.format(), arguments.has("--pages")));
  return ExitStatus::done;
}

}  // namespace

Command show_command() {
  return {
      .name = "show",
      .summary = "Show everything stored about a form",
      .description =
          "One or two forms get a page each: the operands, then the latency, throughput, uops and "
          "ports from every stored table. More forms get one line for each table.",
      .examples = {"uopscope show 'vpsadbw zmm, zmm, zmm'", "uopscope show 'add rax, [rbx+8]'",
                   "uopscope show --isa bmi2 --table zen4,skx:llvm"},
      .parameters = with_form_parameters(
          {}, {{"--table", Takes::list, "Only these: files, or names such as zen4:llvm", "TABLE"},
               {"--pages", Takes::nothing, "Give every form a full page"}}),
      .action = show_forms};
}

}  // namespace uopscope

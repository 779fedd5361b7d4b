#include "cli/report/report_data.h"

#include <algorithm>
#include <array>

#include "cli/figure_view.h"
#include "cli/memory_json.h"
#include "cli/report/figure_pools.h"
#include "cli/report/report_analyses.h"
#include "instr_db/catalogue.h"
#include "instr_db/form_names.h"

namespace uopscope {
namespace {

PageJson source_heading_json(const Table& table) {
  return {{"title", uarch_title(table.uarch)},
          {"kind", name_of(table.source.kind)},
          {"description", describe_source(table)}};
}

PageJson page_table_json(const Table& table, const ReportIndex& index, FigurePools& pools,
                         JsonPool& texts) {
  std::vector<int> figures;
  std::vector<int> about;
  for (const Entry& entry : table.forms) {
    const std::size_t form = index.number_of_form.at(entry.form);
    // The page reads past the end as "none", so a table of a few early forms stays small.
    figures.resize(std::max(figures.size(), form + 1), not_in_pool);
    about.resize(figures.size(), not_in_pool);
    if (figures[form] != not_in_pool) continue;
    figures[form] = pools.index_of_figures(entry);
    about[form] = pools.index_of_about(entry);
  }
  PageJson json = source_heading_json(table);
  json.update({{"label", label_of(table)},
               {"source", PageJson::parse(to_json(table.source))},
               {"forms", table.forms.size()},
               {"skipped", PageJson::array()},
               {"port_map", PageJson::array()}});
  for (const auto& [form, reason] : table.skipped) {
    json["skipped"].push_back({index.number_of_form.at(form), texts.index_of_text(reason)});
  }
  for (const auto& [port, runs] : table.port_map) {
    json["port_map"].push_back({{"port", port}, {"runs", runs}});
  }
  json["figures"] = figures;
  json["about"] = about;
  return json;
}

PageJson page_column_json(const ReportColumn& column, const ReportIndex& index) {
  std::vector<int> best(index.forms.size(), not_in_pool);
  std::map<SourceKind, int> forms_of_kind{{column.tables.front().source.kind, 0}};
  for (const auto& [entry, table] : best_entries(column.tables)) {
    best[index.number_of_form.at(entry->form)] = index.number_of_table.at(table);
    ++forms_of_kind[table->source.kind];
  }
  const auto usual =
      std::ranges::max_element(forms_of_kind, {}, [](auto kind) { return kind.second; });
  PageJson json{{"name", column.name}, {"title", column.title}, {"kind", name_of(usual->first)}};
  for (const Table& table : column.tables)
    json["tables"].push_back(index.number_of_table.at(&table));
  json["best"] = best;
  return json;
}

void add_page_forms(PageJson& data, const ReportIndex& index, JsonPool& texts) {
  std::vector<int> isa;
  std::vector<int> category;
  for (const std::string_view name : index.forms) {
    const Form* form = find_form(name);
    isa.push_back(form != nullptr ? texts.index_of_text(isa_family(form->isa_set)) : not_in_pool);
    category.push_back(form != nullptr ? texts.index_of_text(form->category) : not_in_pool);
  }
  data["forms"] = index.forms;
  data["isa"] = isa;
  data["category"] = category;
}

template <typename Results>
PageJson system_results_json(const std::vector<Results>& all) {
  PageJson array = PageJson::array();
  for (const Results& results : all) {
    array.push_back(source_heading_json({.uarch = results.uarch, .source = results.source}));
    array.back()["results"] = PageJson::parse(to_json(results));
  }
  return array;
}

}  // namespace

std::string report_data(const ReportContents& contents) {
  const ReportIndex index(contents);
  FigurePools pools;
  JsonPool texts;
  PageJson data{{"version", UOPSCOPE_VERSION},
                {"host", contents.host},
                {"columns_shown", contents.columns_shown},
                {"columns", PageJson::array()},
                {"tables", PageJson::array()}};
  // An ordered object copies its members when it grows.
  constexpr std::size_t most_members = 32;
  data.get_ref<PageJson::object_t&>().reserve(most_members);
  for (const ReportColumn& column : contents.columns) {
    data["columns"].push_back(page_column_json(column, index));
  }
  for (const Table* table : index.tables) {
    data["tables"].push_back(page_table_json(*table, index, pools, texts));
  }
  add_page_forms(data, index, texts);
  add_report_comparisons(data, contents, index);
  data["checks"] = report_checks(contents, index, texts);
  data["memory"] = system_results_json(contents.memory);
  data["cores"] = system_results_json(contents.cores);
  data["texts"] = texts.take();
  pools.move_into(data);
  return compact_json(data);
}

}  // namespace uopscope

#include "cli/report/report_analyses.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "analysis/comparison.h"
#include "analysis/cross_check.h"
#include "analysis/self_check.h"
#include "cli/json_text.h"
#include "cli/validation_view.h"
#include "support/text.h"

namespace uopscope {
namespace {

// Every pair of them is worked out beforehand.
constexpr std::size_t most_columns_compared = 6;

class ComparisonPools {
 public:
  int index_of(const ComparedForm& form) {
    const std::array ranges{index_of(form.latency.a), index_of(form.latency.b),
                            index_of(form.throughput.a), index_of(form.throughput.b)};
    return pairs_.index_of(bytes_of(ranges), [&] {
      return PageJson::array(
          {json_figure(form.difference), ranges[0], ranges[1], ranges[2], ranges[3]});
    });
  }

  void move_into(PageJson& data) {
    data["pairs"] = pairs_.take();
    data["ranges"] = ranges_.take();
  }

 private:
  template <typename Numbers>
  static std::string bytes_of(const Numbers& numbers) {
    const auto bytes = std::bit_cast<std::array<char, sizeof numbers>>(numbers);
    return {bytes.begin(), bytes.end()};
  }

  int index_of(const std::optional<FigureRange>& range) {
    if (!range) return not_in_pool;
    return ranges_.index_of(bytes_of(*range), [&] {
      return PageJson::array(
          {to_string(*range), range->is_exact() ? json_figure(range->low) : PageJson()});
    });
  }

  JsonPool pairs_;   // [difference, latency of a, of b, throughput of a, of b]
  JsonPool ranges_;  // [text, cycles if exact]
};

// Null if they have no form in common.
PageJson compared_columns(const ReportColumn& a, const ReportColumn& b, const ReportIndex& index,
                          ComparisonPools& pools) {
  const auto [tables_a, tables_b] = comparable_tables(a.tables, b.tables);
  const std::array sides{best_entries(tables_a), best_entries(tables_b)};
  const Comparison comparison = compare_entries(sides[0], sides[1]);
  if (comparison.forms.empty()) return {};
  std::vector<int> forms(index.forms.size(), not_in_pool);
  for (const ComparedForm& form : comparison.forms) {
    forms[index.number_of_form.at(form.a.entry->form)] = pools.index_of(form);
  }
  PageJson json{{"forms", forms}};
  for (const auto& side : sides) {
    for (const Table* table : tables_of(side)) {
      json["tables"].push_back(index.number_of_table.at(table));
    }
  }
  for (const IsaSummary& isa : comparison.summary) {
    if (isa.forms == 0) continue;
    json["summary"].push_back(
        PageJson::array({isa.isa, isa.forms, json_figure(isa.latency_ratio),
                         json_figure(isa.throughput_ratio), isa.faster_in_a, isa.faster_in_b}));
  }
  return json;
}

struct CheckedTable {
  const Table* table = nullptr;
  std::string argument;  // That names it to `validate`.
  std::vector<SourcedEntry> entries;
};

// Best kind first.
std::vector<CheckedTable> tables_to_check(const ReportContents& contents) {
  std::vector<CheckedTable> tables;
  for (const ReportColumn& column : contents.columns) {
    for (const Table& table : column.tables) {
      if (table.forms.empty()) continue;
      tables.push_back({&table, column.file_name.empty() ? label_of(table) : column.file_name,
                        best_entries(std::span(&table, 1))});
    }
  }
  std::ranges::stable_sort(tables, {},
                           [](const CheckedTable& each) { return each.table->source.kind; });
  return tables;
}

PageJson check_json(CrossCheck check, const CheckedTable& subject, const CheckedTable* reference,
                    const ReportIndex& index, JsonPool& texts) {
  std::string command = "uopscope validate " + shell_word(subject.argument);
  if (reference != nullptr) command += " --against " + shell_word(reference->argument);
  PageJson json{{"title", fmt::format("{} against {}", subject.argument,
                                      reference != nullptr ? reference->argument : "itself")},
                {"command", command},
                {"forms", check.forms},
                {"findings", PageJson::array()},
                {"explained", PageJson::array()}};
  for (const Finding& finding : group_into_findings(std::move(check.discrepancies))) {
    PageJson items;
    for (const Discrepancy& item : finding) {
      items.push_back(
          {index.number_of_form.at(item.form), texts.index_of_text(describe_discrepancy(item))});
    }
    json[finding[0].explained ? "explained" : "findings"].push_back(
        PageJson::array({finding[0].cause, std::move(items)}));
  }
  return json;
}

}  // namespace

void add_report_comparisons(PageJson& data, const ReportContents& contents,
                            const ReportIndex& index) {
  const std::size_t count = std::min(contents.columns.size(), most_columns_compared);
  ComparisonPools pools;
  PageJson comparisons = PageJson::array();
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = a + 1; b < count; ++b) {
      PageJson json = compared_columns(contents.columns[a], contents.columns[b], index, pools);
      if (json.is_null()) continue;
      json["a"] = a;
      json["b"] = b;
      comparisons.push_back(std::move(json));
    }
  }
  data["columns_compared"] = count;
  data["comparisons"] = std::move(comparisons);
  pools.move_into(data);
}

PageJson report_checks(const ReportContents& contents, const ReportIndex& index, JsonPool& texts) {
  const Margins margins;
  const std::vector<CheckedTable> tables = tables_to_check(contents);
  PageJson checks = PageJson::array();
  for (const CheckedTable& subject : tables) {
    const CheckedTable* best = nullptr;
    CrossCheck widest;
    // The reference is the better table that shares the most forms with it.
    for (const CheckedTable& better : std::span(tables.data(), &subject)) {
      if (better.table->uarch != subject.table->uarch) continue;
      CrossCheck check = check_against(subject.entries, better.entries, margins);
      if (check.forms <= widest.forms) continue;
      widest = std::move(check);
      best = &better;
    }
    if (best != nullptr)
      checks.push_back(check_json(std::move(widest), subject, best, index, texts));
  }
  for (const CheckedTable& subject : tables) {
    CrossCheck check = check_against_itself({subject.table, 1}, margins);
    checks.push_back(check_json(std::move(check), subject, nullptr, index, texts));
  }
  // The page opens with the first.
  auto& list = checks.get_ref<PageJson::array_t&>();
  std::ranges::stable_partition(list,
                                [](const PageJson& check) { return !check["findings"].empty(); });
  return checks;
}

}  // namespace uopscope

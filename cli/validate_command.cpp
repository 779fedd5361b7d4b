#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/cross_check.h"
#include "analysis/self_check.h"
#include "analysis/telling_mix.h"
#include "bench/host.h"
#include "bench/measure_forms.h"
#include "cli/commands.h"
#include "cli/form_options.h"
#include "cli/host_options.h"
#include "cli/overwrite_guard.h"
#include "cli/progress.h"
#include "cli/reproducers.h"
#include "cli/validation_view.h"
#include "instr_db/catalogue.h"
#include "instr_db/table_store.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::int64_t usual_findings_shown = 20;

// Tables, and each form's entry from the best of them.
struct TableStack {
  std::vector<Table> tables;
  std::vector<SourcedEntry> entries;

  TableStack() = default;
  explicit TableStack(std::vector<Table> best_first)
      : tables(std::move(best_first)), entries(best_entries(tables)) {}

  [[nodiscard]] std::string label() const {
    std::set<std::string> labels;
    for (const Table* table : tables_of(entries)) {
      labels.insert(label_of(*table));
    }
    return labels.empty() ? label_of(tables.front()) : join(labels, " with ");
  }
};

TableStack measured_on_host(HostSession& session, const std::set<std::string_view>& names,
                            bool ports) {
  std::vector<const Form*> forms;
  for (const std::string_view name : names) {
    if (const Form* form = find_form(name)) {
      forms.push_back(form);
    }
  }
  ProgressLine progress(forms.size());
  std::vector<Table> tables;
  tables.push_back(measure_forms(session.sampler(), forms,
                                 {.port_map = ports ? session.port_map() : nullptr,
                                  .keep_going =
                                      [&](std::size_t done) {
                                        progress.show(done);
                                        return true;
                                      }})
                       .table);
  tables[0].uarch = session.cpu().uarch.name;
  tables[0].source = session.source();
  tables[0].source.name = "host";
  return TableStack(std::move(tables));
}

class Validator {
 public:
  explicit Validator(const Arguments& arguments)
      : arguments_(arguments), store_(print_warning), wanted_(form_filter_of(arguments)) {
    if (const auto percent = arguments.number("--tolerance")) {
      for (Margin* margin : {&margins_.latency, &margins_.throughput, &margins_.uops}) {
        margin->relative = *percent / 100;
      }
    }
    subject_ = TableStack(store_.load(arguments.all("TABLE").at(0), wanted_));
    if (subject_.entries.empty()) {
      throw Error(ExitStatus::bad_input, "the table has no figures to check for those forms");
    }
    if (const auto name = arguments.text("--baseline")) {
      baseline_ = TableStack(store_.load(*name, wanted_));
    }
    for (const std::string& name : arguments.all("--against")) {
      add_reference(name);
    }
  }

  // It points into this object.
  ValidationReport run() {
    const bool host_is_reference = asks_host_ && reference_.tables.empty();
    if (host_is_reference) {
      std::set<std::string_view> names;
      for (const SourcedEntry& sourced : subject_.entries) {
        names.insert(sourced.entry->form);
      }
      reference_ = measured_on_host(host(), names, !arguments_.has("--no-ports"));
    }
    CrossCheck check = check_of(subject_);
    if (check.forms == 0) {
      throw Error(ExitStatus::bad_input, "the two tables have no form in common");
    }
    ValidationReport report{.table = subject_.label(), .margins = margins_, .forms = check.forms};
    if (!reference_.tables.empty()) {
      report.reference = reference_.label();
    }
    // As for a patched model and the old one, where "zen4:llvm is right" would say nothing.
    if (report.table == report.reference && !reference_name_.empty()) {
      report.table = *arguments_.text("TABLE");
      report.reference = reference_name_;
    }
    if (!baseline_.tables.empty()) {
      report.baseline = changes_since_baseline(check.discrepancies);
    }
    if (asks_host_) {
      ask_the_host(check.discrepancies);
    }
    if (host_is_reference) {
      report.withdrawn = std::erase_if(check.discrepancies, [](const Discrepancy& item) {
        return item.verdict == Ruling::table || item.verdict == Ruling::undecided;
      });
    }
    for (Finding& finding : group_into_findings(std::move(check.discrepancies))) {
      (finding[0].explained ? report.explained : report.findings).push_back(std::move(finding));
    }
    for (const TableStack* stack : {&subject_, &baseline_, &reference_, &referee_}) {
      if (stack == &referee_ && host_is_reference) {
        continue;
      }
      std::ranges::copy(tables_of(stack->entries), std::back_inserter(report.sources));
    }
    return report;
  }

  std::vector<std::string> write_reproducers_of(const ValidationReport& report,
                                                const std::filesystem::path& folder) {
    const std::string& uarch = subject_.tables.front().uarch;
    const bool runs_here = host_is_x86_64 && host_cpu().uarch.name == uarch;
    const bool needs_companions =
        wanted_ && std::ranges::any_of(report.findings, [](const Finding& finding) {
          return finding[0].aspect == Aspect::ports;
        });
    TableStack whole_table;
    TableStack whole_reference;
    if (needs_companions) {
      whole_table = TableStack(store_.load(arguments_.all("TABLE").at(0)));
      if (!reference_name_.empty()) {
        whole_reference = other_tables(reference_name_, whole_table, {});
      } else if (asks_host_) {
        whole_reference = measured_on_host(host(), possible_companions(whole_table.entries), true);
      }
    }
    return write_reproducers(
        folder, report,
        {subject_.entries, reference_.entries, (needs_companions ? whole_table : subject_).entries,
         (needs_companions ? whole_reference : reference_).entries, runs_here ? &host() : nullptr,
         arguments_.text("--llvm-mca")});
  }

 private:
  HostSession& host() {
    if (!host_) {
      host_.emplace(host_options_of(arguments_));
    }
    return *host_;
  }
  // `validate zen4:llvm --against zen4` means the other sources.
  [[nodiscard]] TableStack other_tables(const std::string& name, const TableStack& checked,
                                        const FormFilter& wanted) const {
    std::vector<Table> tables = store_.load(name, wanted);
    if (find_microarchitecture(name) == nullptr) {
      return TableStack(std::move(tables));
    }
    std::erase_if(
        tables, [&](const Table& table) { return std::ranges::count(checked.tables, table) != 0; });
    if (tables.empty()) {
      throw Error(ExitStatus::bad_input,
                  in_quotes(name) +
                      " has nothing but the table that is being checked; name that "
                      "table's source, as in `validate zen4:llvm --against zen4`");
    }
    return TableStack(std::move(tables));
  }

  void add_reference(const std::string& name) {
    const std::string& uarch = subject_.tables.front().uarch;
    if (to_lower(name) == "host") {
      asks_host_ = true;
      if (host_cpu().uarch.name == uarch) {
        return;
      }
      throw Error(ExitStatus::unsupported,
                  fmt::format("the table is for {} and this machine is {}, so measuring here says "
                              "nothing about it",
                              uarch, host_cpu().uarch.name));
    }
    if (!reference_.tables.empty()) {
      throw Error(ExitStatus::bad_input, "--against takes one table, or host, or both");
    }
    reference_ = other_tables(name, subject_, wanted_);
    reference_name_ = name;
    if (reference_.tables.front().uarch != uarch) {
      print_warning(fmt::format("the tables are for different microarchitectures, {} and {}", uarch,
                                reference_.tables.front().uarch));
    }
  }

  [[nodiscard]] CrossCheck check_of(const TableStack& stack) const {
    if (!reference_.tables.empty()) {
      return check_against(stack.entries, reference_.entries, margins_);
    }
    return check_against_itself(stack.tables, margins_);
  }

  // Leaves in `discrepancies` only those that the baseline did not have.
  BaselineChanges changes_since_baseline(std::vector<Discrepancy>& discrepancies) const {
    const std::vector<Discrepancy> before = check_of(baseline_).discrepancies;
    std::vector<Discrepancy> fixed = discrepancies_not_in(before, discrepancies);
    std::set<std::string_view> present;
    for (const SourcedEntry& sourced : subject_.entries) {
      present.insert(sourced.entry->form);
    }
    // Dropping a form does not fix it.
    std::erase_if(fixed, [&](const Discrepancy& item) { return !present.contains(item.form); });
    const std::size_t wrong = discrepancies_not_in(discrepancies, {}).size();
    discrepancies = discrepancies_not_in(discrepancies, before);
    return {group_into_findings(std::move(fixed)), wrong - discrepancies.size()};
  }

  void ask_the_host(std::vector<Discrepancy>& discrepancies) {
    if (discrepancies.empty()) {
      return;
    }
    std::set<std::string_view> disputed;
    for (const Discrepancy& item : discrepancies) {
      disputed.insert(item.form);
    }
    referee_ = measured_on_host(host(), disputed, !arguments_.has("--no-ports"));
    add_verdicts(discrepancies, subject_.entries, reference_.entries, referee_.entries, margins_);
  }

  const Arguments& arguments_;
  TableStore store_;
  FormFilter wanted_;
  Margins margins_;
  bool asks_host_ = false;
  std::string reference_name_;
  std::optional<HostSession> host_;
  TableStack subject_;
  TableStack baseline_;
  TableStack reference_;
  TableStack referee_;
};

ExitStatus validate_table(const Arguments& arguments) {
  const Output output(arguments);
  refuse_to_overwrite(arguments, {"TABLE", "--against", "--baseline"});
  Validator validator(arguments);
  const auto folder = arguments.text("--reproducers");
  if (folder) {
    prepare_reproducer_folder(*folder);
  }
  ValidationReport report = validator.run();
  if (folder) {
    report.reproducers = validator.write_reproducers_of(report, *folder);
  }
  output.write(
      validation_view(report, output.format(), rows_wanted(arguments, usual_findings_shown)));
  const bool table_is_right = std::ranges::all_of(
      report.findings, [](const Finding& finding) { return finding[0].verdict == Ruling::table; });
  return table_is_right ? ExitStatus::done : ExitStatus::disagreements;
}

}  // namespace

Command validate_command() {
  std::vector<Parameter> options{
      {"--against", Takes::words, "Another table, or host to measure here; give both for a verdict",
       "TABLE"},
      {"--baseline", Takes::text, "Show only what was fixed and broken since this table", "TABLE"},
      {.name = "--tolerance",
       .takes = Takes::number,
       .help = "The difference allowed; 10 by default",
       .value_name = "PERCENT",
       .minimum = 0,
       .maximum = 100},
      {"--reproducers", Takes::text, "Write an assembly file for each finding to this folder",
       "DIR"},
      {"--llvm-mca", Takes::text, "The llvm-mca for reproducers; by default the newest", "FILE"},
      {"--no-ports", Takes::nothing, "Leave out ports and uops when measuring, which is faster"}};
  std::ranges::copy(row_count_parameters(), std::back_inserter(options));
  return {
      .name = "validate",
      .summary = "Find where a table is wrong",
      .description =
          "Checks a table against itself, another table or this machine, and groups what it "
          "finds by likely cause. The exit status is 4 if there are findings.",
      .examples = {"uopscope validate zen4:uops.info",
                   "uopscope validate zen4:llvm --against zen4:published",
                   "uopscope validate patched.json --against zen4:published --baseline zen4:llvm",
                   "uopscope validate zen3:llvm --against host --reproducers bugs"},
      .parameters = with_host_parameters(with_form_parameters(
          {table_parameter("TABLE", "A file, or a name such as zen4:llvm")}, options)),
      .action = validate_table};
}

}  // namespace uopscope

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "bench/parallel_sweep.h"
#include "cli/commands.h"
#include "cli/evidence_view.h"
#include "cli/figure_view.h"
#include "cli/form_options.h"
#include "cli/host_options.h"
#include "cli/port_map_view.h"
#include "cli/progress.h"
#include "cli/render.h"
#include "cli/sweep_checkpoint.h"
#include "instr_db/catalogue.h"
#include "instr_db/table_entries.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::string_view no_ports_reason =
    "simple instructions did not time as they do on a quiet, real core. Try again, or another CPU "
    "with --cpu";

// Each takes about a page.
constexpr std::size_t most_forms_explained = 100;

// The forms asked for that `earlier` has not dealt with; without a request, its pending ones.
std::vector<const Form*> forms_left(std::vector<const Form*> forms, const Table& earlier) {
  std::set<std::string_view> done;
  for (const Entry& entry : earlier.forms) done.insert(entry.form);
  for (const SkippedForm& skipped : earlier.skipped) done.insert(skipped.form);
  for (const std::string& name : earlier.pending) {
    if (const Form* form = find_form(name)) forms.push_back(form);
  }
  std::erase_if(forms, [&](const Form* form) { return !done.insert(form->name).second; });
  return forms;
}

void warn_of_unstable_figures(const Table& table, const Sampler& sampler) {
  const std::string_view shared = describe(Doubt::contended);
  const auto unstable = std::ranges::count_if(table.forms, [&](const Entry& entry) {
    return entry.figures.throughput.unstable == shared ||
           std::ranges::count(entry.figures.latency, shared, &Latency::unstable) > 0;
  });
  if (unstable == 0) return;
  print_warning(
      fmt::format("another thread shared this core {:.0f}% of the time, so {} got "
                  "figures marked unstable. Try again later, or another CPU with --cpu.",
                  100 * sampler.contended_share(), counted(unstable, "form")));
}

Measurements measure_with_progress(HostSession& session, const HostOptions& host,
                                   const std::vector<const Form*>& forms,
                                   const Arguments& arguments) {
  const bool wants_ports = !arguments.has("--no-ports");
  if (wants_ports && session.port_map() == nullptr) {
    print_warning(fmt::format("ports and uops are left out: {}.", no_ports_reason));
  }
  ProgressLine progress(forms.size());
  return measure_on_cores(session, host,
                          static_cast<std::size_t>(arguments.integer("--jobs").value_or(1)), forms,
                          {.port_map = wants_ports ? session.port_map() : nullptr,
                           .extra_events = arguments.all("--events"),
                           .keep_evidence = arguments.has("--explain"),
                           .keep_going = [&](std::size_t done) {
                             progress.show(done);
                             return !InterruptWatch::interrupted();
                           }});
}

void write_measurements(const Output& output, const Measurements& measured,
                        const Sampler& sampler) {
  View view = table_view(measured.table, output.format());
  if (!measured.evidence.empty()) {
    // JSON and CSV stay what programs expect.
    const bool is_for_people =
        output.format() == Format::text || output.format() == Format::markdown;
    View aside;
    add_evidence(is_for_people ? view : aside, measured.evidence, sampler.quiet_nop_cycles());
    print_to_stderr(render_text(aside));
  }
  output.write(view);
}

// Throws before the work if --save could not keep its result.
TableStore store_for(const Arguments& arguments, const HostSession& session) {
  TableStore store(print_warning);
  if (arguments.has("--save")) store.check_can_save(session.cpu().uarch.name);
  return store;
}

// The figures reach either place even if the other fails, as on a full disk.
void save_and_write(const Arguments& arguments, const TableStore& store, const Table& table,
                    const std::function<void()>& write) {
  try {
    if (arguments.has("--save")) print_note("Saved to " + store.save(table).string());
  } catch (const Error&) {
    write();
    throw;
  }
  write();
}

std::vector<const Form*> forms_asked_for(const Arguments& arguments, const FormQuery& query) {
  if (arguments.has("--all") && !query.names.empty()) {
    throw Error(ExitStatus::bad_input, "--all measures every form, so it takes no form names");
  }
  if (arguments.has("--all") || !query.empty()) return select_forms(query);
  if (arguments.has("--resume")) return {};
  throw Error(
      ExitStatus::bad_input,
      "name what to measure, as in `uopscope measure 'imul r64, r64'`, or use --isa or --all");
}

ExitStatus show_port_map(const Arguments& arguments, const Output& output) {
  if (arguments.has("--all") || !form_query_of(arguments).empty()) {
    throw Error(ExitStatus::bad_input, "--ports-map shows the whole core, so it takes no forms");
  }
  HostSession session(host_options_of(arguments));
  const TableStore store = store_for(arguments, session);
  const PortMap* map = session.port_map();
  if (map == nullptr)
    throw Error(ExitStatus::unsupported, fmt::format("no ports found: {}", no_ports_reason));
  const Table table{.uarch = session.cpu().uarch.name,
                    .source = session.source(),
                    .port_map = port_roles_of(*map)};
  save_and_write(arguments, store, table, [&] { output.write(port_map_view(*map, table)); });
  return ExitStatus::done;
}

ExitStatus measure_command_action(const Arguments& arguments) {
  const Output output(arguments);
  if (arguments.has("--ports-map")) return show_port_map(arguments, output);
  const FormQuery query = form_query_of(arguments);
  std::vector<const Form*> forms = forms_asked_for(arguments, query);
  const InterruptWatch watch;
  HostOptions host_options = host_options_of(arguments);
  host_options.events = arguments.all("--events");
  HostSession session(host_options);
  if (!forms.empty()) forms = supported_forms(std::move(forms), query, session.cpu());
  if (arguments.has("--explain") && forms.size() > most_forms_explained) {
    throw Error(ExitStatus::bad_input, fmt::format("--explain takes at most {} forms, not {}",
                                                   most_forms_explained, forms.size()));
  }

  const TableStore store = store_for(arguments, session);
  Table table{.uarch = session.cpu().uarch.name, .source = session.source()};
  SweepCheckpoint checkpoint(output, store, table);
  if (auto earlier = arguments.has("--resume") ? checkpoint.load() : std::nullopt) {
    forms = forms_left(std::move(forms), *earlier);
    table = std::move(*earlier);
  } else if (forms.empty()) {
    throw Error(ExitStatus::bad_input,
                "there is no interrupted sweep to resume; give the same -o FILE as before");
  }

  Measurements measured = measure_with_progress(session, host_options, forms, arguments);
  measured.table.source = session.source();
  const std::vector<std::string> pending = measured.table.pending;
  merge_into(table, std::move(measured.table));
  table.pending = pending;
  measured.table = std::move(table);
  if (!pending.empty()) {
    print_note(
        fmt::format("Interrupted with {} to go. What is done is in {}; add --resume to the "
                    "same command to finish.",
                    counted(pending.size(), "form"), checkpoint.save(measured.table).string()));
    return ExitStatus::interrupted;
  }
  save_and_write(arguments, store, measured.table,
                 [&] { write_measurements(output, measured, session.sampler()); });
  checkpoint.discard();
  warn_of_unstable_figures(measured.table, session.sampler());
  return measured.table.forms.empty() ? ExitStatus::unsupported : ExitStatus::done;
}

}  // namespace

Command measure_command() {
  return {
      .name = "measure",
      .summary = "Measure latency, throughput, uops and ports on this CPU",
      .description =
          "Figures are in core cycles, and need neither root nor counters. Ctrl-C "
          "keeps what is done for --resume.",
      .examples = {"uopscope measure 'vpsadbw ymm, ymm, ymm'", "uopscope measure --isa bmi2",
                   "uopscope measure --all -o table.json"},
      .parameters = with_host_parameters(with_form_parameters(
          {}, {{"--all", Takes::nothing, "Every form that this CPU has"},
               {"--no-ports", Takes::nothing, "Leave out ports and uops, which is faster"},
               {"--ports-map", Takes::nothing, "Show each port and what it runs, instead of forms"},
               {"--explain", Takes::nothing, "Show each figure's kernels, samples and arithmetic"},
               {"--events", Takes::list, "Count these hardware events too, as libpfm4 names them",
                "EVENT"},
               {.name = "--jobs",
                .takes = Takes::integer,
                .help = "Spread the forms over this many physical cores",
                .value_name = "N",
                .minimum = 1,
                .maximum = 4096},
               {"--save", Takes::nothing, "Add the figures to your stored table of this CPU"},
               {"--resume", Takes::nothing, "Finish an interrupted run"}})),
      .action = measure_command_action};
}

}  // namespace uopscope

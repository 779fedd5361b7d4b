#include "cli/host_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/figure_view.h"
#include "support/text.h"

namespace uopscope {
namespace {

// A mnemonic or a glob means those of its forms that this CPU has, but it must have some.
void require_some_supported(const std::vector<const Form*>& forms, const std::string& asked_for,
                            const CpuIdentity& cpu) {
  if (std::ranges::any_of(forms,
                          [&](const Form* form) { return cpu.features.supports(form->isa_set); }))
    return;
  throw Error(ExitStatus::unsupported,
              fmt::format("{} needs {}, which this CPU ({}) lacks. `uopscope show` has stored "
                          "figures for other CPUs.",
                          asked_for, cpu.features.missing_for(forms.front()->isa_set).value_or(""),
                          cpu.uarch.display_name));
}

}  // namespace

std::vector<const Form*> supported_forms(std::vector<const Form*> forms, const FormQuery& query,
                                         const CpuIdentity& cpu) {
  for (const std::string& name : query.names)
    require_some_supported(forms_matching(name), in_quotes(name), cpu);
  require_some_supported(forms, "that selection", cpu);
  const std::size_t lacking =
      std::erase_if(forms, [&](const Form* form) { return !cpu.features.supports(form->isa_set); });
  if (lacking > 0 && !query.empty())
    print_note(fmt::format("Leaving out {} that this CPU lacks.", counted(lacking, "form")));
  return forms;
}

std::vector<Parameter> with_host_parameters(std::vector<Parameter> before) {
  before.push_back({.name = "--cpu",
                    .takes = Takes::integer,
                    .help = "Measure on this CPU; by default on a quiet performance core",
                    .value_name = "N",
                    .minimum = 0,
                    .maximum = 1'000'000});
  before.push_back({.name = "--method",
                    .takes = Takes::text,
                    .help = "How to get cycles; by default from counters if they work",
                    .value_name = "METHOD",
                    .choices = {"clock", "counters"}});
  return before;
}

HostOptions host_options_of(const Arguments& arguments) {
  HostOptions options;
  if (const auto cpu = arguments.integer("--cpu")) options.cpu = static_cast<int>(*cpu);
  if (const auto method = arguments.text("--method"))
    options.method = *method == "clock" ? Method::clock : Method::counters;
  return options;
}

}  // namespace uopscope

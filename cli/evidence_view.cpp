#include "cli/evidence_view.h"

#include <fmt/format.h>

namespace uopscope {
namespace {

std::string_view remark_on(SampleFault fault) {
  switch (fault) {
    case SampleFault::contended:
      return "dropped: core shared";
    case SampleFault::clock_moved:
      return "dropped: clock moved";
    default:
      return "";
  }
}

Grid sample_grid(const Evidence::Run& run, double quiet_nop_cycles) {
  Grid grid{{{"visit", Align::right},
             {"ticks", Align::right},
             {"ticks/cycle", Align::right},
             {"NOPs/cycle", Align::right},
             {"cycles", Align::right},
             {""}}};
  for (std::size_t visit = 0; visit < run.visits.size(); ++visit) {
    for (const Sample& sample : run.visits[visit]) {
      grid.rows.push_back({std::to_string(visit + 1), figure_cell(sample.ticks, 3),
                           figure_cell(sample.ticks_per_cycle(), 4),
                           figure_cell(1 / sample.after.cycles_per_nop()),
                           figure_cell(sample.cycles(), 3),
                           std::string(remark_on(fault_of(sample, quiet_nop_cycles)))});
    }
  }
  return grid;
}

void add_run(View& view, const Evidence::Run& run, double quiet_nop_cycles) {
  const std::string_view doubt = describe(run.estimate.doubt);
  view.paragraph(fmt::format("{}: {:.3f} cycles{}{}. A sample spans {} instances.", run.title,
                             run.estimate.cycles, doubt.empty() ? "" : ", unstable because ", doubt,
                             run.instances));
  view.preformatted(run.assembly);
  view.add(sample_grid(run, quiet_nop_cycles));
}

}  // namespace

void add_evidence(View& view, const std::map<std::string, std::vector<Evidence>>& evidence,
                  double quiet_nop_cycles) {
  view.heading("How the figures came about");
  view.paragraph(
      "A sample's ticks are for one instance: a long run less a short one. Dividing by the ticks "
      "that a cycle took just before and after gives cycles. A visit reads the mean of its middle "
      "samples, or of its fastest runs if the kernel is vector code. The figure is the middle of "
      "the visits' readings.");
  for (const auto& [form, figures] : evidence) {
    for (const Evidence& figure : figures) {
      view.heading(form + ": " + figure.figure, 2);
      for (const Evidence::Run& run : figure.runs) add_run(view, run, quiet_nop_cycles);
      view.paragraph(figure.arithmetic);
    }
  }
}

}  // namespace uopscope

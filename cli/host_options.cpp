#include "cli/host_options.h"

namespace uopscope {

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

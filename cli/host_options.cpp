#include "cli/host_options.h"

namespace uopscope {

std::vector<Parameter> with_host_parameters(std::vector<Parameter> before) {
  before.push_back({.name = "--cpu",
                    .takes = Takes::integer,
                    .help = "Measure on this CPU; by default on a quiet performance core",
                    .value_name = "N",
                    .minimum = 0,
                    .maximum = 1'000'000});
  return before;
}

HostOptions host_options_of(const Arguments& arguments) {
  HostOptions options;
  if (const auto cpu = arguments.integer("--cpu")) options.cpu = static_cast<int>(*cpu);
  return options;
}

}  // namespace uopscope

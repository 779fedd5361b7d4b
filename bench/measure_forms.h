#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/ports/port_map.h"
#include "bench/evidence.h"
#include "instr_db/table.h"

namespace uopscope {

struct MeasureOptions {
  // Without one, there are no ports, uops or bottlenecks. See bench/ports/port_discovery.h.
  const PortMap* port_map = nullptr;
  // Of those that the machine counts, the ones to report beside the usual figures.
  std::vector<std::string> extra_events;
  bool keep_evidence = false;
  // Called between batches, and while waiting for a quiet core, with the number of forms done.
  // Returning false stops the sweep.
  std::function<bool(std::size_t)> keep_going;
};

struct Measurements {
  // Its source is left for the caller, who knows the machine. If the sweep was stopped, `pending`
  // names the rest.
  Table table;
  std::map<std::string, std::vector<Evidence>> evidence;  // By form.

  void append(Measurements more);
};

// A form that cannot be measured, or that this CPU lacks, is listed as skipped with the reason.
[[nodiscard]] Measurements measure_forms(Sampler& sampler, std::span<const Form* const> forms,
                                         const MeasureOptions& options = {});

}  // namespace uopscope

#include "cli/memory_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/host.h"
#include "cli/figure_view.h"
#include "cli/memory_json.h"
#include "cli/memory_plot.h"
#include "support/byte_size.h"

namespace uopscope {
namespace {

// About three digits, with "?" after a figure that did not settle.
std::string memory_cell(double value, bool unstable = false) {
  const int decimals = value < 10 ? 2 : static_cast<int>(value < 100);
  return figure_cell(value, decimals) + (unstable ? "?" : "");
}

std::string memory_cell(const CycleFigure& figure) {
  return memory_cell(figure.cycles, figure.unstable);
}

Grid grid_of_figures(std::string first_title, std::initializer_list<const char*> titles) {
  Grid grid{.columns = {{std::move(first_title)}}};
  for (const char* title : titles) {
    grid.columns.push_back({title, Align::right});
  }
  return grid;
}

std::vector<std::string> level_row(const MemoryLevel& level, double ghz) {
  std::vector<std::string> row(9);
  row[0] = level.name;
  if (const auto& point = level.latency) {
    row[1] = memory_cell(point->cycles, point->unstable);
    row[2] = memory_cell(point->cycles / ghz);
    row[3] = figure_cell(point->tlb_cycles, 0);
  }
  if (level.measured_bytes) {
    row[4] = byte_size_text(*level.measured_bytes);
  }
  if (const auto& cache = level.reported) {
    row[5] = byte_size_text(cache->bytes);
    row[6] = (cache->cpus.size() == 1 ? "CPU " : "CPUs ") + cpu_list_text(cache->cpus);
    row[7] = std::to_string(cache->instances);
    row[8] = byte_size_text(cache->total_bytes);
  }
  return row;
}

// Where the curve and the system's report part ways.
std::string remark_on_level(const MemoryLevel& level) {
  if (level.name == main_memory_name) {
    return "";
  }
  if (!level.reported) {
    return fmt::format("The system reports no {}, but the curve shows one. ", level.name);
  }
  if (!level.latency) {
    return fmt::format("The curve shows no plateau for {}. ", level.name);
  }
  if (!level.measured_bytes) {
    return fmt::format("The end of {} was not found. ", level.name);
  }
  if (*level.measured_bytes >= level.reported->bytes / 4 * 3) {
    return "";
  }
  return fmt::format("Only {} of the {} {} was usable; other threads or guests may hold the rest. ",
                     byte_size_text(*level.measured_bytes), byte_size_text(level.reported->bytes),
                     level.name);
}

std::string remark_on_pages(const MemoryResults& results) {
  constexpr double noticeable = 0.05;
  const bool tlb_shows = std::ranges::any_of(results.levels, [](const MemoryLevel& level) {
    return level.latency && level.name != main_memory_name &&
           level.latency->tlb_cycles > noticeable * level.latency->cycles;
  });
  if (results.huge_page_share == 0) {
    return "Huge pages could not be had; see /sys/kernel/mm/transparent_hugepage/enabled.";
  }
  return fmt::format(
      "Huge pages held {:.0f}% of the working set{}.", 100 * results.huge_page_share,
      tlb_shows && results.huge_page_share > 1 - noticeable
          ? ", yet the TLB missed, as it does when a hypervisor maps small pages beneath them"
          : "");
}

void add_memory_levels(View& view, const MemoryResults& results) {
  view.heading(
      fmt::format("Caches and memory from CPU {}, at {:.2f} GHz", results.cpu, results.core_ghz));
  Grid grid = grid_of_figures("Level", {"Cycles", "ns", "TLB part", "Measured size",
                                        "Reported size", "Shared by", "Instances", "Total"});
  grid.columns[6].align = Align::left;
  std::string remarks;
  for (const MemoryLevel& level : results.levels) {
    grid.rows.push_back(level_row(level, results.core_ghz));
    remarks += remark_on_level(level);
  }
  if (std::ranges::count(results.levels, main_memory_name, &MemoryLevel::name) == 0) {
    remarks += "The curve stops short of main memory; a larger --max-size goes further. ";
  }
  view.add(std::move(grid));
  view.paragraph(
      "Cycles are for one dependent load, and include the TLB part. Sizes are of one "
      "instance. " +
      remarks + remark_on_pages(results));
  view.heading("Latency by working set (* as measured, . without the TLB part)", 2);
  view.preformatted(plot_latency_curve(results.curve, results.core_ghz));
}

std::string why_chains_help(const MemoryLevel& level) {
  const auto useful =
      std::ranges::find(level.parallelism, level.useful_chains, &ParallelismPoint::chains);
  if (useful == level.parallelism.end()) {
    return "";
  }
  return fmt::format(
      "In one chain each load waits for the address that the last one fetched, so it pays the "
      "whole "
      "latency: {} cycles in {}. Loads of independent chains overlap, and {} of them average {}. ",
      memory_cell(level.parallelism.front().cycles_per_load), level.name, useful->chains,
      memory_cell(useful->cycles_per_load));
}

void add_parallelism(View& view, std::span<const MemoryLevel> levels) {
  view.heading("Cycles per load, by number of independent chains", 2);
  Grid grid = grid_of_figures("Chains", {});
  std::map<int, std::vector<std::string>> by_chains;
  std::vector<std::string> useful{"Helps up to"};
  std::vector<std::string> gain{"Best gain"};
  for (const MemoryLevel& level : levels) {
    grid.columns.push_back({level.name, Align::right});
    for (const ParallelismPoint& point : level.parallelism) {
      std::vector<std::string>& row = by_chains[point.chains];
      row.resize(grid.columns.size());
      row.front() = std::to_string(point.chains);
      row.back() =
          (point.upper_bound ? "<=" : "") + memory_cell(point.cycles_per_load, point.unstable);
    }
    const char* or_more = level.useful_chains == level.parallelism.back().chains ? "+" : "";
    useful.push_back(level.useful_chains ? std::to_string(*level.useful_chains) + or_more : "");
    const auto best = std::ranges::min(level.parallelism, {}, &ParallelismPoint::cycles_per_load);
    gain.push_back(
        figure_cell(level.parallelism.front().cycles_per_load / best.cycles_per_load, 1) + "x");
  }
  for (auto& [chains, row] : by_chains) {
    grid.rows.push_back(std::move(row));
  }
  grid.rows.insert(grid.rows.end(), {useful, gain});
  view.add(std::move(grid));
  view.paragraph(why_chains_help(levels.front()) +
                 "With more chains than registers, a figure is an upper bound (<=).");
}

void add_bandwidth(View& view, std::span<const MemoryLevel> levels, const MemoryResults& results) {
  view.heading(fmt::format("Bandwidth of one core in bytes per cycle (GB/s), with {}-byte accesses",
                           results.vector_bytes),
               2);
  Grid grid = grid_of_figures("Level", {"Working set", "Read", "Write", "Copy"});
  for (const MemoryLevel& level : levels) {
    auto& row =
        grid.rows.emplace_back(std::vector{level.name, byte_size_text(level.latency->bytes)});
    for (const std::string_view access : {"read", "write", "copy"}) {
      const auto rate = std::ranges::find(level.bandwidth, access, &Bandwidth::access);
      row.push_back(rate == level.bandwidth.end()
                        ? ""
                        : fmt::format("{} ({})", memory_cell(rate->bytes_per_cycle, rate->unstable),
                                      memory_cell(rate->bytes_per_cycle * results.core_ghz)));
    }
  }
  view.add(std::move(grid));
}

void add_awkward_accesses(View& view, const MemoryResults& results) {
  view.heading("Store-to-load forwarding", 2);
  Grid forwarding = grid_of_figures("Case", {"Cycles"});
  forwarding.columns.push_back({"Accesses"});
  for (const auto& [name, detail, latency] : results.forwarding) {
    forwarding.rows.push_back({name, memory_cell(latency), detail});
  }
  view.add(std::move(forwarding));
  view.heading("Cycles for 8 bytes across a boundary", 2);
  Grid crossing = grid_of_figures("Boundary", {"Dependent load", "Independent load", "Store"});
  for (const auto& [boundary, latency, load, store] : results.crossing) {
    crossing.rows.push_back(
        {boundary, memory_cell(latency), memory_cell(load), memory_cell(store)});
  }
  view.add(std::move(crossing));
}

bool has_unsettled_cell(const View& view) {
  const auto is_marked = [](const std::vector<std::string>& row) {
    return std::ranges::any_of(row, [](const auto& cell) { return cell.find('?') != cell.npos; });
  };
  return std::ranges::any_of(view.blocks, [&](const Block& block) {
    const Grid* grid = std::get_if<Grid>(&block);
    return grid != nullptr && std::ranges::any_of(grid->rows, is_marked);
  });
}

// One figure a row, so that a filter on the first column gives any one curve.
Grid memory_spreadsheet(const MemoryResults& results) {
  Grid grid{.columns = {{"figure"},
                        {"of"},
                        {"bytes", Align::right},
                        {"chains", Align::right},
                        {"value", Align::right},
                        {"unit"},
                        {"note"}}};
  const auto add = [&](std::string figure, std::string of, std::uint64_t bytes, int chains,
                       CycleFigure value, const char* unit, bool upper_bound = false) {
    const auto count = [](std::uint64_t n) { return n == 0 ? "" : std::to_string(n); };
    const char* bound = upper_bound ? "upper bound" : "";
    grid.rows.push_back({std::move(figure), std::move(of), count(bytes), count(chains),
                         fmt::format("{}", std::round(value.cycles * 1000) / 1000), unit,
                         value.unstable ? "unstable" : bound});
  };
  for (const MemoryLevel& level : results.levels) {
    const auto add_size = [&](const char* figure, std::uint64_t bytes) {
      add(figure, level.name, 0, 0, {static_cast<double>(bytes)}, "bytes");
    };
    if (level.measured_bytes) {
      add_size("measured size", *level.measured_bytes);
    }
    if (level.reported) {
      add_size("reported size", level.reported->bytes);
    }
    if (level.reported) {
      add_size("total size", level.reported->total_bytes);
    }
    if (!level.latency) {
      continue;
    }
    const std::uint64_t bytes = level.latency->bytes;
    add("latency", level.name, bytes, 1, {level.latency->cycles, level.latency->unstable},
        "cycles");
    for (const auto& [chains, cycles, upper_bound, unstable] : level.parallelism) {
      add("parallelism", level.name, bytes, chains, {cycles, unstable}, "cycles", upper_bound);
    }
    for (const auto& [access, rate, unstable] : level.bandwidth) {
      add(access, level.name, bytes, 0, {rate, unstable}, "bytes/cycle");
    }
  }
  for (const auto& [bytes, cycles, tlb, unstable] : results.curve) {
    add("curve", "load", bytes, 1, {cycles, unstable}, "cycles");
    add("curve", "load", bytes, 1, {cycles / results.core_ghz, unstable}, "ns");
    add("curve", "TLB part", bytes, 1, {tlb}, "cycles");
  }
  for (const auto& [name, detail, latency] : results.forwarding) {
    add("forwarding", name, 0, 0, latency, "cycles");
  }
  for (const auto& [boundary, latency, load, store] : results.crossing) {
    add("crossing dependent load", boundary, 0, 0, latency, "cycles");
    add("crossing independent load", boundary, 0, 0, load, "cycles");
    add("crossing store", boundary, 0, 0, store, "cycles");
  }
  return grid;
}

}  // namespace

View memory_view(const MemoryResults& results) {
  View view{.csv = memory_spreadsheet(results), .json = to_json(results)};
  add_memory_levels(view, results);
  std::vector<MemoryLevel> measured = results.levels;
  std::erase_if(measured,
                [](const auto& level) { return !level.latency || level.parallelism.empty(); });
  if (!measured.empty()) {
    add_parallelism(view, measured);
    add_bandwidth(view, measured, results);
  }
  add_awkward_accesses(view, results);
  if (has_unsettled_cell(view)) {
    view.paragraph("? marks a figure whose readings did not agree.");
  }
  const Table origin{results.uarch, results.source};
  add_sources(view, std::vector{&origin});
  return view;
}

}  // namespace uopscope

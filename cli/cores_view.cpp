#include "cli/cores_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/figure_view.h"
#include "cli/memory_json.h"

namespace uopscope {
namespace {

std::string with_spread(const Repeated& figure, int decimals) {
  return fmt::format("{:.{}f} +/- {:.{}f}", figure.value, decimals, figure.spread, decimals);
}

Grid latency_matrix(const CoresResults& results) {
  Grid grid{.columns = {{"CPU"}}};
  // Whole nanoseconds let sixteen columns fit a line.
  const int decimals = results.cpus.size() > 8 ? 0 : 1;
  for (std::size_t i = 0; i < results.cpus.size(); ++i) {
    grid.columns.push_back({std::to_string(results.cpus[i]), Align::right});
    auto& row = grid.rows.emplace_back(1, grid.columns.back().title);
    for (const auto& ns : results.latency_ns[i]) {
      row.push_back(figure_cell(ns, decimals));
    }
  }
  return grid;
}

void add_core_latencies(View& view, const CoresResults& results) {
  view.heading("One-way latency between CPUs, in ns");
  Grid grid{.columns = {{"CPUs"}}};
  for (const char* title : {"Typical", "Least", "Most", "Pairs measured"}) {
    grid.columns.push_back({title, Align::right});
  }
  bool is_complete = true;
  for (const PairGroup& group : results.groups) {
    grid.rows.push_back({group.relation, figure_cell(group.typical_ns, 1),
                         figure_cell(group.min_ns, 1), figure_cell(group.max_ns, 1),
                         fmt::format("{} of {}", group.measured_pairs, group.pairs)});
    is_complete = is_complete && group.measured_pairs == group.pairs;
  }
  view.add(std::move(grid));
  if (is_complete) {
    view.add(latency_matrix(results));
  } else {
    view.paragraph("The pairs were sampled; --all-pairs measures and prints the whole matrix.");
  }
  const auto hypervisor = results.source.details.find("hypervisor");
  if (hypervisor != results.source.details.end() && hypervisor->second != "none") {
    view.paragraph(
        "In a guest, what CPUs share is only the hypervisor's claim, and it may move them "
        "from one run to the next.");
  }
}

std::string title_of_contention(const Contention& contention) {
  std::string title = counted(contention.senders.size(), "sender");
  if (contention.senders.size() > 1) {
    title += contention.shared_line ? " on a shared line" : " on separate lines";
  }
  return title + (contention.receiver ? fmt::format(", towards CPU {}", *contention.receiver)
                                      : ", with no receiver");
}

void add_contention(View& view, const Contention& contention, int messages) {
  view.heading(title_of_contention(contention), 2);
  Grid grid{.columns = {{"Sender"}}};
  for (const char* title : {"Cycles", "Per message", "Alone", "Delay", "Slowdown"}) {
    grid.columns.push_back({title, Align::right});
  }
  for (const SenderResult& sender : contention.senders) {
    grid.rows.push_back({fmt::format("CPU {}", sender.cpu), with_spread(sender.cycles, 0),
                         figure_cell(sender.cycles.value / messages, 1),
                         figure_cell(sender.alone_cycles, 0), figure_cell(sender.delay_cycles(), 0),
                         figure_cell(sender.cycles.value / sender.alone_cycles) + "x"});
  }
  view.add(std::move(grid));
  std::string summary = with_spread(contention.messages_per_us, 1) + " messages a microsecond";
  if (contention.senders.size() > 1) {
    summary += " in all; fairness " + with_spread(contention.fairness, 3);
  }
  view.paragraph(summary + ".");
}

// One figure a row.
Grid cores_spreadsheet(const CoresResults& results) {
  Grid grid{.columns = {{"figure"}, {"lines"}}};
  for (const char* title : {"senders", "from", "to", "value", "spread"}) {
    grid.columns.push_back({title, Align::right});
  }
  for (std::size_t from = 0; from < results.cpus.size(); ++from) {
    for (std::size_t to = 0; to < results.cpus.size(); ++to) {
      if (!results.latency_ns[from][to]) {
        continue;
      }
      grid.rows.push_back({"latency_ns", "", "", std::to_string(results.cpus[from]),
                           std::to_string(results.cpus[to]),
                           figure_cell(results.latency_ns[from][to])});
    }
  }
  for (const Contention& contention : results.contention) {
    const auto add = [&](const char* figure, const std::string& from, double value,
                         std::optional<double> spread = {}) {
      grid.rows.push_back({figure, contention.shared_line ? "shared" : "separate",
                           std::to_string(contention.senders.size()), from,
                           contention.receiver ? std::to_string(*contention.receiver) : "",
                           figure_cell(value, 3), figure_cell(spread, 3)});
    };
    for (const SenderResult& sender : contention.senders) {
      const std::string from = std::to_string(sender.cpu);
      add("cycles", from, sender.cycles.value, sender.cycles.spread);
      add("cycles_per_message", from, sender.cycles.value / results.messages);
      add("delay_cycles", from, sender.delay_cycles());
    }
    add("messages_per_us", "", contention.messages_per_us.value, contention.messages_per_us.spread);
    add("fairness", "", contention.fairness.value, contention.fairness.spread);
  }
  return grid;
}

}  // namespace

View cores_view(const CoresResults& results) {
  View view{.csv = cores_spreadsheet(results), .json = to_json(results)};
  add_core_latencies(view, results);
  view.heading("Contention");
  view.paragraph(
      fmt::format("The senders start together, and each stores {}, one at a time. Figures are over "
                  "{}, +/- half "
                  "the range of the middle half. Fairness is 1 when all senders are slowed "
                  "equally, and 1/n when "
                  "one of n starves the rest.",
                  counted(results.messages, "message"), counted(results.repeats, "repeat")));
  for (const std::string& sentence : results.not_run) {
    view.paragraph(sentence);
  }
  for (const Contention& contention : results.contention) {
    add_contention(view, contention, results.messages);
  }
  const Table origin{results.uarch, results.source};
  add_sources(view, std::vector{&origin});
  return view;
}

}  // namespace uopscope

#pragma once

#include "cli/report/json_pool.h"
#include "instr_db/table.h"

namespace uopscope {

// Entries as the page shows them, in the words that the terminal uses.
class FigurePools {
 public:
  [[nodiscard]] int index_of_figures(const Entry& entry);
  [[nodiscard]] int index_of_about(const Entry& entry);
  void move_into(PageJson& data);

 private:
  [[nodiscard]] PageJson record_of(Entry entry);
  void add_latencies(PageJson& indexes, const std::string& variant, Figures& figures);

  // [latency cell, throughput cell, latency, throughput, uops, ports, [latencies], [facts]]
  JsonPool figures_;
  JsonPool latencies_;  // [variant, pair, words, cycles]
  JsonPool facts_;      // [key, words]
  JsonPool ports_;      // {text, loads: [[port, uops]]}
  JsonPool about_;
};

}  // namespace uopscope

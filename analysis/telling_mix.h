#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "instr_db/form.h"
#include "instr_db/port_usage.h"
#include "instr_db/table_entries.h"

// Two tables can put a form on different ports and still give it one throughput: 2*FP0123 and
// 1*FP01 both imply 0.5. Beside a companion that keeps some ports busy, they part: with one
// vaddps on FP23, the first takes 3/4 of a cycle and the second still 1/2.
namespace uopscope {

struct TellingMix {
  const Form* companion = nullptr;
  // A group is this many of the form and of the companion.
  int instances = 0;
  int companions = 0;
  // Cycles for one group, by each table.
  double cycles_a = 0;
  double cycles_b = 0;
};

// A few forms for each set of ports in the table, which are worth measuring as companions.
[[nodiscard]] std::set<std::string_view> possible_companions(std::span<const SourcedEntry> entries);

class TellingMixFinder {
 public:
  // Companions are simple forms on whose ports both tables agree.
  TellingMixFinder(std::span<const SourcedEntry> a, std::span<const SourcedEntry> b,
                   int dispatch_width);

  // The mixes on which the two entries' ports imply different times, the most different first.
  [[nodiscard]] std::vector<TellingMix> mixes_for(const Form& form, const Figures& a,
                                                  const Figures& b) const;

 private:
  struct Companion {
    const Form* form;
    PortSet ports;
    double cycles;
  };

  [[nodiscard]] double cycles_of(const Figures& figures, int instances, const Companion& companion,
                                 int companions) const;

  std::vector<Companion> companions_;
  int dispatch_width_;
};

}  // namespace uopscope

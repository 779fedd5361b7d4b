#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "instr_db/form.h"
#include "instr_db/import/import.h"

// What the importers share.
namespace uopscope {

inline constexpr std::string_view uops_info_credit = "uops.info (Andreas Abel and Jan Reineke)";

// Notes a row that gives no form its figures.
void report_unmatched(Imported& imported, std::string_view row, std::string reason);

// Reads one row's values. An empty one is unknown; an impossible one is unknown, and is reported.
class RowReader {
 public:
  RowReader(Imported& imported, std::string_view row);

  // A latency or a count, which may be 0.
  [[nodiscard]] std::optional<double> figure(std::string_view name, std::string_view text) const;
  [[nodiscard]] std::optional<double> throughput(std::string_view name,
                                                 std::string_view text) const;
  // Normalised.
  [[nodiscard]] std::string ports(std::string_view name, std::string_view text) const;

  void report_junk(std::string_view name, std::string_view text) const;

 private:
  Imported& imported_;
  std::string row_;
};

// A table whose entries are found by form.
class TableBuilder {
 public:
  TableBuilder(const Microarchitecture& uarch, Source source)
      : table_{uarch.name, std::move(source)} {}

  // Valid until the next call. Throws if the entry has outgrown its limits, as finish does.
  [[nodiscard]] Entry& entry_for(const Form& form);

  // Without the entries and variants that got no figures.
  [[nodiscard]] Table finish() &&;

 private:
  Table table_;
  std::unordered_map<const Form*, std::size_t> positions_;
};

// Where a source's plain count of uops goes: AMD's are macro-ops, and Intel's are executed uops.
[[nodiscard]] std::optional<double>& plain_uop_count(Uops& uops, const Microarchitecture& uarch);

}  // namespace uopscope

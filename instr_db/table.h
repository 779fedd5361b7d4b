#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// The one table type, for measured, published and modelled figures. An unknown figure is an empty
// optional or an empty string, never 0. docs/table-format.md describes the JSON.
namespace uopscope {

struct Latency {
  // "op1", "op2.base", "op2.index", "mask", "flags", or an implicit operand such as "rdx".
  // Both are empty where a source gives one latency for the whole form: its slowest pair.
  std::string from;
  std::string to;
  std::optional<double> cycles;
  std::optional<double> spread;
  bool upper_bound = false;
  bool independent = false;
  bool eliminated = false;
  // Why the figure did not settle; empty if it did.
  std::string unstable;
  // What the figure shows, by its usual name: "zero idiom", "false dependency".
  std::string note;

  friend bool operator==(const Latency&, const Latency&) = default;
};

// Cycles per instruction.
struct Throughput {
  std::optional<double> loop;
  std::optional<double> unrolled;
  std::optional<double> from_ports;
  std::optional<double> loop_spread;
  std::optional<double> unrolled_spread;
  // The time includes helper instructions that the form cannot run without.
  bool upper_bound = false;
  std::string unstable;

  friend bool operator==(const Throughput&, const Throughput&) = default;
};

struct Uops {
  std::optional<double> slots;  // Dispatch or retire slots.
  std::optional<double> executed;
  std::optional<double> mite;
  std::optional<double> ms;

  friend bool operator==(const Uops&, const Uops&) = default;
};

struct Bottleneck {
  // "ports", "front-end", "non-pipelined", "microcode", "dependency" or "unknown".
  std::string kind;
  std::string detail;

  friend bool operator==(const Bottleneck&, const Bottleneck&) = default;
};

struct Figures {
  std::vector<Latency> latency;
  Throughput throughput;
  Uops uops;
  // "1*p0156+1*p23", or "none" for a form that is known to need no port.
  std::string ports;
  // What the evidence supports where it does not decide the ports.
  std::string ports_note;
  // Cycles for which a uop holds its port, where that is over 1.
  std::optional<double> occupancy;
  Bottleneck bottleneck;
  // Counts per instruction, by event name.
  std::map<std::string, double> events;

  friend bool operator==(const Figures&, const Figures&) = default;
};

struct Variant {
  std::string name;  // "same register", "slow values", "taken"
  Figures figures;

  friend bool operator==(const Variant&, const Variant&) = default;
};

struct Entry {
  std::string form;
  Figures figures;
  std::vector<Variant> variants;
  // Text about the form, by key: "note", "iform", "summary", "url", "llvm_opcode".
  std::map<std::string, std::string> about;

  friend bool operator==(const Entry&, const Entry&) = default;
};

struct SkippedForm {
  std::string form;
  std::string reason;

  friend bool operator==(const SkippedForm&, const SkippedForm&) = default;
};

enum class SourceKind : std::uint8_t { measured, published, model };

struct Source {
  SourceKind kind = SourceKind::measured;
  // What follows the colon in a table argument: "measured", "llvm", "uops.info".
  std::string name;
  std::string method;  // "clock" or "counters" for a measured table.
  // By key: "cpu", "microcode", "kernel", "hypervisor", "date", "version", "command", "credit".
  std::map<std::string, std::string> details;

  friend bool operator==(const Source&, const Source&) = default;
};

// One line of the port diagram.
struct PortRole {
  std::string port;               // "FP1"
  std::vector<std::string> runs;  // "vector shuffle"

  friend bool operator==(const PortRole&, const PortRole&) = default;
};

struct Table {
  std::string uarch;
  Source source;
  std::vector<PortRole> port_map;
  std::vector<Entry> forms;
  std::vector<SkippedForm> skipped;
  // Forms that an interrupted sweep has yet to measure.
  std::vector<std::string> pending;

  friend bool operator==(const Table&, const Table&) = default;
};

}  // namespace uopscope

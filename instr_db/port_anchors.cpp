#include "instr_db/port_anchors.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace uopscope {
namespace {

constexpr auto skylake_anchors = std::to_array<PortAnchor>({{"integer multiply", "p1"},
                                                            {"shift", "p06"},
                                                            {"vector integer add", "p015"},
                                                            {"load", "p23"},
                                                            {"store", "p4"}});

constexpr auto haswell_anchors = std::to_array<PortAnchor>({{"integer multiply", "p1"},
                                                            {"shift", "p06"},
                                                            {"floating-point multiply", "p01"},
                                                            {"vector shuffle", "p5"},
                                                            {"load", "p23"},
                                                            {"store", "p4"}});

constexpr auto sunny_cove_anchors = std::to_array<PortAnchor>({{"integer multiply", "p1"},
                                                               {"shift", "p06"},
                                                               {"vector integer add", "p015"},
                                                               {"load", "p23"},
                                                               {"store", "p49"}});

constexpr auto golden_cove_anchors = std::to_array<PortAnchor>({{"integer multiply", "p1"},
                                                                {"shift", "p06"},
                                                                {"vector integer add", "p015"},
                                                                {"integer add", "p0156B"},
                                                                {"load", "p23A"},
                                                                {"store", "p49"}});

constexpr auto zen_anchors = std::to_array<PortAnchor>({{"integer multiply", "ALU1"},
                                                        {"shift", "ALU12"},
                                                        {"floating-point multiply", "FP01"},
                                                        {"floating-point add", "FP23"},
                                                        {"vector shuffle", "FP12"}});

constexpr auto zen3_anchors = std::to_array<PortAnchor>({{"integer multiply", "ALU1"},
                                                         {"shift", "ALU12"},
                                                         {"floating-point multiply", "FP01"},
                                                         {"floating-point add", "FP23"},
                                                         {"vector shuffle", "FP12"},
                                                         {"vector to integer move", "FP45", true},
                                                         {"sign mask to integer", "FP45", true}});

struct NamedDesigns {
  std::string_view designs;
  PortNames names;
};

constexpr auto named_designs = std::to_array<NamedDesigns>({
    {"haswell", {haswell_anchors, "p237"}},
    {"skylake", {skylake_anchors, "p237"}},
    {"sunny-cove", {sunny_cove_anchors, "p78"}},
    {"golden-cove", {golden_cove_anchors, "p78"}},
    {"zen1 zen2", {zen_anchors}},
    {"zen3 zen4 zen5", {zen3_anchors}},
});

}  // namespace

PortNames port_names_of(const CoreDesign& core) {
  for (const auto& [designs, names] : named_designs) {
    if (std::ranges::count(split_words(designs), core.name) != 0) return names;
  }
  return {};
}

}  // namespace uopscope

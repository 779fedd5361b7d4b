#include "instr_db/import/llvm_resources.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace uopscope {
namespace {

constexpr int ports_in_a_unit = 16;

// LLVM's names for AMD's units, where ours differ.
const std::map<std::string_view, std::string_view> llvm_unit_names{
    {"FPU", "FP"}, {"Load", "LD"}, {"Store", "ST"}};

// By how the name of one of the model's resources starts.
const std::map<std::string_view, std::string_view> llvm_model_cores{{"ADLPPort", "golden-cove"},
                                                                    {"AtomPort", "bonnell"},
                                                                    {"BWPort", "haswell"},
                                                                    {"HWPort", "haswell"},
                                                                    {"ICXPort", "sunny-cove"},
                                                                    {"LNLPPort", "lion-cove"},
                                                                    {"SBPort", "sandy-bridge"},
                                                                    {"SKLPort", "skylake"},
                                                                    {"SKXPort", "skylake"},
                                                                    {"SLM", "silvermont"},
                                                                    {"SPRPort", "golden-cove"},
                                                                    {"Zn2", "zen2"},
                                                                    {"Zn3", "zen3"},
                                                                    {"Zn4", "zen4"},
                                                                    {"ZnALU", "zen1"}};

// "Zn3FP45" gives "FP45", and "SKXPort5" gives "Port5".
std::string_view without_model_prefix(std::string_view name) {
  if (name.starts_with("Zn")) {
    return name.substr(is_digit(name.at(2)) ? 3 : 2);
  }
  const std::size_t start = std::min(name.find("VPort"), name.find("Port"));
  return start == std::string_view::npos ? name : name.substr(start);
}

// The ports of a resource that is not a group. Nothing for a divider or the like.
std::optional<PortSet> ports_of_single_resource(std::string_view full_name, int units) {
  const std::string_view name = without_model_prefix(full_name);
  const std::string_view letters = name.substr(0, name.find_first_of("0123456789"));
  const std::string_view digits = name.substr(letters.size());
  const auto renamed = llvm_unit_names.find(letters);
  std::string unit(renamed == llvm_unit_names.end() ? letters : renamed->second);
  if (digits.empty()) {
    if (renamed == llvm_unit_names.end() || units > ports_in_a_unit) {
      return std::nullopt;
    }
    return PortSet{unit, static_cast<std::uint16_t>((1U << units) - 1)};
  }
  if (!letters.ends_with("Port")) {
    return parse_port_set(unit.append(digits));
  }
  // Lion Cove numbers its memory ports from 20.
  std::int64_t port = parse_integer(digits).value_or(0);
  unit = letters == "VPort" ? "V" : "p";
  if (port >= ports_in_a_unit) {
    unit = "MEM";
    port %= 10;
  }
  return PortSet{unit, static_cast<std::uint16_t>(1U << port)};
}

}  // namespace

void LlvmResources::declare(std::string_view line) {
  const std::vector<std::string_view> words = split_words(line.substr(line.find('-') + 1));
  if (words.empty()) {
    return;
  }
  const std::vector<std::string_view> name_and_units = split(words[0], ':');
  Resource resource{static_cast<int>(parse_integer(name_and_units.back()).value_or(1))};
  for (std::size_t i = 1; i < words.size(); ++i) {
    resource.members.emplace(split(words[i], ',')[0]);
  }
  if (resource.members.empty()) {
    resource.members.emplace(name_and_units[0]);
  }
  resources_.emplace(name_and_units[0], std::move(resource));
}

std::optional<std::string_view> LlvmResources::core_design() const {
  for (const auto& [start, core] : llvm_model_cores) {
    const auto resource = resources_.lower_bound(start);
    if (resource != resources_.end() && resource->first.starts_with(start)) {
      return core;
    }
  }
  return std::nullopt;
}

std::optional<PortSet> LlvmResources::ports_of(const std::string& name) const {
  std::optional<PortSet> set;
  for (const std::string& member : resources_.at(name).members) {
    const auto declared = resources_.find(member);
    const auto ports =
        ports_of_single_resource(member, declared == resources_.end() ? 1 : declared->second.units);
    if (!ports) {
      return std::nullopt;
    }
    // A group that spans units, as AMD's branch ports do, keeps its own name.
    if (set && set->unit != ports->unit) {
      return parse_port_set(without_model_prefix(name));
    }
    set = PortSet{ports->unit, static_cast<std::uint16_t>(ports->ports | (set ? set->ports : 0))};
  }
  return set;
}

// LLVM charges each use to every group that contains the resource as well: one uop on port 5 is
// listed under Port5, Port05 and Port015. So going from small groups to large, a group's own
// cycles are what is left after those of the groups inside it.
void LlvmResources::apply(std::string_view used, Figures& figures) const {
  struct Use {
    const std::string* name;
    const std::set<std::string>* members;
    int cycles;
  };
  std::vector<Use> uses;
  // A resource taken late is written "Name[acquire,release]", whose second half reads as no name.
  for (const std::string_view item : split(used, ',')) {
    const std::vector<std::string_view> parts = split(item, '[');
    const auto resource = resources_.find(parts[0]);
    if (resource == resources_.end()) {
      continue;
    }
    const auto cycles = parts.size() > 1 ? parse_integer(split(parts[1], ']')[0]) : 1;
    uses.push_back(
        {&resource->first, &resource->second.members, static_cast<int>(cycles.value_or(1))});
  }
  std::ranges::stable_sort(uses, {}, [](const Use& use) { return use.members->size(); });
  PortUsage usage;
  for (auto use = uses.begin(); use != uses.end(); ++use) {
    for (auto inner = uses.begin(); inner != use; ++inner) {
      if (std::ranges::includes(*use->members, *inner->members)) {
        use->cycles -= inner->cycles;
      }
    }
    use->cycles = std::max(use->cycles, 0);
    if (use->cycles == 0) {
      continue;
    }
    if (const auto ports = ports_of(*use->name)) {
      usage.push_back({use->cycles, *ports});
    } else if (use->cycles > 1 && resources_.at(*use->name).units == 1) {
      figures.occupancy = std::max<double>(figures.occupancy.value_or(0), use->cycles);
    }
  }
  figures.ports = to_string(usage);
}

}  // namespace uopscope

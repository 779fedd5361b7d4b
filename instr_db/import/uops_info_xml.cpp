#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "instr_db/form_names.h"
#include "instr_db/import/row_reader.h"
#include "instr_db/table_entries.h"
#include "support/error.h"
#include "support/input_limit.h"
#include "support/scanning.h"
#include "support/text.h"

namespace uopscope {
namespace {

// The names of a latency's ends, by the `idx` of the instruction's <operand>.
using XmlEnds = std::map<std::string, std::string, std::less<>>;

constexpr InputLimit xml_tags_limit{16'000'000, "XML tags"};
constexpr InputLimit xml_depth_limit{32, "levels of nesting in an instruction"};
constexpr InputLimit xml_attributes_limit{100, "attributes of one element"};
constexpr InputLimit xml_value_limit{4096, "bytes in one value"};
constexpr InputLimit xml_architectures_limit{1000, "architectures"};
constexpr InputLimit xml_tables_limit{1000, "tables"};

// A tag of three bytes takes twenty times that once it is parsed.
void enforce_tag_limit(std::string_view text) {
  std::size_t tags = 0;
  for (auto at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    xml_tags_limit.enforce(++tags);
  }
}

// pugixml frees a node recursively, and finds an attribute by going through them all.
void enforce_element_limits(pugi::xml_node node, std::size_t depth = 0) {
  xml_depth_limit.enforce(depth);
  xml_value_limit.enforce(std::strlen(node.value()));
  std::size_t attributes = 0;
  for (auto item = node.first_attribute(); !item.empty(); item = item.next_attribute()) {
    xml_attributes_limit.enforce(++attributes);
    xml_value_limit.enforce(std::strlen(item.value()));
  }
  for (auto child = node.first_child(); !child.empty(); child = child.next_sibling()) {
    enforce_element_limits(child, depth + 1);
  }
}

// The variant that an attribute's suffix stands for; the suffix is taken off.
std::string_view variant_in_attribute(std::string_view& name) {
  if (take_suffix(name, "_same_reg")) {
    return "same register";
  }
  return take_suffix(name, "_indexed") ? "indexed address" : "";
}

std::string hidden_operand_name(pugi::xml_node operand) {
  const std::string_view type = operand.attribute("type").value();
  if (type == "flags") {
    return "flags";
  }
  if (type == "mem") {
    return "[" + to_lower(operand.attribute("base").as_string("rsp")) + "]";
  }
  const WrittenOperand written = parse_written_operand(to_lower(operand.child_value()));
  return written.register_number
             ? std::string(name_of(Register{written.register_class, *written.register_number}))
             : written.text;
}

// The operands that are not suppressed are the form's explicit ones, its write mask included.
XmlEnds latency_ends_of(pugi::xml_node instruction, const Form& form) {
  XmlEnds ends;
  auto next = form.operands.begin();
  for (const pugi::xml_node operand : instruction.children("operand")) {
    const bool is_hidden = operand.attribute("suppressed").as_bool() ||
                           std::string_view(operand.attribute("type").value()) == "flags" ||
                           next == form.operands.end() || next->implicit;
    ends[operand.attribute("idx").value()] =
        is_hidden ? hidden_operand_name(operand) : next++->name;
  }
  return ends;
}

// One <measurement>, <IACA> or <doc> element, and the entry that it fills.
class XmlResultReader {
 public:
  XmlResultReader(Entry& entry, const std::string& variant, const Microarchitecture& uarch,
                  const RowReader& row)
      : entry_(entry), variant_(variant), uarch_(uarch), row_(row) {}

  void read(pugi::xml_node result, const XmlEnds& ends) {
    for (const pugi::xml_attribute attribute : result.attributes()) {
      read_figure(attribute);
    }
    for (const pugi::xml_node latency : result.children("latency")) {
      const auto from = ends.find(std::string_view(latency.attribute("start_op").value()));
      const auto to = ends.find(std::string_view(latency.attribute("target_op").value()));
      if (from == ends.end() || to == ends.end()) {
        row_.report_junk("a latency's operand", latency.attribute("start_op").value());
        continue;
      }
      for (const pugi::xml_attribute attribute : latency.attributes()) {
        read_latency(latency, attribute, {from->second, to->second});
      }
    }
  }

 private:
  Figures& figures(std::string_view variant) {
    if (variant.empty()) {
      return figures_for(entry_, variant_);
    }
    return figures_for(entry_,
                       fmt::format("{}{}{}", variant_, variant_.empty() ? "" : ", ", variant));
  }

  void read_figure(pugi::xml_attribute attribute) {
    const std::string_view name = attribute.name();
    const std::string_view text = attribute.value();
    std::string_view key = name;
    Figures& into = figures(variant_in_attribute(key));
    if (key == "TP_loop" || key == "TP") {
      into.throughput.loop = row_.throughput(name, text);
    }
    if (key == "TP_unrolled") {
      into.throughput.unrolled = row_.throughput(name, text);
    }
    if (key == "TP_ports") {
      into.throughput.from_ports = row_.figure(name, text);
    }
    if (key == "uops") {
      plain_uop_count(into.uops, uarch_) = row_.figure(name, text);
    }
    if (key == "uops_retire_slots") {
      into.uops.slots = row_.figure(name, text);
    }
    if (key == "uops_MITE") {
      into.uops.mite = row_.figure(name, text);
    }
    if (key == "uops_MS") {
      into.uops.ms = row_.figure(name, text);
    }
    if (key == "ports") {
      into.ports = row_.ports(name, text);
    }
    if (key == "div_cycles") {
      if (const auto cycles = row_.figure(name, text); cycles > 1) {
        into.occupancy = cycles;
      }
    }
    if (key == "latency") {
      if (const auto cycles = row_.figure(name, text)) {
        into.latency.push_back({.cycles = cycles});
      }
    }
  }

  // The attribute is [min_|max_]cycles[_addr|_addr_index|_mem][_same_reg].
  void read_latency(pugi::xml_node node, pugi::xml_attribute attribute, Latency latency) {
    std::string_view key = attribute.name();
    std::string variant(variant_in_attribute(key));
    if (take_suffix(key, "_addr")) {
      latency.from += ".base";
    }
    if (take_suffix(key, "_addr_index")) {
      latency.from += ".index";
    }
    take_suffix(key, "_mem");
    if (key != "cycles" && key != "min_cycles" && key != "max_cycles") {
      return;
    }
    if (key == "max_cycles") {
      variant += variant.empty() ? "slow values" : ", slow values";
    }
    latency.cycles = row_.figure(attribute.name(), attribute.value());
    const std::string bound = std::string(attribute.name()) + "_is_upper_bound";
    latency.upper_bound = node.attribute(bound.c_str()).as_bool();
    if (latency.cycles) {
      figures(variant).latency.push_back(std::move(latency));
    }
  }

  Entry& entry_;
  const std::string& variant_;
  const Microarchitecture& uarch_;
  const RowReader& row_;
};

class XmlImporter {
 public:
  XmlImporter(std::string date, const Microarchitecture* only)
      : date_(std::move(date)), only_(only) {}

  void read_instruction(pugi::xml_node instruction) {
    const std::string name = instruction.attribute("string").value();
    if (!instruction.child("architecture")) {
      return;
    }
    const NameMatch match = match_form_name(name, Dialect::uops_info);
    if (match.forms.size() != 1 || !seen_.emplace(match.forms[0], match.variant).second) {
      report_unmatched(imported_, name,
                       match.forms.size() == 1 ? "repeats an earlier row" : "no such form");
      return;
    }
    ++imported_.matched;
    const XmlEnds ends = latency_ends_of(instruction, *match.forms[0]);
    for (const pugi::xml_node architecture : instruction.children("architecture")) {
      const Microarchitecture* uarch = uarch_called(architecture.attribute("name").value());
      if (uarch == nullptr) {
        continue;
      }
      const RowReader row(imported_, name + " on " + uarch->name);
      for (const pugi::xml_node result : architecture.children()) {
        TableBuilder* builder = builder_for(*uarch, result);
        if (builder == nullptr) {
          continue;
        }
        Entry& entry = builder->entry_for(*match.forms[0]);
        XmlResultReader(entry, match.variant, *uarch, row).read(result, ends);
        if (match.variant.empty() && std::string_view(result.name()) == "measurement") {
          copy_description(instruction, entry);
        }
      }
    }
  }

  Imported finish() && {
    for (auto& [key, builder] : builders_) {
      imported_.tables.push_back(std::move(builder).finish());
    }
    return std::move(imported_);
  }

 private:
  static void copy_description(pugi::xml_node instruction, Entry& entry) {
    for (const auto& [key, name] : {std::pair("iform", "iform"), std::pair("summary", "summary"),
                                    std::pair("url", "url"), std::pair("reference", "url-ref")}) {
      const std::string_view text = instruction.attribute(name).value();
      if (!text.empty()) {
        entry.about[key] = text;
      }
    }
  }

  const Microarchitecture* uarch_called(std::string_view name) {
    auto known = uarchs_.find(name);
    if (known == uarchs_.end()) {
      known = uarchs_.emplace(name, find_microarchitecture(name)).first;
      xml_architectures_limit.enforce(uarchs_.size());
      if (known->second == nullptr) {
        imported_.warnings.push_back("unknown microarchitecture " + in_quotes(name) + " left out");
      }
    }
    return only_ == nullptr || known->second == only_ ? known->second : nullptr;
  }

  [[nodiscard]] Source source_called(const std::string& name, std::string_view version) const {
    Source source{SourceKind::published, name, "", {{"credit", std::string(uops_info_credit)}}};
    if (name == "vendor") {
      source.details["credit"] = "the vendor's documentation, as quoted by uops.info";
    } else if (name != "uops.info") {
      source.kind = SourceKind::model;
      source.details["credit"] = fmt::format("Intel's IACA {}, as run by uops.info", version);
    }
    if (!date_.empty()) {
      source.details["date"] = date_;
    }
    return source;
  }

  TableBuilder* builder_for(const Microarchitecture& uarch, pugi::xml_node result) {
    const std::string_view element = result.name();
    const std::string_view version = result.attribute("version").value();
    std::string name;
    if (element == "measurement") {
      name = "uops.info";
    }
    if (element == "doc") {
      name = "vendor";
    }
    if (element == "IACA") {
      name = "iaca-" + std::string(version);
    }
    if (name.empty()) {
      return nullptr;
    }
    const std::pair<std::string_view, std::string> key(uarch.name, name);
    auto builder = builders_.find(key);
    if (builder == builders_.end()) {
      builder = builders_.try_emplace(key, uarch, source_called(name, version)).first;
      xml_tables_limit.enforce(builders_.size());
    }
    return &builder->second;
  }

  std::string date_;
  const Microarchitecture* only_;
  std::map<std::string, const Microarchitecture*, std::less<>> uarchs_;
  std::map<std::pair<std::string_view, std::string>, TableBuilder> builders_;
  std::set<std::pair<const Form*, std::string>> seen_;
  Imported imported_;
};

}  // namespace

std::optional<Imported> import_uops_info_xml(std::string& text, const Microarchitecture* uarch) {
  if (!trim(text).starts_with('<')) {
    return std::nullopt;
  }
  enforce_tag_limit(text);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer_inplace(
      text.data(), text.size(), pugi::parse_default | pugi::parse_embed_pcdata,
      pugi::encoding_utf8);
  const pugi::xml_node root = document.document_element();
  if (std::string_view(root.name()) != "root") {
    throw Error(ExitStatus::bad_input,
                fmt::format("it starts with the element {}, not the 'root' of instructions.xml",
                            in_quotes(root.name())));
  }
  if (!parsed) {
    throw Error(ExitStatus::bad_input,
                fmt::format("its XML is truncated or damaged at byte {} of {} ({})", parsed.offset,
                            text.size(), parsed.description()));
  }
  const std::string date = root.attribute("date").value();
  xml_value_limit.enforce(date.size());
  XmlImporter importer(date, uarch);
  for (pugi::xml_node extension : root.children("extension")) {
    // The tables grow into the memory that the document gives up.
    while (const pugi::xml_node child = extension.first_child()) {
      enforce_element_limits(child);
      if (std::string_view(child.name()) == "instruction") {
        importer.read_instruction(child);
      }
      extension.remove_child(child);
    }
  }
  return std::move(importer).finish();
}

}  // namespace uopscope

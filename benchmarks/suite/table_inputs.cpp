// The inputs that are made from the catalogue of forms.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "bench/host.h"
#include "benchmarks/suite/draw.h"
#include "instr_db/catalogue.h"
#include "instr_db/microarchitecture.h"
#include "instr_db/port_usage.h"
#include "instr_db/table_json.h"
#include "jit/latency_pairs.h"
#include "jit/quirks.h"
#include "support/text.h"

namespace uopscope::suite {
namespace {

// In the catalogue's order, and round it again as often as it takes.
std::vector<const Form*> drawn_forms(std::size_t count, Draw& draw) {
  const std::vector<const Form*> all = all_forms();
  std::vector<const Form*> forms;
  while (forms.size() < count) {
    std::ranges::sample(all, std::back_inserter(forms), std::ptrdiff_t(count - forms.size()),
                        draw.engine());
  }
  return forms;
}

struct Truth {
  double latency = 0;
  std::string ports;
  double throughput = 0;
  double uops = 0;
};

Truth drawn_truth(Draw& draw) {
  Truth truth{draw.one_of({1.0, 1.0, 2.0, 3.0, 4.0, 7.0, 11.0}),
              draw.one_of({"1*FP01", "1*FP23", "1*FP12", "1*FP0123", "2*FP01", "1*FP03+1*FP45"})};
  const PortUsage usage = *parse_port_usage(truth.ports);
  truth.throughput = implied_throughput(usage);
  for (const PortTerm& term : usage) truth.uops += term.uops;
  return truth;
}

// With noise, since figures that repeat exactly would flatter the report.
Figures as_measured(const Form& form, const Truth& truth, Draw& noise) {
  const auto near = [&](double figure) { return figure * noise.between(0.99, 1.01); };
  Figures figures{.throughput = {near(truth.throughput), near(truth.throughput), truth.throughput},
                  .uops = {.slots = truth.uops},
                  .ports = truth.ports,
                  .bottleneck = {"ports"}};
  for (const auto& [from, to] : latency_pairs(form)) {
    figures.latency.push_back(
        {name_of(form, from), name_of(form, to), near(truth.latency), noise.between(0, 0.02)});
  }
  return figures;
}

std::string measured_table(std::size_t count, Seed seed, Seed noise_seed) {
  Draw draw(seed);
  Draw noise(noise_seed);
  Table table{"zen4", {SourceKind::measured, "measured", "clock"}};
  const std::size_t known = all_forms().size();
  for (const Form* form : drawn_forms(count, draw)) {
    Truth truth = drawn_truth(draw);
    if (noise.below(40) == 0) truth = drawn_truth(noise);
    const std::size_t round = table.forms.size() / known;
    table.forms.push_back({round == 0 ? form->name : fmt::format("new{}{}", round, form->name),
                           as_measured(*form, truth, noise)});
  }
  return to_json(table);
}

std::string xml_latencies(const Form& form, double cycles) {
  std::string xml;
  for (const auto& [from, to] : latency_pairs(form)) {
    if (from.part != End::Part::value || to.part != End::Part::value) continue;
    const std::string figures =
        form.operands[from.operand].is_memory()
            ? fmt::format(R"(cycles_addr="{0}" cycles_addr_index="{0}" cycles_mem="{0}" )"
                          R"(cycles_mem_is_upper_bound="1")",
                          cycles + 5)
            : fmt::format(R"(cycles="{}")", cycles);
    xml += fmt::format("          <latency {} start_op=\"{}\" target_op=\"{}\"/>\n", figures,
                       from.operand + 1, to.operand + 1);
  }
  return xml;
}

std::string xml_instruction(const Form& form, Draw& draw) {
  constexpr std::size_t architectures = 24;
  std::string xml = fmt::format(
      "    <instruction string=\"{0}\" iform=\"{0}\" url=\"{0}\" summary=\"Does something\">\n",
      form.name);
  for (int index = 0; const Operand& operand : form.operands) {
    xml += fmt::format("      <operand idx=\"{}\" type=\"reg\" suppressed=\"{:d}\">{}</operand>\n",
                       ++index, operand.implicit, to_upper(operand.spelling));
  }
  for (const Microarchitecture& uarch : all_microarchitectures().last(architectures)) {
    const Truth truth = drawn_truth(draw);
    xml += fmt::format(
        "      <architecture name=\"{0}\">\n"
        "        <measurement TP_loop=\"{1:.2f}\" TP_ports=\"{1:.2f}\" TP_unrolled=\"{1:.2f}\" "
        "ports=\"{2}\" uops=\"{3}\" uops_MITE=\"1\" uops_MS=\"0\" uops_retire_slots=\"{3}\">\n"
        "{4}        </measurement>\n      </architecture>\n",
        uarch.name, truth.throughput, truth.ports, truth.uops, xml_latencies(form, truth.latency));
  }
  return xml + "    </instruction>\n";
}

// "VPSADBW ymm, ymm, [m256]"
std::string aida_name(const Form& form) {
  std::vector<std::string> operands;
  for (const Operand& operand : form.operands) {
    if (operand.implicit) continue;
    operands.push_back(operand.is_memory() ? "[" + operand.spelling + "]" : operand.spelling);
  }
  return to_upper(form.mnemonic) + " " + join(operands, ", ");
}

}  // namespace

std::string host_form_names(std::size_t forms, Seed seed) {
  std::vector<std::string_view> names;
  for (const Form* form : all_forms()) {
    if (host_cpu().features.supports(form->isa_set) && reason_to_skip(*form).empty()) {
      names.push_back(form->name);
    }
  }
  std::ranges::shuffle(names, Draw(seed).engine());
  names.resize(std::min(names.size(), forms));
  return join(names, "\n");
}

std::string first_table(std::size_t forms, Seed seed) {
  return measured_table(forms, seed, seed + 1);
}

std::string second_table(std::size_t forms, Seed seed) {
  return measured_table(forms, seed, seed + 2);
}

std::string uops_info_xml(std::size_t megabytes, Seed seed) {
  Draw draw(seed);
  std::vector<const Form*> forms = all_forms();
  std::ranges::shuffle(forms, draw.engine());
  std::string xml = "<root date=\"2025-01-01\">\n  <extension name=\"ALL\">\n";
  for (std::size_t i = 0; xml.size() < megabytes * 1'000'000; ++i) {
    xml += xml_instruction(*forms[i % forms.size()], draw);
  }
  return xml += "  </extension>\n</root>\n";
}

std::string uops_info_tsv(std::size_t rows, Seed seed) {
  Draw draw(seed);
  std::string tsv = "published_name\tform\tuops\tports\tthroughput\tmax_latency\tlatency\n";
  for (const Form* form : drawn_forms(rows, draw)) {
    const Truth truth = drawn_truth(draw);
    tsv += fmt::format("{0}\t{1}\t{2}\t{3}\t{4}\t{5}\top2>op1={5}\n", to_upper(form->name),
                       form->name, truth.uops, truth.ports, truth.throughput, truth.latency);
  }
  return tsv;
}

std::string instlatx64_dump(std::size_t rows, Seed seed) {
  Draw draw(seed);
  std::vector<const Form*> forms = all_forms();
  // Dumps have few masked or prefixed forms, and spell them in their own way.
  std::erase_if(forms, [](const Form* form) {
    return contains(form->name, "{") || form->prefix != Prefix::none;
  });
  std::string dump = "CPU#000 Vendor: GenuineIntel Family: 6 Model: 55 CoreType:0x20050654\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const Truth truth = drawn_truth(draw);
    dump += fmt::format("{:5} X86  :{:<40} L: {:6.2f}ns={:5.1f}c  T: {:6.2f}ns={:6.2f}c\n", row,
                        aida_name(*forms[draw.below(forms.size())]), truth.latency / 3,
                        truth.latency, truth.throughput / 3, truth.throughput);
  }
  return dump;
}

}  // namespace uopscope::suite

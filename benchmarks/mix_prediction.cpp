// Draws dependency-free mixes of five forms, predicts each from a table's ports and slots, and
// measures it. llvm-mca predicts the same kernels. Usage: mix_prediction TABLE.json [SEED]

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <random>

#include "analysis/snippet/resource_limits.h"
#include "bench/host_session.h"
#include "bench/ports/blocker_candidates.h"
#include "bench/ports/mix_trial.h"
#include "instr_db/catalogue.h"
#include "instr_db/import/llvm_mca.h"
#include "instr_db/portable_assembly.h"
#include "instr_db/table_store.h"
#include "jit/operand_values.h"
#include "support/text.h"

namespace uopscope {
namespace {

constexpr std::size_t mix_count = 1000;
constexpr std::size_t forms_in_mix = 5;
constexpr int mca_iterations = 20;

struct Mix {
  std::vector<const Entry*> entries;
  Trial trial;
};

// With known ports, and with no state that a helper would have to reset.
bool can_be_mixed(const Entry& entry) {
  const Form* form = find_form(entry.form);
  return form != nullptr && !entry.figures.ports.empty() &&
         entry.figures.bottleneck.kind != "dependency" && reset_periods_for(*form).front() == 0;
}

std::deque<Mix> draw_mixes(const Table& table, unsigned seed, const FeatureSet& target) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : table.forms) {
    if (can_be_mixed(entry)) entries.push_back(&entry);
  }
  std::mt19937 random(seed);
  std::deque<Mix> mixes;
  while (mixes.size() < mix_count) {
    Mix mix;
    std::vector<MixPart> parts;
    for (std::size_t i = 0; i < forms_in_mix; ++i) {
      mix.entries.push_back(entries.at(random() % entries.size()));
      parts.push_back({find_form(mix.entries.back()->form)});
    }
    // Forms that read their destinations would chain through the registers that all of them share.
    const auto reads_its_destination = [](const MixPart& part) {
      return std::ranges::any_of(part.form->operands, [&](const Operand& operand) {
        return depends_on_old_value(*part.form, operand);
      });
    };
    if (std::ranges::count_if(parts, reads_its_destination) > 1) continue;
    // Switching between SSE and 256-bit code costs hundreds of cycles, and has no port.
    const auto is_sse = [](const MixPart& part) {
      return part.form->encoding == Encoding::legacy &&
             has_register_of(*part.form, RegisterClass::xmm);
    };
    const auto is_wide = [](const MixPart& part) {
      return std::ranges::any_of(part.form->operands, [](const Operand& operand) {
        return operand.register_class == RegisterClass::ymm ||
               operand.register_class == RegisterClass::zmm || operand.bits > 128;
      });
    };
    if (std::ranges::any_of(parts, is_sse) && std::ranges::any_of(parts, is_wide)) continue;
    try {
      mix.trial = mix_trial(parts, target);
    } catch (const Error&) {
      continue;  // Too few registers.
    }
    mix.trial.runs_flat_out = true;
    mixes.push_back(std::move(mix));
  }
  return mixes;
}

// As `run --uarch` predicts code without a chain.
double predicted_from_table(const Mix& mix, const FormCosts& costs,
                            const Microarchitecture& uarch) {
  const Plan& plan = mix.trial.kernel.plan;
  Path path{.instructions = plan.body, .iterations = 1};
  for (std::size_t row = 0; row < plan.body.size(); ++row) path.steps.push_back({row});
  return std::ranges::max(resource_limits_of(path, costs, uarch).limits, {}, &Limit::cycles)
             .cycles /
         plan.instances;
}

std::vector<double> predicted_by_mca(const std::deque<Mix>& mixes, std::string_view cpu) {
  std::string assembly = ".intel_syntax noprefix\n";
  for (const Mix& mix : mixes) {
    assembly += "# LLVM-MCA-BEGIN\n";
    for (const Instruction& instruction : mix.trial.kernel.plan.body)
      assembly += portable_assembly(instruction) + "\n";
    assembly += "# LLVM-MCA-END\n";
  }
  // The difference between two lengths leaves out the filling of the pipeline.
  std::vector<double> cycles(mixes.size());
  for (const auto& [iterations, sign] :
       {std::pair(2 * mca_iterations, 1), std::pair(mca_iterations, -1)}) {
    const std::string report = LlvmMca({}).run(
        cpu, {fmt::format("-iterations={}", iterations), "-all-views=false", "-summary-view"},
        assembly);
    std::size_t mix = 0;
    for (const std::string_view line : split_lines(report)) {
      if (!line.starts_with("Total Cycles:")) continue;
      const double instances = mca_iterations * mixes.at(mix).trial.kernel.plan.instances;
      cycles.at(mix++) += sign * parse_number(split_words(line).back()).value_or(0) / instances;
    }
  }
  return cycles;
}

std::string summary_of(std::vector<double> errors) {
  std::ranges::sort(errors);
  return fmt::format("mean {:.1f}%, median {:.1f}%",
                     100 * std::accumulate(errors.begin(), errors.end(), 0.0) / mix_count,
                     100 * errors[mix_count / 2]);
}

void report_mixes(const Table& table, unsigned seed) {
  HostSession session;
  const Microarchitecture& uarch = session.cpu().uarch;
  if (table.uarch != uarch.name) throw Error(ExitStatus::bad_input, "the table is not of this CPU");
  std::deque<Mix> mixes = draw_mixes(table, seed, session.cpu().features);
  std::vector<Trial*> trials;
  for (Mix& mix : mixes) trials.push_back(&mix.trial);
  session.sampler().measure(trials);

  FormCosts costs;
  for (const Entry& entry : table.forms) costs[entry.form] = &entry;
  const std::vector<double> by_mca = predicted_by_mca(mixes, uarch.llvm_cpu);
  fmt::print("measured\ttable\tllvm-mca\tforms\n");
  std::vector<double> table_errors;
  std::vector<double> mca_errors;
  for (std::size_t i = 0; i < mixes.size(); ++i) {
    const double measured = mixes[i].trial.cycles();
    const double predicted = predicted_from_table(mixes[i], costs, uarch);
    std::vector<std::string> names;
    for (const Entry* entry : mixes[i].entries)
      names.push_back(entry->form + " = " + entry->figures.ports);
    fmt::print("{:.2f}\t{:.2f}\t{:.2f}\t{}\n", measured, predicted, by_mca[i], join(names, "; "));
    table_errors.push_back(std::abs(predicted / measured - 1));
    mca_errors.push_back(std::abs(by_mca[i] / measured - 1));
  }
  fmt::print("Error of the table: {}; the target is a mean of 5%, and half of llvm-mca's.\n",
             summary_of(table_errors));
  fmt::print("Error of llvm-mca: {}.\n", summary_of(mca_errors));
}

}  // namespace
}  // namespace uopscope

int main(int count, char** words) {
  const std::vector<std::string> arguments(words, words + count);
  try {
    const auto seed = uopscope::parse_integer(count > 2 ? arguments[2] : "1").value_or(1);
    uopscope::report_mixes(uopscope::read_table(count > 1 ? arguments[1] : "-"),
                           static_cast<unsigned>(seed));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

#include "cli/reproducers.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/snippet/measure_snippet.h"
#include "cli/figure_view.h"
#include "cli/progress.h"
#include "cli/reproducer_plans.h"
#include "cli/terminal_text.h"
#include "instr_db/import/llvm_mca.h"
#include "instr_db/portable_assembly.h"
#include "jit/memory_layout.h"
#include "support/files.h"
#include "support/text.h"

namespace uopscope {
namespace {

// What one tool made of the code: cycles per iteration, or why there are none.
struct ToolResult {
  std::optional<double> cycles;
  std::string remark;
};

struct Reproducer {
  const Discrepancy* discrepancy = nullptr;
  std::string description;
  std::string code;
  ToolResult host;
  ToolResult model;

  [[nodiscard]] bool shows_nothing() const { return contrast() > 0 && contrast() < 1.05; }
  [[nodiscard]] double contrast() const {
    if (!host.cycles || !model.cycles) {
      return 0;
    }
    return std::max(*host.cycles, *model.cycles) / std::min(*host.cycles, *model.cycles);
  }
};

const Entry* entry_named(std::span<const SourcedEntry> entries, const std::string& form) {
  const auto found = std::ranges::find_if(
      entries, [&](const SourcedEntry& each) { return each.entry->form == form; });
  return found == entries.end() ? nullptr : found->entry;
}

// Tables' text may hold anything, and must stay inside the comment.
std::string as_assembly_comment(const std::string& text) {
  constexpr std::size_t width = 98;
  std::string comment;
  const std::string safe = printable(text);
  for (const std::string_view line : wrap_text(safe, width)) {
    comment.append("# ").append(line) += '\n';
  }
  return comment;
}

bool is_base_or_output(Register reg, const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.form->operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if ((operands[i].is_memory() || operands[i].written) &&
        overlap(reg, instruction.arguments.at(i).reg)) {
      return true;
    }
  }
  return false;
}

// The file has no set-up. `run` makes a pointer of any register that is an address's base; a
// constant that the plan needs to be a pointer is made one in the body, off the chain.
std::string standalone_code(const Plan& plan) {
  std::string code = ".intel_syntax noprefix\n";
  for (const Instruction& load : plan.setup) {
    const Register reg = load.arguments[0].reg;
    const std::int64_t offset = load.arguments[1].value - layout::base;
    if (load.form->name == "mov r32, i32" && offset >= 0 && offset < layout::size &&
        std::ranges::none_of(
            plan.body, [&](const Instruction& each) { return is_base_or_output(reg, each); })) {
      code += fmt::format("lea {}, [rip+data]\n", name_of(reg.as(RegisterClass::r64)));
    }
  }
  // The loop is the same from any starting point. This one makes the address before using it.
  std::vector<Instruction> body = plan.body;
  if (contains(code, "lea ")) {
    const auto last_access =
        std::ranges::find_if(body.rbegin(), body.rend(), [](const Instruction& each) {
          return std::ranges::any_of(each.form->operands, &Operand::is_memory);
        });
    std::ranges::rotate(body, last_access.base());
  }
  for (const Instruction& instruction : body) {
    code += portable_assembly(instruction) + '\n';
  }
  return code;
}

class ReproducerWriter {
 public:
  ReproducerWriter(const ValidationReport& report, const ReproducerSetting& setting)
      : report_(report),
        setting_(setting),
        table_(*setting.table.front().table),
        uarch_(setting.host != nullptr ? setting.host->cpu().uarch
                                       : microarchitecture_named(table_.uarch)),
        llvm_cpu_(table_.source.details.contains("llvm_cpu") ? table_.source.details.at("llvm_cpu")
                                                             : std::string(uarch_.llvm_cpu)),
        mixes_(setting.whole_table, setting.whole_reference, uarch_.core.dispatch_width) {
    try {
      mca_.emplace(setting.llvm_mca);
    } catch (const Error& error) {
      if (setting.llvm_mca) {
        throw;
      }
      print_warning(fmt::format("the reproducers lack llvm-mca's results: {}", error.what()));
    }
  }

  // The first that shows a clear difference, or else the one that shows the most.
  [[nodiscard]] std::optional<Reproducer> best_for(const Finding& finding) const {
    constexpr std::size_t most_forms_tried = 3;
    constexpr double clear_contrast = 1.15;
    std::optional<Reproducer> best;
    for (const Discrepancy& item :
         std::span(finding).first(std::min(finding.size(), most_forms_tried))) {
      const Entry* entry = entry_named(setting_.table, item.form);
      if (entry == nullptr) {
        continue;
      }
      for (const ReproducerPlan& planned : plan_reproducers(
               item, *entry, entry_named(setting_.reference, item.form), mixes_, uarch_)) {
        Reproducer tried = run_both(item, planned);
        if (!best || tried.contrast() > best->contrast()) {
          best = std::move(tried);
        }
        if (best->contrast() >= clear_contrast || setting_.host == nullptr || !mca_) {
          return best;
        }
      }
    }
    return best;
  }

  [[nodiscard]] std::string file_text(const Reproducer& reproducer, const Finding& finding,
                                      const std::string& name) const {
    const Discrepancy& item = *reproducer.discrepancy;
    const auto result_line = [](const ToolResult& result) {
      return as_assembly_comment(
          "    " + (result.cycles ? figure_cell(result.cycles) + " cycles per iteration " : "") +
          result.remark);
    };
    return as_assembly_comment(fmt::format(
               "{}{}: {}.\nTable: {}. Reference: {}. The finding covers {}: {}.", item.form,
               item.opcode.empty() ? "" : " (" + item.opcode + ")", describe_discrepancy(item),
               report_.table, report_.reference.empty() ? "the table itself" : report_.reference,
               counted(finding.size(), "form"), item.cause)) +
           as_assembly_comment("The code is " + reproducer.description + "." +
                               (reproducer.shows_nothing()
                                    ? " Both tools give it about the same time, so it does not "
                                      "show the finding by itself."
                                    : "")) +
           "#\n" + as_assembly_comment("$ uopscope run -f " + name) + result_line(reproducer.host) +
           as_assembly_comment(
               fmt::format("$ {} -mcpu={} -iterations={} {}",
                           mca_ ? shell_word(mca_->program().filename().native()) : "llvm-mca",
                           shell_word(llvm_cpu_), LlvmMca::simulated_iterations, name)) +
           result_line(reproducer.model) + reproducer.code;
  }

 private:
  [[nodiscard]] Reproducer run_both(const Discrepancy& item, const ReproducerPlan& planned) const {
    const std::string code = standalone_code(planned.plan);
    return {&item, planned.description, code, host_result(code), model_result(code)};
  }

  [[nodiscard]] ToolResult host_result(const std::string& code) const {
    if (setting_.host == nullptr) {
      return {{}, "not run: that needs a " + uarch_.display_name + " CPU"};
    }
    try {
      const SnippetResult result =
          measure_snippet(setting_.host->sampler(), code, {.finds_bottleneck = false}).at(0);
      if (result.refusal) {
        return {{}, result.refusal->what()};
      }
      return {result.cycles, "measured on " + setting_.host->cpu().brand +
                                 (result.unstable.empty() ? "" : " (unstable)")};
    } catch (const Error& error) {
      return {{}, error.what()};
    }
  }

  [[nodiscard]] ToolResult model_result(const std::string& code) const {
    if (!mca_) {
      return {{}, "not run: there is no llvm-mca"};
    }
    try {
      return {mca_->cycles_per_iteration(llvm_cpu_, code), "simulated by LLVM " + mca_->version()};
    } catch (const Error& error) {
      return {{}, error.what()};
    }
  }

  const ValidationReport& report_;
  const ReproducerSetting& setting_;
  const Table& table_;
  const Microarchitecture& uarch_;
  std::string llvm_cpu_;
  TellingMixFinder mixes_;
  std::optional<LlvmMca> mca_;
};

std::string reproducer_name(std::size_t number, const Discrepancy& item) {
  std::string form = item.form;
  std::ranges::replace_if(form, [](char c) { return !is_letter(c) && !is_digit(c); }, ' ');
  return fmt::format("{:03}-{}-{}.s", number, name_of(item.aspect), join(split_words(form), "-"));
}

}  // namespace

void prepare_reproducer_folder(const std::filesystem::path& folder) {
  std::error_code reported_below;
  std::filesystem::create_directories(folder, reported_below);
  check_writable(folder / "001.s");
}

std::vector<std::string> write_reproducers(const std::filesystem::path& folder,
                                           const ValidationReport& report,
                                           const ReproducerSetting& setting) {
  const ReproducerWriter writer(report, setting);
  ProgressLine progress(report.findings.size());
  std::vector<std::string> paths;
  for (const Finding& finding : report.findings) {
    progress.show(paths.size());
    std::string& path = paths.emplace_back();
    if (const auto reproducer = writer.best_for(finding)) {
      const std::string name = reproducer_name(paths.size(), *reproducer->discrepancy);
      path = folder / name;
      replace_file(path, writer.file_text(*reproducer, finding, name));
    }
  }
  if (const auto missing = std::ranges::count(paths, ""); missing > 0) {
    print_note(counted(missing, "finding") + " got no reproducer: no plain loop can show them.");
  }
  return paths;
}

}  // namespace uopscope

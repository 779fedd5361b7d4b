// Every command, as a subprocess.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "benchmarks/suite/job.h"
#include "support/text.h"

namespace uopscope::suite {
namespace {

using Words = std::vector<std::string>;

// In a job's command line these words stand for generated files, of the job's size.
struct InputFile {
  std::string_view name;
  std::string (*generate)(std::size_t, Seed) = nullptr;
};
constexpr auto input_files = std::to_array<InputFile>({{"a.json", first_table},
                                                       {"b.json", second_table},
                                                       {"instructions.xml", uops_info_xml},
                                                       {"rows.tsv", uops_info_tsv},
                                                       {"dump.txt", instlatx64_dump},
                                                       {"kernels.csv", counter_table},
                                                       {"perf.txt", perf_stat_text},
                                                       {"code.s", snippet}});

constexpr std::size_t forms_in_a_table = 13'000;

// FORMS stands for that many of the host's forms, and {} for the amount itself.
Words expanded(const Workspace& workspace, std::string_view command, std::size_t amount) {
  Words words;
  for (const std::string_view word : split_words(command)) {
    const auto* file = std::ranges::find(input_files, word, &InputFile::name);
    if (file != input_files.end()) {
      words.push_back(workspace.input(std::string(word), amount, file->generate));
    } else if (word == "FORMS") {
      std::ranges::move(workspace.host_forms(amount), std::back_inserter(words));
    } else {
      words.push_back(fmt::format(fmt::runtime(word), amount));
    }
  }
  return words;
}

struct CommandJob {
  std::string_view name;
  std::string_view command;
  std::string_view input;
  std::vector<Size> sizes{1};
};

Job job_of(const Workspace& workspace, const CommandJob& job) {
  return {std::string(job.name), std::string(job.input), job.sizes,
          [&workspace, command = job.command](std::size_t amount) -> Work {
            return [&workspace, words = expanded(workspace, command, amount)] {
              return workspace.run_uopscope(words);
            };
          }};
}

std::vector<Size> table_sizes(std::optional<double> target_seconds = std::nullopt) {
  return {{100}, {forms_in_a_table, target_seconds}, {10 * forms_in_a_table}};
}

std::vector<CommandJob> plain_commands() {
  const std::vector<Size> forms{{5}, {50}, {500}};
  const std::vector<Size> code{{20, 0.3}, {1000, 2}, {10'000}};
  const std::vector<Size> kernels{{10}, {10'000, 0.2}, {100'000}};
  return {
      {"doctor", "doctor", "This machine"},
      {"list", "list", "The catalogue"},
      {"list_json", "list --format json", "The catalogue"},
      {"measure", "measure FORMS", "forms", forms},
      {"measure_no_ports", "measure FORMS --no-ports", "forms", forms},
      {"gbench", "gbench FORMS --benchmark_filter=throughput", "throughputs", {{1}, {5}, {50}}},
      {"run", "run -f code.s", "instructions", code},
      {"run_no_verdict", "run -f code.s --no-verdict", "instructions", code},
      {"run_uarch", "run -f code.s --uarch skx,zen4", "instructions", {{20}, {1000}, {10'000}}},
      {"memory", "memory --max-size {}M", "MiB", {{4}, {64}, {640, 5, 1024}}},
      {"cores", "cores --messages {}", "messages", {{100}, {1000, 1}, {10'000}}},
      {"classify_csv", "classify kernels.csv --uarch zen4", "kernels", kernels},
      {"classify_perf", "classify perf.txt --uarch zen4 --format json", "kernels", kernels},
      {"show", "show VPSADBW_ZMM_ZMM_ZMM", "One form in the shipped tables", {{1, 0.1}}},
      {"compare_shipped", "compare skx zen4", "Skylake-X and Zen 4", {{1, 0.5}}},
      {"compare", "compare a.json b.json --format json", "forms", table_sizes(0.5)},
      {"validate", "validate a.json", "forms", table_sizes(0.5)},
      {"validate_against", "validate a.json --against b.json", "forms", table_sizes(0.5)},
      {"merge", "merge a.json b.json", "forms", table_sizes()},
      {"report_shipped", "report", "The shipped tables"},
      {"report", "report a.json b.json", "forms", table_sizes()},
      // `import` refuses ten times the published file's size.
      {"import_xml", "import instructions.xml", "MB", {{1}, {15}, {150, 5, 1000}}},
      {"import_tsv", "import rows.tsv --uarch zen4", "rows", table_sizes()},
      {"import_instlatx64", "import dump.txt", "rows", {{100}, {5000}, {50'000}}},
      {"import_llvm", "import llvm:znver4", "Zen 4, with llvm-mca's time", {{1, 10}}},
  };
}

// Each run measures another form.
Job one_form_job(const Workspace& workspace, std::string name, std::string_view command,
                 double target_seconds) {
  static constexpr int forms = 20;
  const auto prepare = [&workspace, command](std::size_t) -> Work {
    return [&workspace, command, names = workspace.host_forms(forms), next = 0U]() mutable {
      Words words = expanded(workspace, command, 1);
      words.push_back(names.at(next++));
      return workspace.run_uopscope(words);
    };
  };
  return {std::move(name),
          fmt::format("One form, of {}", forms),
          {{1, target_seconds}},
          prepare,
          forms};
}

Job show_among_stored_tables_job(const Workspace& workspace) {
  const auto prepare = [&workspace](std::size_t tables) -> Work {
    const std::string table = workspace.input("a.json", forms_in_a_table, first_table);
    const std::filesystem::path folder = workspace.stored_tables() / "zen4";
    create_directories(folder);
    for (std::size_t i = 0; i < tables; ++i) {
      create_hard_link(table, folder / fmt::format("copy-{}.json", i));
    }
    return [&workspace] { return workspace.run_uopscope({"show", "vpsadbw zmm, zmm, zmm"}); };
  };
  return {"show_stored", "more tables", {{1}, {10, 0.5}, {100}}, prepare};
}

}  // namespace

std::vector<Job> command_jobs(const Workspace& workspace) {
  std::vector<Job> jobs;
  for (const CommandJob& job : plain_commands()) jobs.push_back(job_of(workspace, job));
  jobs.push_back(one_form_job(workspace, "measure_one", "measure", 0.3));
  jobs.push_back(one_form_job(workspace, "measure_one_no_ports", "measure --no-ports", 0.05));
  jobs.push_back(show_among_stored_tables_job(workspace));
  std::ranges::sort(jobs, {}, &Job::name);
  return jobs;
}

std::vector<Job> sweep_jobs(const Workspace& workspace, const std::optional<std::string>& cult) {
  constexpr std::string_view input = "Every form of this CPU";
  std::vector jobs{job_of(workspace, {sweep_job, "measure --all --format json", input}),
                   job_of(workspace, {sweep_without_ports_job,
                                      "measure --all --no-ports --format json", input})};
  if (cult) {
    const auto prepare = [&workspace, cult](std::size_t) -> Work {
      return [&workspace, cult] { return workspace.run({*cult, "--estimate", "--quiet"}); };
    };
    jobs.push_back({std::string(cult_job), "asmjit's `cult --estimate`", {Size{}}, prepare});
  }
  return jobs;
}

}  // namespace uopscope::suite

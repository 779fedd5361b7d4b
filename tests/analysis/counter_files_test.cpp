#include <fmt/format.h>
#include <rapidcheck.h>

#include "analysis/counts/counter_table.h"
#include "analysis/counts/perf_stat.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

KernelCounts only_perf_kernel(std::string_view text) {
  const auto kernels = read_perf_stat(text, "file");
  EXPECT_EQ(kernels.size(), 1) << text;
  return kernels.at(0);
}

void expect_perf_counts(std::string_view text, double cycles = 1'234'567,
                        double instructions = 2500) {
  const KernelCounts kernel = only_perf_kernel(text);
  EXPECT_EQ(kernel[Counted::cycles], cycles) << text;
  EXPECT_EQ(kernel[Counted::instructions], instructions) << text;
}

TEST(PerfStat, ReadsTextInAnyLocale) {
  expect_perf_counts(" 1,234,567  cycles  # 3.1 GHz\n 2,500  instructions # 0.5 insn per cycle");
  expect_perf_counts("1.234.567 cycles:u (49,98%)\r\n2.500 instructions:u ( +- 0,1% ) (50,02%)");
  expect_perf_counts("1 234 567 cpu-cycles\n2\u202F500 INST_RETIRED.ANY");
  expect_perf_counts("1'234'567 cycles:upp\n2\u2019500 cpu/instructions/u");
  expect_perf_counts("> 12,34,567 cycles\n> 2,500 instructions");
  expect_perf_counts("1.234 cycles\n2.500 instructions", 1234);
}

TEST(PerfStat, ReadsAnySeparator) {
  for (const std::string s : {",", ";", "\t", " ", "|", ":", "::", ", "}) {
    expect_perf_counts(
        fmt::format("0.52{0}msec{0}task-clock{0}520{0}100.00{0}0.9{0}CPUs utilized\n"
                    "1234567{0}{0}cycles{0}520{0}100.00{0}3.6{0}GHz\n"
                    "2500{0}{0}instructions{0}0.12%{0}520{0}100.00{0}{0}\n"
                    "{0}{0}{0}{0}0.32{0}stalled cycles per insn\n",
                    s));
  }
  const KernelCounts german = only_perf_kernel(
      "0,52,msec,task-clock,520,100,00\n900,,cycles,0,12%,260,50,00,3,6,GHz\n,,,,30,6,%  "
      "tma_backend_bound");
  EXPECT_EQ(german[Counted::cycles], 900);
  EXPECT_EQ(german[Counted::back_end_slots], 30.6);
  EXPECT_EQ(german.least_running, 0.5);
}

TEST(PerfStat, ReadsJsonEvenWherePerfBreaksIt) {
  expect_perf_counts(
      R"({"counter-value" : "1234567.000000", "unit" : "", "event" : "cycles", "event-runtime" : 5})"
      "\n{\n \"counter-value\": \"2500.000000\",\n \"event\": \"instructions\"\n}\n");
  expect_perf_counts(
      R"({"counter-value" : "1234567,000000", "event" : "cycles", "pcnt-running" : 100,00, )"
      "\n"
      R"({"counter-value" : "2500,000000", "event" : "instructions"})");
}

TEST(PerfStat, AddsUpIntervalsAndCpus) {
  const std::string intervals =
      "# time counts unit events\n 1.000412064  1,000,000  cycles\n 1.000412064  2,000 "
      "instructions\n"
      " 2.001383658  234,567  cycles\n 2.001383658  500  instructions\n"
      " 3.001383658  <not counted>  cycles\n";
  expect_perf_counts(intervals);
  expect_perf_counts(intervals +
                     "Performance counter stats for 'x':\n1,234,567 cycles\n2,500 instructions\n");
  expect_perf_counts(
      "1.000000001,7,,cycles\n1.000000001,3,,instructions\n"
      "summary,7,,cycles\nsummary,3,,instructions\n",
      7, 3);
  expect_perf_counts("CPU0 5 cycles\nCPU1 0 cycles\nCPU0 1 instructions\nCPU1 2 instructions", 5,
                     3);
  expect_perf_counts("S0-D0-C0 2 1 000 cycles\nS0-D0-C0 2 9 instructions\nS0-D0-C1 2 7 cycles",
                     1007, 9);
  expect_perf_counts("a b-12,4,,cycles\nc-13,5,,cycles\nc-13,6,,instructions", 9, 6);
  EXPECT_EQ(read_perf_stat(intervals + intervals, "file").size(), 2);
}

TEST(PerfStat, KeepsRunsApart) {
  const auto titled = read_perf_stat(
      "100 cycles were run\n Performance counter stats for './a it's' (5 runs):\n 10 cycles\n"
      " 11 cycles\n 0,1 +- 0,01 seconds time elapsed\n"
      " Performance counter stats for process id '7':\n 20 cycles\n",
      "file");
  ASSERT_EQ(titled.size(), 2);
  EXPECT_THAT(titled[0].command, testing::ElementsAre("./a", "it's"));
  EXPECT_EQ(titled[0][Counted::cycles], 10);
  EXPECT_EQ(titled[1].name, "process id '7'");
  EXPECT_TRUE(titled[1].command.empty());

  const auto bare = read_perf_stat("1,,cycles\n2,,branches\n3,,cycles\n4,,branches\n", "file");
  ASSERT_EQ(bare.size(), 2);
  EXPECT_EQ(bare[1].name, "file #2");
  EXPECT_EQ(bare[1][Counted::branches], 4);
}

TEST(PerfStat, KeepsKindsOfCoreAndModesApart) {
  const auto hybrid = read_perf_stat(
      "50 cpu_core/cycles/u\n40 cpu_atom/cycles:u/\n"
      "TopdownL1 (cpu_core)  #  32.0 %  tma_backend_bound\n #  8.0 %  tma_bad_speculation\n",
      "x");
  ASSERT_EQ(hybrid.size(), 2);
  EXPECT_EQ(hybrid[0][Counted::speculation_slots], 8);
  EXPECT_EQ(hybrid[1].core_kind, CoreKind::efficiency);
  EXPECT_EQ(hybrid[1][Counted::back_end_slots], std::nullopt);
  EXPECT_EQ(only_perf_kernel("<not counted> cpu_atom/cycles/ (0.00%)\n5 cpu_core/cycles/").name,
            "file (cpu_core)");

  const auto modes = read_perf_stat("9 cycles:u\n1 cycles:k\n7 instructions:u\n", "x");
  ASSERT_EQ(modes.size(), 2);
  EXPECT_EQ(modes[0].name, "x (kernel)");
  EXPECT_EQ(modes[0][Counted::instructions], std::nullopt);
  EXPECT_TRUE(only_perf_kernel("9 cycles\n7 instructions:u").mixes_modes);
}

TEST(PerfStat, PicksTheBestEventForEachCount) {
  const KernelCounts kernel = only_perf_kernel(
      "90 cycles\n<not supported> branches\n8 L1-dcache-loads\n7 mem_inst_retired.all_loads\n"
      "2 ls_dmnd_fills_from_sys.dram_io_near\n3 ls_dmnd_fills_from_sys.dram_io_far\n"
      "60 uops_dispatched.port_2_3_10\n5 inst_retired.any:cmask=2\n");
  EXPECT_EQ(kernel[Counted::branches], std::nullopt);
  EXPECT_EQ(kernel[Counted::instructions], std::nullopt);
  EXPECT_EQ(kernel[Counted::loads], 7);
  EXPECT_EQ(kernel[Counted::llc_misses], 5);
  EXPECT_EQ(kernel.ports.at(0).ports, "p23A");
  EXPECT_EQ(kernel.ports.at(0).port_count, 3);
}

TEST(PerfStat, NamesTheLineOfABadCount) {
  for (const char* text : {"\n0 cycles", "\n-5 cycles", "\n-5,,cycles", "\n1,23,4 cycles",
                           "\n1,234,567,,cycles", "1,000,000 branches\n1.234 cycles"}) {
    EXPECT_THAT([&] { return read_perf_stat(text, ""); },
                fails_with(ExitStatus::bad_input, "line 2:"))
        << text;
  }
  EXPECT_TRUE(read_perf_stat("Ran 100 cycles\n", "").empty());
}

TEST(CounterTable, ReadsWhatSpreadsheetsSave) {
  for (const char* text :
       {"name,cycles,instructions,llc-misses\nk,1234567,2500,\n",
        "My runs\r\n\r\nLLC Misses;Instructions;Kernel;CYCLES\r\n;;;\r\nn/a;2.500;k;1.234.567\r\n",
        "name\tcycles\tinstructions\tllc_misses\nk\t1 234 567\t2,5E+03\t-\nSource: me\n",
        "\"name\",\"cycles\",\"instructions\"\n# note\n\"k\",\"1234567.0\",\"2,500\",\n",
        "| name | cycles | instructions |\n|---|--:|---|\n| k | 1,234,567 | 2500 |\n",
        "test,cycles:u,instructions:u\n,-,-\nk,1234567,2500\nTotal,1234567,2500\n"}) {
    const auto kernels = read_counter_table(text).value().kernels;
    ASSERT_EQ(kernels.size(), 1) << text;
    EXPECT_EQ(kernels[0].name, "k");
    EXPECT_EQ(kernels[0][Counted::cycles], 1'234'567) << text;
    EXPECT_EQ(kernels[0][Counted::instructions], 2500) << text;
    EXPECT_EQ(kernels[0][Counted::llc_misses], std::nullopt) << text;
  }
  EXPECT_EQ(read_counter_table("k,1,2,3,4,5,6,7\n").value().kernels.at(0)[Counted::llc_misses], 7);
  EXPECT_THAT(read_counter_table("name,cycles,lcc\nk,1,2").value().warnings,
              testing::ElementsAre(testing::HasSubstr("'lcc'")));
  EXPECT_FALSE(read_counter_table("5,,cycles,1,100.00,1.5,instructions\n"));
}

TEST(CounterTable, NamesTheLineOfABadRow) {
  const auto refuses = [](const std::string& text, const std::string& why) {
    EXPECT_THAT([&] { return read_counter_table(text); }, fails_with(ExitStatus::bad_input, why));
  };
  refuses("name,cycles\na,1\n\nb,0\n", "line 4: 'b' has zero cycles");
  refuses("name,cycles\na,-3\n", "line 2: '-3' for cycles is negative");
  refuses("name,cycles\na,1.234\n", "line 2: '1.234' for cycles is ambiguous");
  refuses("name;cycles\na;1,234\n", "line 2: '1,234' for cycles is ambiguous");
  refuses("name,cycles\na,1,234\n", "line 2: there are 3 fields for 2 columns");
  refuses("name,cycles\na,12k\n", "line 2: '12k' for cycles is not a count");
  refuses("name,cycles\na,1e30\n", "line 2: '1e30' for cycles is more than");
  refuses("name,cycles,cpu-cycles\n", "line 1: the columns");
}

TEST(CounterFiles, AnyTextIsReadOrRefused) {
  const std::vector<std::string> pieces{"cycles",
                                        "instructions",
                                        "name",
                                        "cpu_core/",
                                        "/",
                                        ":u",
                                        ",",
                                        ",,",
                                        ";",
                                        " ",
                                        "\n",
                                        "\n",
                                        "0",
                                        "12",
                                        "1.000000001",
                                        ".",
                                        "-",
                                        "#",
                                        "%  ",
                                        "tma_retiring",
                                        "\"",
                                        "\"event\" : ",
                                        "{",
                                        "}",
                                        "<not counted>",
                                        "(",
                                        "%)",
                                        "S0",
                                        "CPU1",
                                        "'",
                                        "Performance counter stats for "};
  EXPECT_TRUE(rc::check([&] {
    const std::string text =
        join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), "");
    try {
      const auto table = read_counter_table(text);
      for (const KernelCounts& kernel : table ? table->kernels : read_perf_stat(text, "")) {
        RC_ASSERT(kernel[Counted::cycles].value_or(1) > 0);
      }
    } catch (const Error& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with("line "));
    }
  }));
}

}  // namespace
}  // namespace uopscope

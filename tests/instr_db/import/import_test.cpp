#include "instr_db/import/import.h"

#include <gmock/gmock.h>

#include "instr_db/table_entries.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string xml_fixture = UOPSCOPE_SOURCE_DIR "/tests/fixtures/instructions.xml";

Imported import_text(std::string_view name, std::string_view text, const char* uarch = nullptr) {
  const ScratchFolder folder;
  return import_file(folder.write(name, text),
                     uarch == nullptr ? nullptr : find_microarchitecture(uarch));
}

Entry imported_entry(const Imported& imported, std::string_view label, std::string_view form) {
  for (const Table& table : imported.tables) {
    for (const Entry& entry : table.forms) {
      if (label_of(table) == label && entry.form == form) {
        return entry;
      }
    }
  }
  throw std::out_of_range(std::string(form));
}

auto import_is_refused(const std::string& cause) {
  return fails_with(ExitStatus::bad_input, cause);
}

TEST(XmlImport, GivesEveryEndOfALatencyItsName) {
  const Imported imported = import_file(xml_fixture, nullptr);
  Entry add = imported_entry(imported, "skylake-x:uops.info", "vaddps zmm{k}{z}, zmm, m512");
  EXPECT_THAT(add.figures.latency,
              ElementsAre(Latency{"op2", "op1", 4}, Latency{"mask", "op1", 5, {}, true},
                          Latency{"op3.base", "op1", 12}, Latency{"op3.index", "op1", 13},
                          Latency{"op3", "op1", 15, {}, true}));
  EXPECT_EQ(figures_for(add, "indexed address").uops.slots, 2);
  Entry divide = imported_entry(imported, "skylake-x:uops.info", "div r64");
  EXPECT_THAT(divide.figures.latency, ElementsAre(Latency{"rax", "rdx", 35}));
  EXPECT_THAT(figures_for(divide, "slow values").latency, ElementsAre(Latency{"rax", "rdx", 90}));
  EXPECT_EQ(divide.figures.occupancy, 20);
}

TEST(XmlImport, KeepsSpecialCasesApartFromThePlainForm) {
  Entry entry =
      imported_entry(import_file(xml_fixture, nullptr), "skylake-x:uops.info", "xor r64, r64");
  EXPECT_EQ(entry.figures.throughput.loop, 0.25);
  EXPECT_EQ(figures_for(entry, "opcode 33").throughput.loop, 0.3);
  EXPECT_THAT(figures_for(entry, "same register").latency, ElementsAre(Latency{"op2", "flags", 0}));
}

TEST(XmlImport, ReportsWhatItLeavesOut) {
  const Imported imported = import_file(xml_fixture, nullptr);
  EXPECT_EQ(imported.matched, 5U);
  EXPECT_THAT(imported.unmatched, ElementsAre(ImportProblem{"FROBNICATE (R64)", "no such form"}));
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("'NEXT'")));
  ASSERT_EQ(imported.junk.size(), 2U);
  EXPECT_EQ(imported.junk[1].reason, "uops_MITE is '-1'");
  const Figures figures =
      imported_entry(imported, "skylake-x:uops.info", "vaddps zmm{k}{z}, zmm, m512").figures;
  EXPECT_EQ(figures.throughput, (Throughput{.unrolled = 0.5}));
  EXPECT_EQ(figures.uops, (Uops{.slots = 1, .executed = 2}));
}

TEST(XmlImport, TakesOneMicroarchitectureOnRequest) {
  EXPECT_EQ(import_file(xml_fixture, find_microarchitecture("zen4")).tables.size(), 1U);
  EXPECT_THAT([] { return import_file(xml_fixture, find_microarchitecture("zen2")); },
              import_is_refused("no figures for any known form on zen2"));
}

TEST(XmlImport, RefusesTruncatedAndForeignFiles) {
  const std::string xml = read_file(xml_fixture);
  for (const std::size_t size : {xml.size() / 3, xml.size() / 2, xml.size() - 9}) {
    EXPECT_THAT([&] { return import_text("a.xml", xml.substr(0, size)); },
                import_is_refused("truncated"));
  }
  EXPECT_THAT([] { return import_text("a.xml", "<html><p>404</html>"); },
              import_is_refused("'html'"));
  EXPECT_THAT([] { return import_text("a.txt", "Dear diary"); },
              import_is_refused("it is not uops"));
  EXPECT_THAT([] { return import_text("a.txt", "\n"); }, import_is_refused("empty"));
}

constexpr std::string_view small_tsv =
    "published_name\tform\tuops\tports\tthroughput\tmax_latency\tlatency\n"
    "ADD (R64, 0)\t\t1\t\t0.3\t1\t\n"
    "ADD (R64, I8)\tadd r64, i8\t1\t\t0.25\t1\top1>op1=1 op1>flags=1\n"
    "VADDPS (YMM, YMM, M256)\tvaddps ymm, ymm, m256\t1\t1*FP23\t0.5\t3\t\n"
    "VMOVD (R32, XMM)\tvmovd r32, xmm\t-1\t1*FP45\t1\t5\t\n";

TEST(TsvImport, ReadsEachColumnForWhatItMeans) {
  const Imported imported = import_text("Zen3.tsv", small_tsv);
  Entry add = imported_entry(imported, "zen3:uops.info-tsv", "add r64, i8");
  EXPECT_EQ(add.figures, (Figures{{{"op1", "op1", 1}, {"op1", "flags", 1}}, {0.25}, {.slots = 1}}));
  EXPECT_EQ(figures_for(add, "zero immediate").throughput.loop, 0.3);
  EXPECT_EQ(imported_entry(imported, "zen3:uops.info-tsv", "vaddps ymm, ymm, m256").figures,
            (Figures{{{"registers", "result", 3}}, {0.5, {}, 0.5}, {.slots = 1}, "1*FP23"}));
  EXPECT_THAT(imported_entry(imported, "zen3:uops.info-tsv", "vmovd r32, xmm").figures.latency,
              ElementsAre(Latency{.cycles = 5, .upper_bound = true}));
  EXPECT_THAT(imported.junk,
              ElementsAre(ImportProblem{"line 5: VMOVD (R32, XMM)", "uops is '-1'"}));
}

TEST(TsvImport, ReadsASpreadsheetsCopy) {
  std::string saved = "\xEF\xBB\xBFMy table\r\n\r\n" + to_upper(small_tsv.substr(0, 62));
  for (const char c : small_tsv.substr(62)) {
    saved += c == '\n' ? "\r\n" : std::string(1, c == '.' ? ',' : c);
  }
  std::ranges::replace(saved, '\t', ';');
  EXPECT_EQ(import_text("copy.csv", saved, "zen3").tables,
            import_text("zen3.tsv", small_tsv).tables);
}

TEST(TsvImport, RefusesAnUnknownCpuAndACutLine) {
  EXPECT_THAT([] { return import_text("zen9.tsv", small_tsv); },
              import_is_refused("'zen9' is not a known"));
  EXPECT_THAT([] { return import_text("zen3.tsv", small_tsv.substr(0, 120)); },
              import_is_refused("truncated"));
}

constexpr std::string_view dump_rows =
    "  1 X86  :XOR r32, r32           L:   0.08ns=  0.3c  T:   0.08ns=  0.20c\n"
    "  2 X86  :XOR r1_32, r2_32       L:   0.30ns=  1.0c  T:   0.09ns=  0.25c\n"
    "  3 SSE  :MOVUPS xmm, [m128 + 4] L: [memory dep.]    T:   0.30ns=  1.00c\n"
    "  4 SSE  :MOVUPS xmm, [m128]     L: [memory dep.]    T:   0.15ns=  0.50c\n"
    "  5 SSE  :DIVPS xmm, xmm         L:   3.35ns= 11.0c  T:   0.91ns=  3.00c\n"
    "  6 SSE  :DIVPS (x/2.0f)         L:   2.64ns=  8.8c  T:   0.70ns=  2.33c\n"
    "  7 SSE  :MULSS+ADDSS xmm, xmm   L:   2.42ns=  8.0c  T:   0.15ns=  0.50c\n"
    "  8 AVX  :{EVEX} VPSADBW ymm, ymm L:  0.91ns=  3.0c  T:  -1.00ns= -3.00c\n"
    "  9 X86  :LEA r32, [r64 + r64 * 8 + disp8] L: 0.91ns= 3.0c T: [not enough reg]\n"
    " 10 X86  :FROB r32               L:   0.30ns=  1.0c  T:   0.30ns=  1.00c\n";
const std::string skylake_dump =
    "CPU#000 Vendor: GenuineIntel Family: 6 Model: 55 Stepping: 4 CoreType:0x20050654\n" +
    std::string(dump_rows);

TEST(DumpImport, NeverLetsASpecialRowOverwriteThePlainForm) {
  const Imported imported = import_text("dump.txt", skylake_dump);
  const auto entry = [&](const char* form) {
    return imported_entry(imported, "skylake-x:instlatx64", form);
  };
  const auto only_variant = [](const char* name, Figures figures) {
    return ElementsAre(Variant{name, std::move(figures)});
  };
  EXPECT_EQ(entry("xor r32, r32").figures, (Figures{{{.cycles = 1}}, {0.25}}));
  EXPECT_THAT(entry("xor r32, r32").variants, only_variant("same register", {{}, {0.2}}));
  EXPECT_EQ(entry("movups xmm, m128").figures, (Figures{{}, {0.5}}));
  EXPECT_THAT(entry("movups xmm, m128").variants, only_variant("at offset 4", {{}, {1}}));
  EXPECT_EQ(entry("divps xmm, xmm").figures, (Figures{{{.cycles = 11}}, {3}}));
  EXPECT_THAT(entry("divps xmm, xmm").variants,
              only_variant("x/2.0f", {{{.cycles = 8.8}}, {2.33}}));
  EXPECT_EQ(entry("{evex} vpsadbw ymm, ymm, ymm").figures, (Figures{{{.cycles = 3}}}));
  EXPECT_EQ(entry("lea r32, [b+i*s+d8]").figures, (Figures{{{.cycles = 3}}}));
  EXPECT_EQ(imported.matched, 8U);
  EXPECT_EQ(imported.sequences, 1U);
  EXPECT_EQ(imported.junk.size(), 1U);
  EXPECT_THAT(imported.unmatched, ElementsAre(ImportProblem{"line 11: FROB r32", "no such form"}));
}

TEST(DumpImport, ReadsTheReportLayout) {
  const Imported imported = import_text(
      "dump.txt",
      "CPUID Manufacturer: AuthenticAMD\r\nCPUID Revision    : 00A10F11h\r\n\r\n"
      "Inst   21 X86   : IMUL r64, r64    L:   1.26ns=   3.0c  T:   0.42ns=   1.00c\r\n");
  EXPECT_EQ(imported_entry(imported, "zen4:instlatx64", "imul r64, r64").figures,
            (Figures{{{.cycles = 3}}, {1}}));
}

TEST(DumpImport, RefusesACutLineAndAnUnnamedCpu) {
  EXPECT_THAT([] { return import_text("a.txt", skylake_dump.substr(0, skylake_dump.size() - 4)); },
              import_is_refused("truncated: line 11"));
  EXPECT_THAT([] { return import_text("a.txt", dump_rows); }, import_is_refused("--uarch"));
  EXPECT_EQ(import_text("a.txt", dump_rows, "zen2").tables.at(0).uarch, "zen2");
}

}  // namespace
}  // namespace uopscope

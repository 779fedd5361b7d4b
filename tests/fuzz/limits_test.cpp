// Inputs just past each reader's limits, most of which are too large for a fuzzer to find.
#include <fmt/format.h>

#include <algorithm>

#include "tests/fuzz/parser_checks.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

// In `piece`, {0} stands for the copy's number.
std::string copies_of(std::string_view piece, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += fmt::format(fmt::runtime(piece), number);
  return text;
}

const ParserCheck& parser_called(std::string_view name) {
  return *std::ranges::find(parser_checks(), name, &ParserCheck::name);
}

void expect_parser_refuses(std::string_view parser, const std::string& input,
                           const std::string& why) {
  EXPECT_THAT([&] { parser_called(parser).check(input); }, fails_with(ExitStatus::bad_input, why));
}

TEST(Limits, OfNames) {
  const std::string long_name(201, 'a');
  for (const std::string& query : {long_name, long_name + "*", "nop\n--isa " + long_name}) {
    expect_parser_refuses("form_query", query, "200 bytes in a name");
  }
}

TEST(Limits, OfPorts) {
  EXPECT_FALSE(parser_called("ports").accepts("99999999*p0+99999999*p0"));
  EXPECT_FALSE(parser_called("ports").accepts(copies_of("1*p0+", 20) + "1*p0"));
  // Its sets have 32,767 unions.
  EXPECT_TRUE(parser_called("ports").accepts("1*p0F" + copies_of("+1*p{0:X}F", 15)));
}

TEST(Limits, OfCsvRows) {
  EXPECT_TRUE(parser_called("csv").accepts(std::string(65536, ',')));
  expect_parser_refuses("csv", "a\n" + std::string(65537, ','),
                        "line 2: there are more than 65536 bytes in a row");
}

TEST(Limits, OfTables) {
  const std::string start =
      R"({"format_version":1,"uarch":"a","source":{"kind":"model"},"forms":[{"form":"nop",)";
  expect_parser_refuses("table",
                        start + R"("x":)" + copies_of("[", 2000) + copies_of("]", 2000) + "}]}",
                        "1024 levels");
  expect_parser_refuses("table", start + R"("latency":[)" + copies_of("{{}},", 1000) + "{}]}]}",
                        "1000 latencies");
}

TEST(Limits, OfImportedRows) {
  const std::string row = "1 X86 :NOP L: 1ns= 1.0c T: 1ns= 1.0c\n";
  const std::string dump = "CPU#000 Vendor: GenuineIntel CoreType:0x20050654\n" + row;
  expect_parser_refuses("instlatx64", dump + copies_of(row, 1001), "1000 variants");
  expect_parser_refuses("instlatx64", dump + std::string(1000, '1') + row,
                        "line 3: there are more than 1000 bytes");
  expect_parser_refuses("uops_tsv", "form,ports,latency\nnop,," + copies_of("a>b=1 ", 1001),
                        "1000 latencies");
}

TEST(Limits, OfXml) {
  const auto refuses = [](const std::string& inside, const std::string& why) {
    expect_parser_refuses("uops_xml",
                          R"(<root><extension><instruction string="NOP">)" + inside +
                              "</instruction></extension></root>",
                          why);
  };
  refuses(copies_of("<a>", 200'000) + copies_of("</a>", 200'000), "32 levels");
  refuses("<a " + copies_of("b{0}='' ", 101) + "/>", "100 attributes");
  refuses("<a b='" + std::string(4097, 'x') + "'/>", "4096 bytes");
  refuses(
      "<architecture name='SKX'>" + copies_of("<IACA version='{0}'/>", 1001) + "</architecture>",
      "1000 tables");
}

TEST(Limits, OfCounts) {
  expect_parser_refuses("counter_table", "name,cycles" + copies_of(",uops_dispatched.port_0", 200),
                        "200 events");
  expect_parser_refuses("perf_stat", copies_of("1 cpu{0}/cycles/\n", 65),
                        "line 65: there are more than 64 PMUs");
  expect_parser_refuses("counter_table", "name,cycles,instructions\na,1e-320,5\n", "too small");
  EXPECT_TRUE(parser_called("perf_stat").accepts("100 cycles (-5.00%)"));
}

TEST(Limits, OfNumbersInStoredResults) {
  std::string json = parser_called("cores").seeds().front();
  expect_parser_refuses("cores", json.replace(json.find(R"("repeats":5)"), 11, R"("repeats":1e30)"),
                        "repeats cannot be");
}

TEST(Limits, OfAssemblyText) {
  expect_parser_refuses("source", copies_of("# LLVM-MCA-BEGIN\n", 10'001),
                        "10000 LLVM-MCA regions");
}

}  // namespace
}  // namespace uopscope

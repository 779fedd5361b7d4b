#include "instr_db/table_json.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace uopscope {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Table table_with_every_field() {
  const Figures figures{
      .latency = {{.from = "op2", .to = "op1", .cycles = 3.15, .spread = 0.004},
                  {.from = "op1", .to = "op1", .cycles = 0, .independent = true},
                  {.from = "op3", .to = "op1", .cycles = 0, .eliminated = true},
                  {.from = "flags", .to = "op1", .upper_bound = true, .unstable = "contention"},
                  {.cycles = 4}},
      .throughput = {0.167, 1.5, 0.25, 0.01, 0.02, true, "drift"},
      .uops = {1, 2, 3, 0},
      .ports = "1*ALU1",
      .ports_note = "or \"ALU2\"",
      .occupancy = 2,
      .bottleneck = {"ports", "ALU1"},
      .events = {{"ls_dispatch", 1.02}}};
  return {.uarch = "zen3",
          .source = {SourceKind::published, "mine", "clock", {{"cpu", "Épyc"}}},
          .port_map = {{"FP1", {"vector shuffle", "multiply"}}},
          .forms = {{"imul r64, r64", figures, {{"same register", figures}}, {{"note", "a\nb"}}},
                    {"nop"}},
          .skipped = {{"hlt", "privileged"}},
          .pending = {"add r64, r64"}};
}

std::string json_refusal(std::string_view json) {
  try {
    static_cast<void>(table_from_json(json, "t.json"));
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), ExitStatus::bad_input);
    return error.what();
  }
  return "accepted";
}

TEST(TableJson, KeepsEveryField) {
  const Table table = table_with_every_field();
  EXPECT_EQ(table_from_json(to_json(table), "t.json"), table);
}

TEST(TableJson, WritesOneFormALineAndLeavesOutTheUnknown) {
  EXPECT_THAT(to_json(table_with_every_field()), HasSubstr("},\n{\"form\":\"nop\"}\n]"));
}

TEST(TableJson, RoundsFiguresAndDropsThoseThatAreNotNumbers) {
  const Entry entry{"nop", {.throughput = {1.0 / 6, 13.4999, std::nan("")}}};
  EXPECT_EQ(to_json(entry), R"({"form":"nop","throughput":{"loop":0.167,"unrolled":13.5}})");
}

TEST(TableJson, MarksAnUnstableFigureAndSaysWhy) {
  EXPECT_THAT(to_json(table_with_every_field()),
              HasSubstr(R"("unstable":true,"reason":"contention")"));
}

// Files written by version 1 must open in every later release: never edit this text.
TEST(TableJson, ReadsVersionOneWithNullsAndUnknownKeys) {
  const Table table = table_from_json(R"(
      {"format_version": 1, "uarch": "zen3", "source": {"kind": "measured", "method": "clock"},
       "forms": [
        {"form": "imul r64, r64", "colour": [1],
         "latency": [{"from": "op2", "to": "op1", "cycles": 3.0, "upper_bound": false}],
         "throughput": {"loop": 1.0, "unrolled": null, "unstable": true},
         "uops": {"slots": 1}, "ports": "1*ALU1", "bottleneck": {"kind": "ports"}}],
       "skipped": [{"form": "hlt", "reason": "privileged"}]})",
                                      "t.json");
  const Figures expected{.latency = {{"op2", "op1", 3.0}},
                         .throughput = {.loop = 1.0, .unstable = "did not settle"},
                         .uops = {.slots = 1},
                         .ports = "1*ALU1",
                         .bottleneck = {"ports"}};
  EXPECT_EQ(table.forms.at(0).figures, expected);
  EXPECT_EQ(table.skipped.at(0).reason, "privileged");
}

TEST(TableJson, FindsAWantedFormWhereverItsLineBreaks) {
  const std::string json =
      R"({"format_version":1,"uarch":"zen4","source":{"kind":"measured"},"forms":[
{"form":"clc"},{"form":"stc"},
{"form":"st\u0063"},
{"form":"cmc","uops":{"slots":1},
"ports":"none"},
{"form":"nop"}]})";
  const auto is_stc = [](std::string_view form) { return form == "stc"; };
  EXPECT_EQ(table_from_json(json, "test", is_stc).forms.size(), 2);
}

TEST(TableJson, ReadsOnlyTheFormsWanted) {
  const Table table = table_from_json(to_json(table_with_every_field()), "t.json",
                                      [](std::string_view form) { return form == "nop"; });
  EXPECT_EQ(table.forms, std::vector<Entry>{{"nop"}});
  EXPECT_TRUE(table.skipped.empty());
}

TEST(TableJson, RefusesEveryTruncation) {
  const std::string json = to_json(table_with_every_field());
  for (std::size_t size = 1; size + 1 < json.size(); ++size) {
    ASSERT_THAT(json_refusal(json.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST(TableJson, NamesTheCauseOfARefusal) {
  const std::string head = R"({"format_version": 1, "uarch": "zen3", "source": {"kind": "model"})";
  EXPECT_THAT(json_refusal(" "), HasSubstr("t.json as a table: it is empty"));
  EXPECT_THAT(json_refusal("<root/>"), HasSubstr("not JSON"));
  EXPECT_THAT(json_refusal("{}"), HasSubstr("\"format_version\" is missing"));
  EXPECT_THAT(json_refusal(R"({"format_version": 2})"), HasSubstr("format version 2"));
  EXPECT_THAT(json_refusal(head + "}"), HasSubstr("\"forms\" is missing"));
  EXPECT_THAT(json_refusal(head + R"(, "forms": [{"form": "nop", "uops": {"slots": "1"}}]})"),
              HasSubstr("in form 'nop', expected a number for slots"));
  EXPECT_THAT(json_refusal(head + R"(, "forms": []})"), Not(HasSubstr("cannot")));
}

}  // namespace
}  // namespace uopscope

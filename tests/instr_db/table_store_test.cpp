#include "instr_db/table_store.h"

#include <gmock/gmock.h>

#include <thread>

#include "instr_db/table_entries.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Table table_of_forms(SourceKind kind, const char* name, const std::vector<std::string>& forms,
                     double cycles = 1) {
  Table table{"zen4", {kind, name}};
  for (const std::string& form : forms) {
    table.forms.push_back({form, {.throughput = {cycles}}});
  }
  return table;
}

Table measured_table(const std::vector<std::string>& forms, double cycles = 1) {
  return table_of_forms(SourceKind::measured, "measured", forms, cycles);
}

class TableStoreTest : public ::testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> best(std::string_view argument) const {
    const std::vector<Table> tables = store.load(argument);
    std::vector<std::string> found;
    for (const auto& [entry, table] : best_entries(tables)) {
      found.push_back(entry->form + " from " + table->source.name);
    }
    return found;
  }

  ScratchFolder folder;
  std::vector<std::string> warnings;
  TableStore store{folder / "user", folder / "shipped",
                   [this](std::string_view text) { warnings.emplace_back(text); }};
  TableStore shipped{folder / "shipped", "", {}};
};

TEST_F(TableStoreTest, TakesEachFormFromTheBestSource) {
  shipped.replace({table_of_forms(SourceKind::model, "llvm", {"clc", "cmc", "stc"}),
                   table_of_forms(SourceKind::published, "uops.info", {"clc", "cmc"})});
  store.save(measured_table({"clc"}));
  EXPECT_THAT(best("Zen-4"),
              ElementsAre("clc from measured", "cmc from uops.info", "stc from llvm"));
  EXPECT_THAT(best("znver4:LLVM"), ElementsAre("clc from llvm", "cmc from llvm", "stc from llvm"));
  EXPECT_THAT(best("zen4:published"), ElementsAre("clc from uops.info", "cmc from uops.info"));
}

TEST_F(TableStoreTest, NeverMixesTwoVersionsOfAModel) {
  shipped.replace({table_of_forms(SourceKind::model, "llvm", {"clc", "cmc"})});
  store.replace({table_of_forms(SourceKind::model, "llvm", {"clc"})});
  EXPECT_THAT(best("zen4:llvm"), ElementsAre("clc from llvm"));
}

TEST_F(TableStoreTest, SaysWhatIsMissing) {
  store.save(measured_table({"clc"}));
  EXPECT_THAT([&] { return best("zen44"); },
              fails_with(ExitStatus::bad_input, "unknown microarchitecture"));
  EXPECT_THAT([&] { return best("zen2"); }, fails_with(ExitStatus::bad_input, "import llvm:zen2"));
  EXPECT_THAT([&] { return best("zen4:llvm"); },
              fails_with(ExitStatus::bad_input, "only zen4:measured"));
  EXPECT_THAT([&] { return best("none.json"); }, fails_with(ExitStatus::bad_input, "cannot read"));
}

TEST_F(TableStoreTest, PassesOverADamagedTableAndNeverOverwritesIt) {
  shipped.replace({table_of_forms(SourceKind::model, "llvm", {"clc"})});
  const auto path = store.save(measured_table({"clc"}));
  replace_file(path, R"({"format_version": 7})");
  EXPECT_THAT(best("zen4"), ElementsAre("clc from llvm"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("format version 7")));
  EXPECT_THAT([&] { store.check_can_save("zen4"); },
              fails_with(ExitStatus::bad_input, "version 7"));
  EXPECT_THAT([&] { store.save(measured_table({"cmc"})); },
              fails_with(ExitStatus::bad_input, "version 7"));
  EXPECT_EQ(read_file(path), R"({"format_version": 7})");
}

TEST_F(TableStoreTest, LosesNothingWhenSeveralSaveAtOnce) {
  {
    std::vector<std::jthread> savers;
    for (const char* form : {"clc", "cmc", "stc", "cld", "std", "nop"}) {
      savers.emplace_back([this, form] { store.save(measured_table({form})); });
    }
  }
  EXPECT_EQ(best("zen4").size(), 6U);
}

TEST_F(TableStoreTest, KeepsTwoCpusOfOneMicroarchitectureApart) {
  Table table = measured_table({"clc"});
  table.source.details["cpu"] = "One";
  store.save(table);
  table.source.details["cpu"] = "../Two";
  EXPECT_EQ(store.save(table).parent_path(), folder / "user/zen4");
  EXPECT_EQ(store.load("zen4:measured").size(), 2U);
}

TEST_F(TableStoreTest, StoresAnUnknownCpuAndKeepsNamesInsideItsFolder) {
  Table table = measured_table({"clc"});
  table.uarch = "amd-1b-00";
  store.save(table);
  EXPECT_THAT(best("amd-1b-00"), ElementsAre("clc from measured"));
  table.uarch = "..";
  table.source.name = "/etc/x";
  EXPECT_EQ(store.path_for(table), folder / "user/unnamed/etc-x.json");
}

TEST_F(TableStoreTest, RespellsTheNamesInAUsersFile) {
  Table table = measured_table({"CMOVE (R64, R64)"});
  table.uarch = "SKX";
  const std::string path = folder.write("mine.json", to_json(table));
  const Table read =
      store.load(path, [](std::string_view form) { return form == "cmovz r64, r64"; }).at(0);
  EXPECT_EQ(read.uarch, "skylake-x");
  EXPECT_EQ(read.forms.at(0).form, "cmovz r64, r64");
}

TEST(TableMerge, ReplacesByFormAndKeepsPortsThatWereNotMeasuredAgain) {
  Table table = measured_table({"clc", "cmc"});
  table.forms[1].figures.ports = "1*ALU0123";
  table.skipped = {{"stc", "faulted"}};
  Table newer = measured_table({"cmc", "stc"}, 2);
  newer.skipped = {{"clc", "faulted"}, {"hlt", "privileged"}};
  merge_into(table, newer);
  EXPECT_THAT(table.forms, ElementsAre(Entry{"clc", {.throughput = {1}}},
                                       Entry{"cmc", {.throughput = {2}, .ports = "1*ALU0123"}},
                                       Entry{"stc", {.throughput = {2}}}));
  EXPECT_THAT(table.skipped, ElementsAre(SkippedForm{"hlt", "privileged"}));
}

TEST(TableMerge, RefusesOtherCpusAndOtherSources) {
  Table table = measured_table({"clc"});
  Table other = table;
  other.uarch = "zen3";
  EXPECT_THAT([&] { merge_into(table, other); },
              fails_with(ExitStatus::bad_input, "zen4 and zen3"));
  EXPECT_THAT([&] { merge_into(table, table_of_forms(SourceKind::model, "llvm", {})); },
              fails_with(ExitStatus::bad_input, "different sources"));
}

}  // namespace
}  // namespace uopscope

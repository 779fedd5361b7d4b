#include "support/csv.h"

#include <rapidcheck.h>

#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

using testing::ElementsAre;

TEST(Csv, ReadsQuotesLineEndingsAndEmptyRows) {
  CsvReader reader("a, \"b,\"\"c\"\"\" ,\r\n\r\n,,\n\"two\nlines\",x\rlast", ',');
  CsvRecord record;
  ASSERT_TRUE(reader.next(record));
  EXPECT_THAT(record.fields, ElementsAre("a", "b,\"c\"", ""));
  EXPECT_EQ(record.field(7), "");
  ASSERT_TRUE(reader.next(record));
  EXPECT_THAT(record.fields, ElementsAre("two\nlines", "x"));
  EXPECT_EQ(record.line, 4);
  ASSERT_TRUE(reader.next(record));
  EXPECT_EQ(record.line, 6);
  EXPECT_FALSE(reader.next(record));
}

TEST(Csv, NamesTheLineOfAnOpenQuote) {
  CsvRecord record;
  EXPECT_THAT([&] { CsvReader("\n\"a,b\nc", ',').next(record); },
              fails_with(ExitStatus::bad_input, "line 2"));
}

TEST(Csv, FindsTheHeaderUnderATitle) {
  const auto is_header = [](const CsvRecord& record) { return record.field(1) == "cycles"; };
  auto table = find_csv_table("A \"title, here\n\n\"Name\";CYCLES\nx;1,5\n", is_header);
  ASSERT_TRUE(table);
  CsvRecord record;
  ASSERT_TRUE(table->rows.next(record));
  EXPECT_THAT(record.fields, ElementsAre("x", "1,5"));
  EXPECT_EQ(record.line, 4);
  EXPECT_FALSE(find_csv_table("a,b\n1,2\n", is_header));
}

TEST(Csv, QuotedFieldsComeBack) {
  EXPECT_TRUE(rc::check([](const std::vector<std::string>& fields) {
    std::string text = "first";
    std::vector<std::string> expected{"first"};
    for (const std::string& field : fields) {
      text.append(",\"").append(join(split(field, '"'), "\"\"")).append("\"");
      expected.emplace_back(trim(field));
    }
    CsvRecord record;
    return CsvReader(text, ',').next(record) && record.fields == expected;
  }));
}

}  // namespace
}  // namespace uopscope

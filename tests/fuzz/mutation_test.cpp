#include <gmock/gmock.h>

#include <array>
#include <random>

#include "tests/fuzz/parser_checks.h"

namespace uopscope {
namespace {

constexpr auto telling_pieces =
    std::to_array<std::string_view>({"-", "0", "99999999999999999999", "e308", "e-320", ",", ".",
                                     "\"", "\n", " ", "{", "[", "\xff"});

// One change: a byte replaced, a piece inserted, or a stretch removed or copied.
void mutate(std::string& text, std::mt19937& random) {
  const auto place = [&] { return random() % (text.size() + 1); };
  const std::size_t at = place();
  const std::size_t length = 1 + random() % 12;
  switch (random() % 4) {
    case 0:
      text.replace(at, 1, 1, static_cast<char>(random()));
      break;
    case 1:
      text.insert(at, telling_pieces.at(random() % telling_pieces.size()));
      break;
    case 2:
      text.erase(at, length);
      break;
    default:
      text.insert(at, text.substr(place(), length));
  }
}

class Parser : public testing::TestWithParam<ParserCheck> {};

TEST_P(Parser, AcceptsItsSeeds) {
  for (const std::string& seed : GetParam().seeds()) {
    EXPECT_NO_THROW(GetParam().check(seed)) << seed;
  }
}

TEST_P(Parser, KeepsItsPropertiesUnderMutation) {
  const std::vector<std::string> texts = GetParam().seeds();
  // A glob goes through the whole catalogue.
  const std::size_t rounds = GetParam().name == "form_query" ? 60 : 500;
  std::mt19937 random(1);
  for (std::size_t round = 0; round < rounds; ++round) {
    std::string text = texts[round % texts.size()];
    for (auto changes = 1 + random() % 3; changes > 0; --changes) mutate(text, random);
    ASSERT_NO_THROW(std::ignore = GetParam().accepts(text)) << testing::PrintToString(text);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Parser,
                         testing::ValuesIn(parser_checks().begin(), parser_checks().end()),
                         [](const auto& parser) { return std::string(parser.param.name); });

}  // namespace
}  // namespace uopscope

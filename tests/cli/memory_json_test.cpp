#include "cli/memory_json.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "tests/cli/memory_samples.h"

namespace uopscope {
namespace {

TEST(MemoryJson, ReadsBackWhatItWrote) {
  EXPECT_EQ(memory_results_from_json(to_json(sample_memory_results()), ""),
            sample_memory_results());
  EXPECT_EQ(cores_results_from_json(to_json(sample_cores_results()), ""), sample_cores_results());
}

TEST(MemoryJson, KeepsTheNamesThatScriptsDependOn) {
  const auto levels = nlohmann::json::parse(to_json(sample_memory_results())).at("levels");
  const auto expected = nlohmann::json::parse(R"({"name": "L1d", "reported_bytes": 32768,
      "measured_bytes": 33000, "shared_by": 2, "total_bytes": 131072, "latency_cycles": 4})");
  for (const auto& [key, value] : expected.items()) {
    EXPECT_EQ(levels[0].at(key), value) << key;
  }
  EXPECT_TRUE(levels[1].at("latency_cycles").is_null());
  EXPECT_TRUE(levels[2].at("reported_bytes").is_null());
  EXPECT_EQ(nlohmann::json::parse(to_json(sample_cores_results())).at("latency_ns")[1],
            nlohmann::json::parse("[20.5, null, 80]"));
}

TEST(MemoryJson, NamesWhatIsWrongWithADocument) {
  const auto changed = [](const char* key, const nlohmann::json& value) {
    auto json = nlohmann::json::parse(to_json(sample_cores_results()));
    json[key] = value;
    return json.dump();
  };
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "unexpected end of input"},
           {std::string(100'000, '['), "nested too deeply"},
           {to_json(sample_memory_results()), "'latency_ns' not found"},
           {changed("cpus", {0, 1}), "one column for each CPU"},
           {changed("messages", 0), "messages cannot be 0"},
           {changed("format_version", 99), "upgrade uopscope"}}) {
    const std::string& json = text;
    EXPECT_THAT([&] { (void)cores_results_from_json(json, "'x.json'"); },
                testing::ThrowsMessage<Error>(
                    testing::AllOf(testing::HasSubstr("'x.json'"), testing::HasSubstr(cause))));
  }
}

}  // namespace
}  // namespace uopscope

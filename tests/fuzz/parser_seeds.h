#pragma once

#include <string>
#include <vector>

// Made-up inputs, each with much of its format's syntax in few bytes.
namespace uopscope::seeds {

using Texts = std::vector<std::string>;

[[nodiscard]] Texts byte_size();
[[nodiscard]] Texts csv();
[[nodiscard]] Texts form_name();
[[nodiscard]] Texts form_query();
[[nodiscard]] Texts ports();
[[nodiscard]] Texts table();
[[nodiscard]] Texts instlatx64();
[[nodiscard]] Texts uops_tsv();
[[nodiscard]] Texts uops_xml();
[[nodiscard]] Texts perf_stat();
[[nodiscard]] Texts counter_table();
[[nodiscard]] Texts memory();
[[nodiscard]] Texts cores();
[[nodiscard]] Texts source();
[[nodiscard]] Texts hex();
[[nodiscard]] Texts elf();

}  // namespace uopscope::seeds

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

// Made-up inputs of any size. The same amount and seed give the same text.
namespace uopscope::suite {

using Seed = std::uint32_t;
using Generator = std::function<std::string(std::size_t amount, Seed seed)>;

// One name a line; fewer if this CPU can measure fewer.
[[nodiscard]] std::string host_form_names(std::size_t forms, Seed seed);

// Two measured tables of one CPU, which disagree on one form in twenty. Beyond the catalogue's
// size, their forms are ones that uopscope does not know.
[[nodiscard]] std::string first_table(std::size_t forms, Seed seed);
[[nodiscard]] std::string second_table(std::size_t forms, Seed seed);

// What `import` reads. Beyond the catalogue's size, rows repeat forms.
[[nodiscard]] std::string uops_info_xml(std::size_t megabytes, Seed seed);
[[nodiscard]] std::string uops_info_tsv(std::size_t rows, Seed seed);
[[nodiscard]] std::string instlatx64_dump(std::size_t rows, Seed seed);

// What `classify` reads.
[[nodiscard]] std::string counter_table(std::size_t kernels, Seed seed);
[[nodiscard]] std::string perf_stat_text(std::size_t kernels, Seed seed);

// Straight-line code of twenty different integer and AVX2 forms.
[[nodiscard]] std::string snippet(std::size_t instructions, Seed seed);

}  // namespace uopscope::suite

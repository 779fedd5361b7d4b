#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace uopscope {

// In binary units, to three digits: "512 B", "45.3 KiB", "32 MiB".
[[nodiscard]] std::string byte_size_text(std::uint64_t bytes);

// "4096", "256M", "1.5 GiB" or "32kb"; every unit is binary, as for caches. Other text throws
// Error(bad_input), naming `option`.
[[nodiscard]] std::uint64_t parse_byte_size(std::string_view text, std::string_view option);

}  // namespace uopscope

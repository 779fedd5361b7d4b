#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// Whole files in and out. The path "-" is standard input or output. Failures throw Error.
namespace uopscope {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

enum class ZeroBytes : bool { refused, allowed };

// The file's UTF-8 text, without a byte order mark. More than `limit` bytes are refused.
[[nodiscard]] std::string read_file(const std::filesystem::path& path,
                                    std::size_t limit = 256 * mebibyte,
                                    ZeroBytes zeros = ZeroBytes::refused);

// The trimmed first line of a file in /proc or /sys, if it can be read.
[[nodiscard]] std::optional<std::string> read_first_line(const std::filesystem::path& path);

// Afterwards, even after a crash or with a full disk, the file holds either its old contents or
// all of the new. A symbolic link keeps pointing at it, and it keeps its permissions. Pipes and
// devices such as /dev/stdout are simply written to.
void replace_file(const std::filesystem::path& path, std::string_view contents);

// Throws now what replace_file would throw after the work. Changes nothing.
void check_writable(const std::filesystem::path& path);

// Writes all of `bytes`; `name` is for the message if that fails.
void write_all(int descriptor, std::string_view bytes, const std::string& name);

}  // namespace uopscope

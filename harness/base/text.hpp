#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The lines, without their ends. A last line end starts no further line.
std::vector<std::string> split_lines(std::string_view text);

/// `bytes` with U+FFFD in place of each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view bytes);

/// At most `bytes` of the text, cut between characters, and "…" if that left anything out.
std::string abridged(std::string_view text, std::size_t bytes);

/// "1 case", "2 cases". An empty `plural` adds an s.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

/// The text as one word for a POSIX shell, quoted only if it has to be.
std::string shell_word(std::string_view text);

/// The value of an environment variable, which is empty if it is unset.
std::string_view environment_variable(const std::string& name);

/// An RE2 pattern that matches just this text.
std::string literal_pattern(std::string_view text);

}  // namespace conform

#include "harness/base/text.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <format>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <utf8.h>

#include "harness/base/characters.hpp"

namespace conform {

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return absl::StrJoin(parts, separator);
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const bool carriage_return = end > 0 && text[end - 1] == '\r';
    lines.emplace_back(text.substr(0, carriage_return ? end - 1 : end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; (at = utf8::find_invalid(bytes)) != std::string_view::npos;) {
    text.append(bytes.substr(0, at)).append("\uFFFD");
    bytes.remove_prefix(at + 1);
  }
  text.append(bytes);
  return text;
}

std::string abridged(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) {
    return std::string(text);
  }
  while (bytes > 0 && continues_character(text[bytes])) {
    --bytes;
  }
  return std::string(text.substr(0, bytes)) + "…";
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) {
    return std::format("1 {}", noun);
  }
  return plural.empty() ? std::format("{} {}s", count, noun) : std::format("{} {}", count, plural);
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./:,+@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) {
    return std::string(text);
  }
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

std::string_view environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (std::iscntrl(static_cast<unsigned char>(letter)) != 0) {
      pattern += std::format("\\x{:02x}", static_cast<int>(letter));
      continue;
    }
    if (std::string_view(R"(\^$.|?*+()[]{})").find(letter) != std::string_view::npos) {
      pattern += '\\';
    }
    pattern += letter;
  }
  return pattern;
}

}  // namespace conform

#include "harness/judge/rules/key_runs.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <absl/strings/match.h>

namespace conform::judge {
namespace {

/// 1 for each byte that a key may hold.
constexpr auto key_bytes = [] {
  std::array<std::uint8_t, 256> table{};
  for (const unsigned char letter : std::string_view(
           "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.~+/=%*-")) {
    table.at(letter) = 1;
  }
  return table;
}();

bool is_key_byte(char letter) {
  return key_bytes[static_cast<unsigned char>(letter)] != 0;
}

/// The first long run of such bytes, or nothing.
std::string_view first_key_run(std::string_view text) {
  constexpr unsigned whole_run = (1U << shortest_credential) - 1;
  // A bit for each of the latest bytes, so that the end of a word costs no branch.
  unsigned latest = 0;
#pragma GCC unroll 4
  for (const char* at = text.begin(); at != text.end(); ++at) {
    latest = (latest * 2) + key_bytes[static_cast<unsigned char>(*at)];
    if ((~latest & whole_run) == 0) {
      return {at + 1 - shortest_credential, std::find_if_not(at, text.end(), is_key_byte)};
    }
  }
  return {};
}

/// A random key has a digit or several capitals.
bool is_plain_word(std::string_view run) {
  return std::ranges::none_of(run, [](char letter) { return letter >= '0' && letter <= '9'; }) &&
         std::ranges::count_if(run, [](char letter) { return letter >= 'A' && letter <= 'Z'; }) <
             3 &&
         !absl::StrContains(run, "-made-up-");
}

/// Where a name before a key may start. Any number of spaces and backslashes may be between them.
const char* start_of_name(const char* earliest, const char* key) {
  constexpr int longest_name_and_marks = 32;
  for (int left = longest_name_and_marks; left > 0 && key != earliest;) {
    --key;
    left -= static_cast<unsigned char>(*key) > ' ' && *key != '\\' ? 1 : 0;
  }
  return key;
}

bool has_user_in_url(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('@')) != std::string_view::npos;
       text.remove_prefix(at + 1)) {
    if (text.substr(0, text.rfind('/', at) + 1).ends_with("://")) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool any_part_near_key(std::string_view text, absl::FunctionRef<bool(std::string_view)> test) {
  if (has_user_in_url(text)) {
    return test(text);
  }
  // Parts that touch are tested as one.
  std::string_view part = text.substr(0, 0);
  for (std::string_view run; !(run = first_key_run(text)).empty(); text = {run.end(), text.end()}) {
    if (is_plain_word(run)) {
      continue;
    }
    const char* start = start_of_name(part.end(), run.begin());
    if (start != part.end() && !part.empty() && test(part)) {
      return true;
    }
    part = {start == part.end() ? part.begin() : start, run.end()};
  }
  return !part.empty() && test(part);
}

bool ends_like_key(std::string_view text) {
  return text.size() >= shortest_credential &&
         std::ranges::all_of(text.substr(text.size() - shortest_credential), is_key_byte);
}

}  // namespace conform::judge

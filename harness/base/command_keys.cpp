#include "harness/base/command_keys.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

namespace conform {
namespace {

bool names_a_key(std::string_view name) {
  static const RE2 secret(
      R"((?:(?i:(?:^|[-_.]|api|access|secret|private)keys?|token|secrets?|passw(?:or)?d|passphrase|)"
      R"((?:^|[-_.])(?:pass|pw|pat|auth)|[-_.]pwd|authorization|credentials?|cookie|headers|dsn|)"
      R"(connection.?string)|Keys?)(?:$|[-_.\d]))");
  static const RE2 about_one(
      R"((?i)^-*no-|[-_.](file|path|dir|url|name|env|var|limit|count|budget|type|mode|method)$)");
  return RE2::PartialMatch(name, secret) && !RE2::PartialMatch(name, about_one);
}

/// Adds what follows each name of a key in shell text. Quotes around the whole value are left out.
void find_named_keys(std::string_view text, std::vector<CommandKey>& keys) {
  static const RE2 name_and_sign(
      R"re((?:^|[^\w.-])(?:([\w.-]+)=|(--?[\w.-]+)\s+|((?i:authorization|[\w-]*api-?key)):\s*|"([\w.-]+)":\s*))re",
      RE2::Latin1);
  static const RE2 value(
      R"re('([^']*)'(?:$|[\s;&|])|"((?:\\.|[^"\\])*)"|)re"
      R"re(((?:\S*(?:Bearer|Basic) )?(?:\\.|[^\s;&|'"]|'[^'\s]*'|"[^"\s]*")+))re",
      RE2::Latin1);
  std::array<std::string_view, 5> named;
  for (std::size_t at = 0;
       name_and_sign.Match(text, at, text.size(), RE2::UNANCHORED, named.data(), named.size());) {
    const std::string_view name = std::ranges::max({named[1], named[2], named[3], named[4]});
    const auto end = static_cast<std::size_t>(named[0].data() - text.data()) + named[0].size();
    at = end - 1;
    std::string_view rest = text.substr(end);
    std::string_view single;
    std::string_view doubled;
    std::string_view bare;
    const bool is_flag = !named[2].empty() && rest.starts_with('-');
    if (names_a_key(name) && !is_flag && RE2::Consume(&rest, value, &single, &doubled, &bare)) {
      // `KEY=$OTHER` only says where the key is.
      if (const std::string_view found = std::ranges::max({single, doubled, bare});
          !found.empty() && (!single.empty() || !found.starts_with('$'))) {
        keys.push_back({name, found});
      }
    }
  }
}

void find_keys_by_form(std::string_view text, std::vector<CommandKey>& keys) {
  static const RE2 form(
      R"(\b((?:sk-|[a-z]{2}-(?:lf|ant)-|AIza|A[KS]IA|gh[pousr]_|github_pat_|glpat-|gsk_|hf_|lsv2_|)"
      R"(pylf_|xai-|xox[a-z]-|eyJ)[\w.-]{12,})|://[^\s/:@]*:([^\s/@$][^\s/@]*)@|Bearer ([\w.~+/=-]+))",
      RE2::Latin1);
  std::string_view prefixed;
  std::string_view password;
  std::string_view bearer;
  while (RE2::FindAndConsume(&text, form, &prefixed, &password, &bearer)) {
    keys.push_back({{}, std::ranges::max({prefixed, password, bearer})});
  }
}

/// The keys in one word, in order of place. They may overlap.
std::vector<CommandKey> keys_in_word(const std::vector<std::string>& words, std::size_t index) {
  static const RE2 option(R"(--?[\w.-]+)");
  static const RE2 shell_flag(R"(-[a-z]*c)");
  static const RE2 assignment(R"((?s)([\w.-]+)=(.+))", RE2::Latin1);
  const std::string_view word = words[index];
  const std::string_view before = index > 0 ? std::string_view(words[index - 1]) : "";
  std::vector<CommandKey> keys;
  if (RE2::FullMatch(before, option) && names_a_key(before) && !word.starts_with('-')) {
    keys.push_back({before, word});
  } else if (CommandKey whole; !RE2::FullMatch(before, shell_flag) &&
                               RE2::FullMatch(word, assignment, &whole.name, &whole.value) &&
                               names_a_key(whole.name)) {
    keys.push_back(whole);
  }
  find_named_keys(word, keys);
  find_keys_by_form(word, keys);
  std::ranges::stable_sort(keys, {}, [](const CommandKey& key) { return key.value.data(); });
  return keys;
}

}  // namespace

std::vector<CommandKey> keys_in_command(const std::vector<std::string>& words) {
  std::vector<CommandKey> keys;
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::ranges::copy(keys_in_word(words, index), std::back_inserter(keys));
  }
  return keys;
}

std::vector<std::string> without_keys(const std::vector<std::string>& words) {
  std::vector<std::string> shown(words.size());
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::size_t done = 0;
    for (const CommandKey& key : keys_in_word(words, index)) {
      const auto start = static_cast<std::size_t>(key.value.data() - words[index].data());
      if (start >= done) {
        shown[index].append(words[index], done, start - done).append(hidden_key);
      }
      done = std::max(done, start + key.value.size());
    }
    shown[index].append(words[index], done);
  }
  return shown;
}

std::string without_keys(const std::string& shell_command) {
  return without_keys(std::vector<std::string>{"-c", shell_command}).back();
}

}  // namespace conform

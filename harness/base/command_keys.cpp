#include "harness/base/command_keys.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include <re2/re2.h>

namespace conform {
namespace {

using IsWanted = std::function<bool(std::string_view name)>;

bool names_a_key(std::string_view name) {
  static const RE2 secret(
      R"((?:(?i:(?:^|[-_.]|api|access|secret|private)keys?|token|secrets?|passw(?:or)?d|passphrase|)"
      R"((?:^|[-_.])(?:pass|pw|pat|auth)|[-_.]pwd|authorization|credentials?|cookie|headers|dsn|)"
      R"(connection.?string)|Keys?)(?:$|[-_.\d]))");
  static const RE2 about_one(
      R"((?i)^-*no-|[-_.](file|path|dir|url|name|env|var|limit|count|budget|type|mode|method)$)");
  return RE2::PartialMatch(name, secret) && !RE2::PartialMatch(name, about_one);
}

/// Adds what follows each wanted name in shell text. Quotes around the whole value are left out.
/// `KEY=$OTHER` only says where the key is, and is added only `with_references`.
void find_named_keys(std::string_view text, const IsWanted& is_wanted, bool with_references,
                     std::vector<CommandKey>& keys) {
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
    if (is_wanted(name) && !is_flag && RE2::Consume(&rest, value, &single, &doubled, &bare)) {
      if (const std::string_view found = std::ranges::max({single, doubled, bare});
          !found.empty() && (with_references || !single.empty() || !found.starts_with('$'))) {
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

bool is_shell_text(const std::vector<std::string>& words, std::size_t index) {
  static const RE2 shell_flag(R"(-[a-z]*c)");
  return index > 0 && RE2::FullMatch(words[index - 1], shell_flag);
}

/// The keys in one word, in order of place. They may overlap.
std::vector<CommandKey> keys_in_word(const std::vector<std::string>& words, std::size_t index) {
  static const RE2 option(R"(--?[\w.-]+)");
  static const RE2 assignment(R"((?s)([\w.-]+)=(.+))", RE2::Latin1);
  const std::string_view word = words[index];
  const std::string_view before = index > 0 ? std::string_view(words[index - 1]) : "";
  std::vector<CommandKey> keys;
  if (RE2::FullMatch(before, option) && names_a_key(before) && !word.starts_with('-')) {
    keys.push_back({before, word});
  } else if (CommandKey whole; !is_shell_text(words, index) &&
                               RE2::FullMatch(word, assignment, &whole.name, &whole.value) &&
                               names_a_key(whole.name)) {
    keys.push_back(whole);
  }
  find_named_keys(word, names_a_key, false, keys);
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

std::vector<std::string_view> values_given_to(std::string_view variable,
                                              const std::vector<std::string>& words) {
  std::vector<CommandKey> keys;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (word.starts_with(std::string(variable) + "=") && !is_shell_text(words, index)) {
      keys.push_back({variable, word.substr(variable.size() + 1)});
    } else {
      find_named_keys(word, [&](std::string_view name) { return name == variable; }, true, keys);
    }
  }
  std::vector<std::string_view> values;
  std::ranges::transform(keys, std::back_inserter(values), &CommandKey::value);
  return values;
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

#include "harness/spec/known_keys.hpp"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "adapter/protocol/json.hpp"
#include "harness/base/spelling.hpp"
#include "schema/embedded.hpp"

namespace conform::spec {
namespace {

using Keys = std::vector<std::string>;

const Json& known_keys_table() {
  static const Json table =
      parse_json(schema::embedded_files("schema/rules/known_keys.yaml").at(0).text);
  return table;
}

const Keys& known_attributes() {
  static const Keys keys = [] {
    Keys all;
    for (const auto& [prefix, endings] : known_keys_table().at("attributes").items()) {
      for (const Json& ending : endings) {
        all.push_back(prefix + "." + ending.get<std::string>());
      }
    }
    return all;
  }();
  return keys;
}

std::string without_case_or_separators(std::string_view name) {
  std::string letters = absl::AsciiStrToLower(name);
  std::erase_if(letters, [](unsigned char letter) { return absl::ascii_ispunct(letter); });
  return letters;
}

}  // namespace

std::string misspelt_key(std::string_view name, std::string_view assertion) {
  // Conventions number the items of a list, as in `gen_ai.prompt.3.content`.
  static const RE2 index(R"(\.\d+\b)");
  std::string written(name);
  RE2::GlobalReplace(&written, index, ".0");
  const Json& plain_keys = member(known_keys_table(), assertion);
  const Keys& known = plain_keys.is_null() ? known_attributes() : plain_keys.get<Keys>();
  // `session_id` is a program's own attribute, and no slip for `session.id`.
  const bool is_own = plain_keys.is_null() && written.find('.') == std::string::npos &&
                      std::ranges::count(written, '_') < 2;
  if (is_own || std::ranges::count(known, written) > 0) {
    return {};
  }
  const std::string letters = without_case_or_separators(written);
  const auto meant = std::ranges::find_if(known, [&](const std::string& key) {
    // A request may well be checked for `maxTokens`, which another vendor would send.
    return one_slip_from(absl::StripAsciiWhitespace(written), key) ||
           (plain_keys.is_null() && letters == without_case_or_separators(key));
  });
  return meant != known.end() ? *meant : "";
}

}  // namespace conform::spec

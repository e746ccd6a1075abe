#include "harness/telemetry/convention_tables.hpp"

#include "harness/telemetry/span.hpp"
#include "schema/embedded.hpp"

namespace conform {

absl::flat_hash_map<std::string_view, std::string_view> keys_by_word(const Json& lists) {
  absl::flat_hash_map<std::string_view, std::string_view> keys;
  for (const auto& [key, words] : members_of(lists)) {
    for (const Json& word : words) {
      keys[text_in(word)] = key;
    }
  }
  return keys;
}

const Json& genai_conventions() {
  static const Json table =
      parse_json(schema::embedded_files("schema/rules/genai.yaml").at(0).text);
  return table;
}

std::string_view genai_type_of(std::string_view key) {
  static const auto types = keys_by_word(member(genai_conventions(), "types"));
  const auto found = types.find(key);
  return found != types.end() ? found->second : std::string_view();
}

}  // namespace conform

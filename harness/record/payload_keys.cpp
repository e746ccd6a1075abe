#include "harness/record/payload_keys.hpp"

#include <format>

#include <re2/set.h>

#include "harness/base/regex.hpp"
#include "harness/base/text.hpp"
#include "schema/embedded.hpp"

namespace conform::record {
namespace {

/// A kind of payload is the end of a key, from a dot or an underscore on.
constexpr std::string_view start_of_key = "(?i)(.*[._])?";

const std::vector<std::string>& payload_kinds() {
  static const std::vector<std::string> kinds = record_table("payloads");
  return kinds;
}

}  // namespace

std::vector<std::string> record_table(std::string_view list) {
  const Json table = parse_json(schema::embedded_files("schema/rules/record.yaml").at(0).text);
  return member(table, list).get<std::vector<std::string>>();
}

std::string key_expression(std::string_view list) {
  return "(?is)" + join(record_table(list), "|");
}

void AbsentPayloads::see(const Json& mapping) {
  static const RE2::Set kinds = [] {
    RE2::Set set(RE2::DefaultOptions, RE2::ANCHOR_BOTH);
    for (const std::string& kind : payload_kinds()) {
      set.Add(std::format("(?s){}({})", start_of_key, kind), nullptr);
    }
    set.Compile();
    return set;
  }();
  if (!mapping.is_object()) {
    return;
  }
  std::vector<int> found;
  for (const auto& [key, value] : mapping.get_ref<const Json::object_t&>()) {
    kinds.Match(key, &found);
    seen_.insert(found.begin(), found.end());
  }
}

void AbsentPayloads::write(Json& entry, const char* key) const {
  std::vector<std::string> absent;
  for (std::size_t index = 0; index < payload_kinds().size(); ++index) {
    if (!seen_.contains(static_cast<int>(index))) {
      absent.push_back(payload_kinds()[index]);
    }
  }
  if (!absent.empty()) {
    entry[key] = {pattern_token(std::format("{}({})", start_of_key, join(absent, "|")))};
  }
}

bool AbsentPayloads::wrote(const Json& entry) {
  return json_text(entry).find(start_of_key) != std::string::npos;
}

}  // namespace conform::record

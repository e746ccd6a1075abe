#include "harness/judge/rules/rule.hpp"

#include <algorithm>

#include <absl/strings/str_join.h>

#include "schema/embedded.hpp"

namespace conform::judge {

std::optional<Breach> breach_of_all(const std::set<std::string>& faults) {
  return faults.empty() ? std::nullopt : std::optional(Breach{absl::StrJoin(faults, ", ")});
}

const Json& fault_table(std::string_view name) {
  static const Json tables =
      parse_json(schema::embedded_files("schema/rules/faults.yaml").at(0).text);
  return tables.at(name);
}

std::string_view outcome_of(const TreeNode& span) {
  const std::string_view level = text_in(span.attribute("langfuse.observation.level"));
  return !span.failed() && (level == "ERROR" || level == "WARNING") ? level : span.status();
}

bool is_output_key(std::string_view key) {
  static const auto starts = fault_table("outputs").get<std::vector<std::string>>();
  return std::ranges::any_of(starts,
                             [&](const std::string& start) { return key.starts_with(start); });
}

}  // namespace conform::judge

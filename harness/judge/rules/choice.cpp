#include "harness/judge/rules/choice.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "harness/base/spelling.hpp"
#include "harness/base/text.hpp"
#include "harness/judge/rules/wire_rules.hpp"

namespace conform::judge {
namespace {

constexpr std::array<std::string_view, 6> set_names{"structure", "timing",  "genai",
                                                    "wire",      "semconv", "advice"};

/// The name of a set or a rule. A rule may follow its set, as it does in a mismatch's path.
std::string known_name(std::string_view written) {
  std::vector<std::string_view> names(set_names.begin(), set_names.end());
  for (const Rule& rule : all_rules()) {
    if (written == rule.set || written == rule.name ||
        written == std::format("{}/{}", rule.set, rule.name)) {
      return std::string(written == rule.set ? rule.set : rule.name);
    }
    names.push_back(rule.name);
  }
  throw std::runtime_error(
      std::format("there is no rule set or rule `{}`; the nearest is `{}`. Choose from none, {}, "
                  "or the rules of "
                  "`conform check --list-rules`",
                  written, nearest_name(written, names), absl::StrJoin(set_names, ", ")));
}

}  // namespace

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all = wire_rules();
    for (const std::span<const Rule> family :
         {tree_rules(), usage_rules(), convention_rules(), duplicate_rules(), outcome_rules(),
          credential_rules(), context_rules(), message_rules()}) {
      all.insert(all.end(), family.begin(), family.end());
    }
    std::ranges::stable_sort(
        all, {}, [](const Rule& rule) { return std::ranges::find(set_names, rule.set); });
    return all;
  }();
  return rules;
}

std::vector<std::string> parse_rule_choice(const std::vector<std::string>& words,
                                           const std::vector<std::string>& defaults) {
  const bool amends = words.empty() || words.front().find_first_of("+-") == 0;
  std::vector<std::string> choice = amends ? defaults : std::vector<std::string>();
  for (const std::string& word : words) {
    for (std::string_view name : absl::StrSplit(word, ',')) {
      name = absl::StripAsciiWhitespace(name);
      const char* sign = name.starts_with('-') ? "-" : "";
      name.remove_prefix(name.find_first_of("+-") == 0 ? 1 : 0);
      if (name != "none") {
        choice.push_back(sign + known_name(name));
      }
    }
  }
  return choice;
}

bool is_chosen(const std::vector<std::string>& choice, std::string_view set,
               std::string_view rule) {
  for (const std::string_view written : choice | std::views::reverse) {
    const bool is_off = written.starts_with('-');
    if (const std::string_view name = written.substr(is_off ? 1 : 0); name == set || name == rule) {
      return !is_off;
    }
  }
  return false;
}

std::string described_choice(const std::vector<std::string>& choice) {
  const auto count = std::ranges::count_if(
      all_rules(), [&](const Rule& rule) { return is_chosen(choice, rule.set, rule.name); });
  return count == 0 ? "no rule"
                    : std::format("{} ({})", counted(count, "rule"), join(choice, ", "));
}

std::string rule_listing(const std::vector<std::string>& choice) {
  std::string listing;
  for (const Rule& rule : all_rules()) {
    listing +=
        std::format("{:3} {:9} {:22} {}\n", is_chosen(choice, rule.set, rule.name) ? "on" : "off",
                    rule.set, rule.name, rule.fault);
  }
  return listing;
}

}  // namespace conform::judge

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace conform::judge {

struct Rule;

/// Every rule, set by set.
const std::vector<Rule>& all_rules();

/// The sets and rules that `--rules` names, in order. Each word may be a list with commas. `-name`
/// switches one off, and `none` names nothing. If the first name has a sign, as in `+advice`, the
/// defaults come before it. Throws std::runtime_error for an unknown name.
std::vector<std::string> parse_rule_choice(const std::vector<std::string>& words,
                                           const std::vector<std::string>& defaults);

/// The last name in the choice that covers the rule decides.
bool is_chosen(const std::vector<std::string>& choice, std::string_view set, std::string_view rule);

/// Such as "31 rules (structure, timing, genai)", or "no rule".
std::string described_choice(const std::vector<std::string>& choice);

/// A line for each rule, which says whether it is chosen and what breaks it.
std::string rule_listing(const std::vector<std::string>& choice);

}  // namespace conform::judge
